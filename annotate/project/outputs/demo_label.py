"""The demo project's name, by which whatever shows its figures knows to say what they are worth."""

NAME = "Demo (synthetic essays)"
CAUTION = "This demo's essays are model-written and model-labelled. Its figures say nothing about quality."
