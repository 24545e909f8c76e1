"""Background work: its kinds, its lanes and the processes that run it."""
