"""A list that comes with the files, and says whose each is. It may also have the answers that students typed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from annotate.domain import plain
from annotate.errors import AnnotateError
from annotate.files import Source, Table
from annotate.files.columns import heads_answers
from annotate.files.documents.base import Unreadable
from annotate.files.source import MAX_TEXT_BYTES
from annotate.files.submissions.members import Member
from annotate.lms.names import Owner

MAX_YAML_BYTES, MOST_MEMBERS = 5_000_000, 100

_IDS = ("sid", "studentid", "studentnumber", "orgdefinedid", "userid", "username", "displayid", "login", "email")
_NAMES = (("name",), ("fullname",), ("studentname",), ("student",), ("firstname", "lastname"), ("author",))

Record = Mapping[str, str]


class Listed(NamedTuple):
    """A student of the list. `key` is the id that their files have, if there are any. `typed` is by heading."""

    id: str
    name: str
    key: str | None
    typed: Mapping[str, str]


class Manifest(NamedTuple):
    path: str
    students: Sequence[Listed]


def find(lists: Sequence[Member], owners: Mapping[str, Owner], read: Callable[[Source], Table]) -> Manifest | None:
    """Of those that name most of the files, one with typed answers comes first."""
    keys = {
        spelling.casefold(): owner.id
        for owner in owners.values()
        for spelling in (*re.findall(r"\d{3,}$", owner.id), owner.id)
    }
    found = []
    for member in lists:
        with suppress(AnnotateError, Unreadable, yaml.YAMLError, RecursionError):
            records = list(_records(member, read)) if member.size <= MAX_TEXT_BYTES else []
            if students := _students(records, keys):
                found.append(Manifest(member.path, students))
    return max(found, key=lambda manifest: any(student.typed for student in manifest.students), default=None)


def _records(member: Member, read: Callable[[Source], Table]) -> Iterator[Record]:
    source = Source(member.path, member.read())
    if member.suffix not in (".yml", ".yaml"):
        table = read(source)
        yield from (dict(zip(table.columns, row.cells, strict=True)) for row in table.rows())
        return
    whole = yaml.load(source.text(MAX_YAML_BYTES), yaml.BaseLoader)  # It makes nothing but text, lists and dicts.
    entries = whole.items() if isinstance(whole, dict) else enumerate(whole or ())
    for key, entry in entries:
        if isinstance(entry, dict):
            lists = (value for value in entry.values() if isinstance(value, list) and value)
            people: list[Any] = next(
                (value for value in lists if any(plain(name) in _IDS for name in _words(value[0]))), [{}]
            )
            yield from ({"file": str(key), **_words(entry), **_words(person)} for person in people[:MOST_MEMBERS])


def _words(entry: Any) -> dict[str, str]:
    pairs = entry.items() if isinstance(entry, dict) else ()
    return {str(name): value for name, value in pairs if isinstance(value, str)}


def _students(records: Sequence[Record], keys: Mapping[str, str]) -> list[Listed]:
    def key_in(cell: str) -> str | None:
        cell = cell.strip().casefold()
        return keys.get(cell) or keys.get(PurePosixPath(cell[:300]).stem)

    matches: dict[str, set[str | None]] = defaultdict(set)
    for record in records:
        for heading, cell in record.items():
            matches[heading].add(key_in(cell))
    column = max(matches, key=lambda heading: len(matches[heading] - {None}), default="")
    headings = {plain(heading): heading for heading in reversed(matches)}
    id_columns = [headings[name] for name in _IDS if name in headings]
    name_columns = next(([headings[part] for part in parts] for parts in _NAMES if headings.keys() >= {*parts}), [])
    if 2 * len(matches[column] - {None}) <= len(set(keys.values())) or not (id_columns or name_columns):
        return []
    typed = [heading for heading in matches if heads_answers(heading) and not matches[heading] - {None}]
    typed = [heading for heading in typed if any(" " in record.get(heading, "").strip() for record in records)]
    students = []
    for record in records:
        key, name = key_in(record.get(column, "")), " ".join(record.get(part, "") for part in name_columns).strip()
        own_id = next(filter(None, (record.get(heading, "").strip() for heading in (*id_columns, column))), name)
        if key or (name and own_id):
            answers = {heading: record.get(heading, "") for heading in typed}
            students.append(Listed(own_id if id_columns or not key else key, name, key, answers))
    return students
