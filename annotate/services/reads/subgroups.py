"""Groups of students, by a column that came with their essays."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from annotate.domain import plain
from annotate.errors import AnnotateError
from annotate.store import Database, essays

ALL, EMPTY = "all", "(empty)"
MAX_GROUPS = 500


def of_project(db: Database, project_id: int, column: str) -> dict[str, list[int]]:
    """Each has its essays' ids."""
    heading = heading_of(column, essays.other_headings(db, project_id))
    return grouped(heading, essays.by_value(db, project_id, heading))


def of_students(heading: str, names: Sequence[str], columns: Mapping[str, Mapping[str, str]]) -> dict[str, list[int]]:
    """Each has its places among these names. `columns` is by student."""
    by_value: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        by_value[columns.get(name, {}).get(heading, "")].append(place)
    return grouped(heading, by_value)


def heading_of(column: str, headings: Sequence[str]) -> str:
    same = [column] if column in headings else [each for each in headings if plain(each) == plain(column)]
    if not same:
        raise AnnotateError(
            f"The essays have no column {column!r}; they have {', '.join(map(repr, headings)) or 'none'}."
        )
    return same[0]


def grouped(heading: str, by_value: Mapping[str, list[int]]) -> dict[str, list[int]]:
    """In the order of their names. Names that differ only in case or spacing are one group."""
    members: dict[str, list[int]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for value, essay_ids in by_value.items():
        name = " ".join(normalize("NFC", value).split()) or EMPTY
        name = f"{name} (group)" if name == ALL else name
        members[spellings.setdefault(name.casefold(), name)] += essay_ids
    if len(members) > MAX_GROUPS:
        raise AnnotateError(f"The column {heading!r} has more than {MAX_GROUPS} groups.")
    return dict(sorted(members.items()))
