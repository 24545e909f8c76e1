"""A PDF has no tables, only words that stand between rules or in columns."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from annotate.files import text_tables
from annotate.files.documents.pdf_paragraphs import Line, Word

NEAR = 3  # Points.
MOST_RULES = 2000
COLUMN_GAP = 2  # Heights of a line.
FEWEST_ROWS = 3


class Box(NamedTuple):
    """In points from the page's top left corner."""

    left: float
    right: float
    top: float
    bottom: float

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top

    def holds(self, word: Word) -> bool:
        return self.left < (word.left + word.right) / 2 < self.right and self.top < _middle(word) < self.bottom

    def edges(self) -> list["Box"]:
        sides = [self._replace(left=at, right=at) for at in (self.left, self.right)]
        return [*sides, *(self._replace(top=at, bottom=at) for at in (self.top, self.bottom))]


def with_tables(lines: Sequence[Line], rules: Sequence[Box]) -> list[Line]:
    """Each table's lines become one."""
    for area, across, down in _grids(rules[:MOST_RULES]):
        inside = [word for line in lines for word in line.words if area.holds(word)]
        if not inside:
            continue
        cells = [[list[Word]() for _ in across[1:]] for _ in down[1:]]
        for word in inside:
            cells[bisect(down, _middle(word)) - 1][bisect(across, (word.left + word.right) / 2) - 1].append(word)
        rows = [[Line(cell, 0).text if cell else "" for cell in row] for row in cells]
        first = next(at for at, line in enumerate(lines) if any(map(area.holds, line.words)))
        rest = (replace(line, words=[word for word in line.words if not area.holds(word)]) for line in lines[first:])
        lines = [*lines[:first], _table(rows, inside[0], lines[0]), *(line for line in rest if line.words)]
    return list(_in_columns(lines))


def _grids(rules: Sequence[Box]) -> Iterator[tuple[Box, list[float], list[float]]]:
    """Each with the places of its rules, from left to right and from top to bottom."""
    bands: list[list[Box]] = []
    bottom = float("-inf")
    for rule in sorted((rule for rule in rules if rule.size[1] > NEAR), key=lambda rule: rule.top):
        if rule.top > bottom + NEAR:
            bands.append([])
        bands[-1].append(rule)
        bottom = max(bottom, rule.bottom)
    for band in bands:
        across, top, bottom = _places([rule.left for rule in band]), band[0].top, max(rule.bottom for rule in band)
        flat = [rule for rule in rules if rule.size[1] <= NEAR and top - NEAR < rule.top < bottom + NEAR]
        # An underline does not begin at the edge of a cell.
        down = _places([rule.top for rule in flat if any(abs(rule.left - at) <= NEAR for at in across)])
        if len(across) > 2 and len(down) > 2:
            yield Box(across[0], across[-1], down[0], down[-1]), across, down


def _places(places: Sequence[float]) -> list[float]:
    ordered = sorted(places)
    return [*ordered[:1], *(place for before, place in pairwise(ordered) if place - before > NEAR)]


def _in_columns(lines: Sequence[Line]) -> Iterator[Line]:
    for width, same in groupby(lines, key=lambda line: len(_cells(line))):
        rows = list(same)
        is_list = width == 2 and all(len(_cells(row)[0]) <= 3 for row in rows)
        if width > 1 and len(rows) >= FEWEST_ROWS and not is_list:
            yield _table([_cells(row) for row in rows], rows[0].words[0], rows[0])
        else:
            yield from rows


def _cells(line: Line) -> list[str]:
    cells = [[line.words[0]]]
    for before, word in pairwise(line.words):
        if word.left - before.right > COLUMN_GAP * line.height:
            cells.append([])
        cells[-1].append(word)
    return [Line(cell, 0).text for cell in cells]


def _table(rows: Sequence[Sequence[str]], first: Word, neighbour: Line) -> Line:
    return Line([first._replace(text=text_tables.written(rows))], neighbour.page_height, is_table=True)


def _middle(word: Word) -> float:
    return (word.top + word.bottom) / 2
