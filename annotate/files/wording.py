"""Users' text inside a message."""

from collections.abc import Sequence

MAX_CELL_CHARACTERS = 60


def start_of(text: str, length: int = MAX_CELL_CHARACTERS) -> str:
    """On one line, without the control characters that a terminal would obey."""
    line = "".join(filter(str.isprintable, " ".join(text[: 10 * length].split())))
    return line if len(line) <= length else line[: length - 1] + "…"


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
