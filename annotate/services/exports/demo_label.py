"""The names of the demo's projects, by which whatever shows their figures knows to say what they are worth."""

NAME, FINISHED, TEST = "Demo (synthetic essays)", "Finished demo (synthetic essays)", "Demo test (synthetic answers)"
CAUTION = "This demo's essays are model-written and model-labelled. Its figures say nothing about quality."


def is_demo(title: str) -> bool:
    return title in (NAME, FINISHED) or title.partition(": ")[0] == TEST
