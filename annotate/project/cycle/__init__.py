"""Rounds, second reads, and essays that hold them up."""
