"""A language model as a scorer: what it is asked, how, and what its reply means."""
