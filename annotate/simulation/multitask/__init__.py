"""Ronan Cummins and Marek Rei, "Neural Multi-task Learning in Automated Assessment"."""
