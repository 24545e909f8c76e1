"""Training a project's models, and what they make of its essays."""
