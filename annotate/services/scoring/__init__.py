"""The people who score, and the ways in which their scores arrive."""
