"""A comment for a student. A line that begins with some of their words in quotation marks is about that passage."""

import re

_ABOUT = re.compile(r'\s*[“"](.+?)[”"]\s*:\s*(.*)')


def lines(comment: str) -> list[str]:
    return [line.strip() for line in comment.splitlines() if line.strip()]


def passage_of(line: str) -> str:
    """Empty if it is about the whole."""
    return found[1] if (found := _ABOUT.fullmatch(line)) else ""


def reusable(line: str) -> str:
    """Without the passage, which is one student's."""
    return found[2] if (found := _ABOUT.fullmatch(line)) else line
