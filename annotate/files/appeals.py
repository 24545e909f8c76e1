"""Who appeals, about which item, and why: from a table, or from lines that were pasted."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import digits
from typing import NamedTuple

from annotate.domain import plain
from annotate.errors import AnnotateError, start_of
from annotate.files.answers import find_item
from annotate.files.table import Row, Table

MAX_APPEALS, FEWEST_LETTERS = 10_000, 4
_FIELD = re.compile(r"([^\t,;:]*)(?:[\t,;:]|$)")
_APPELLANT = "(your|student|essay|whole|full)*(name|id|number|email|emailaddress|student)"

# The ids of the students who go by an id, a name or an e-mail address.
Students = Callable[[str], Sequence[str]]


class Plea(NamedTuple):
    """With no `item`, it is about every one."""

    student: str
    item: str | None = None
    reason: str = ""


def from_lines(text: str, students: Students, items: Sequence[str]) -> list[Plea]:
    """Each is a student, perhaps an item, and the reason, with commas, colons or tabs between them."""
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = list(_FIELD.finditer(line, 0, 1000))[:2]  # A name may have a comma.
        if line.strip(" \t,;:"):
            last = next((each for each in reversed(fields) if students(line[: each.end(1)])), fields[0])
            student, rest = one_of(students, line[: last.end(1)], f"Line {number}"), line[last.end() :]
            first = next(_FIELD.finditer(rest))
            item = _item(items, first[1].strip()) if len(items) > 1 and first[1].strip() else None
            found.append(Plea(student, item, (rest[first.end() :] if item else rest).strip()))
    return _within_the_limit(found)


def from_table(table: Table, students: Students, items: Sequence[str]) -> list[Plea]:
    """Its columns are known by what they hold, so a form's responses will do as they are."""
    table = _with_whole_names(table)
    rows = list(table.rows())
    known = Counter(at for _, cells in rows for at, cell in enumerate(cells) if students(cell))
    known.update(at for at, heading in enumerate(table.columns) if students(heading))
    items_at = table.named(["item", "question"]) if len(items) > 1 else []
    who = _who(table, rows, [at for at, _ in known.most_common() if at not in items_at], students)
    if students(table.columns[who]):  # It has no header.
        rows.insert(0, Row(1, table.columns))
    columns = [[cells[at].strip() for _, cells in rows] for at in range(len(table.columns))]
    if len(items) > 1:
        items_at += [at for at, own in enumerate(columns) if any(_item(items, cell) for cell in own if cell)]
    others = [at for at in range(len(columns)) if at not in (*known, *items_at[:1], *_name_parts(table))]
    worded = [at for at in others if re.search("reason|why", plain(table.columns[at]))]
    why = max(worded or others, key=lambda at: sum(map(str.isalpha, "".join(columns[at]))), default=None)
    found = []
    for number, cells in rows:
        where, named = f"{table.source.name}, row {number}", cells[items_at[0]].strip() if items_at else ""
        if (item := _item(items, named) if named else None) is None and named:
            raise AnnotateError(f"{where}: there is no item {start_of(named)!r}; the items are {', '.join(items)}.")
        found.append(Plea(one_of(students, cells[who], where), item, "" if why is None else cells[why].strip()))
    return _within_the_limit(found)


def _name_parts(table: Table) -> list[int]:
    return table.named(["first name", "given name", "forename", "last name", "surname", "family name"])


def _with_whole_names(table: Table) -> Table:
    if len(parts := _name_parts(table)) < 2:
        return table
    rows = [Row(number, [*cells, " ".join(cells[at] for at in parts)]) for number, cells in table.rows()]
    return replace(table, columns=[*table.columns, "Whole name"], rows=lambda: iter(rows))


def _who(table: Table, rows: Sequence[Row], candidates: Sequence[int], students: Students) -> int:
    """The candidates come fullest first. Where two name different students, only a heading can say who appeals."""
    if not candidates:
        raise table.source.error("no column has the ids, names or e-mail addresses of these students")
    headed = [at for at in candidates if re.fullmatch(_APPELLANT, plain(table.columns[at]))] or candidates
    for other in headed[1:]:
        pairs = ((set(students(cells[headed[0]])), students(cells[other])) for _, cells in rows)
        if 2 * sum(bool(one and two) and one.isdisjoint(two) for one, two in pairs) > len(rows):
            raise table.source.error(
                f"{table.listing([headed[0], other])} name different students. Head the one who appeals Student"
            )
    return headed[0]


def _item(items: Sequence[str], written: str) -> str | None:
    """An item is often named by its whole question, so its first words will do."""
    start = plain(written)
    begun = [name for name in items if any(own.startswith(start) for own in (plain(name), plain(name).lstrip(digits)))]
    return find_item(items, written) or (begun[0] if len(begun) == 1 and len(start) >= FEWEST_LETTERS else None)


def one_of(students: Students, written: str, where: str) -> str:
    found, shown = students(written), start_of(written)
    if len(found) > 1:
        raise AnnotateError(f"{where}: {shown!r} could be {' or '.join(found[:5])}. Give the id instead.")
    if not found:
        raise AnnotateError(f"{where}: no student has the id, name or e-mail address {shown!r}.")
    return found[0]


def _within_the_limit(found: list[Plea]) -> list[Plea]:
    if not 0 < len(found) <= MAX_APPEALS:
        raise AnnotateError(f"Give from 1 to {MAX_APPEALS:,} appeals, each with a student and the reason.")
    return found
