"""A document's table as lines of an essay, such as `| Mass | 20 g |`, so that a scorer sees its rows and columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

_NEW_LINE = " ¶ "


def written(rows: Sequence[Sequence[str]]) -> str:
    """A table with one row or one column is only a frame, and gives its paragraphs."""
    filled = [[cell.strip() for cell in row] for row in rows if any(cell.strip() for cell in row)]
    if sum(sum(map(bool, row)) > 1 for row in filled) < 2:
        return "\n".join(cell for row in filled for cell in row if cell)
    return "\n".join("| " + " | ".join(map(_on_one_line, row)) + " |" for row in filled)


def _on_one_line(cell: str) -> str:
    return re.sub(r"\s*[\n\f]\s*", _NEW_LINE, cell).replace(" | ", " ¦ ")


def cells_of(line: str) -> list[str]:
    """Empty for a line that is no row."""
    if not (line.startswith("| ") and line.endswith(" |")):
        return []
    return [cell.replace(_NEW_LINE, "\n") for cell in line[2:-2].split(" | ")]


def has_table(text: str) -> bool:
    rows = [bool(cells_of(line)) for line in text.splitlines()] if " |" in text else []
    return any(row and following for row, following in pairwise(rows))
