"""Every table and document that leaves a project."""
