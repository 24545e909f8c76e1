"""The acceptance report of a project: its verdict, its facts and its tables."""
