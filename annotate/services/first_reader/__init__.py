"""A language model as first reader: what it is sent, with whose consent, and what comes of it."""
