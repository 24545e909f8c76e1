"""Replay known scores through the learner, and report what happened."""
