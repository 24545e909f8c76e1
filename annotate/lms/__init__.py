"""A file for each learning management system, with its rules for what comes from it and for what goes back.

No rule relies on a word that a system translates, unless nothing else tells.
"""
