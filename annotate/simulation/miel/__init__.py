"""Shayne Miel, "Reducing Automated Scoring Training Set Size with Alternative Sampling Methods"."""
