"""Flags, alerts and error detectors."""
