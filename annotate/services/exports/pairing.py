"""Whose work each row of a gradebook gets its grade from: their own, or their group's."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from annotate.domain import plain
from annotate.errors import AnnotateError, some
from annotate.files import Table
from annotate.files.table import FILES
from annotate.lms import canvas, moodle
from annotate.lms.gradebook import MOODLE, Gradebook, Line
from annotate.lms.names import bare_id
from annotate.services.reads.roster import WORD, folded, identifies, name_in
from annotate.store.roster import Student

BY_ID = "id"
_ABOUT_A_GROUP = "id$|categor|grouping|set|descr|size|count|key|role|leader"


class Pairing(NamedTuple):
    """`places` has the place of each line's student, by the line's `at`. `by` says what was compared.

    The lines `by_group` get the grade of their group's work.
    """

    places: dict[int, int]
    by: str
    by_group: Collection[int] = ()


def pair(book: Gradebook, students: Sequence[Student], are_numbered: bool, members: Table | None = None) -> Pairing:
    """`members` is a table of who is in which group. Moodle's worksheet has that in a column of its own."""
    if members:
        own = max(_pairings(book, students, are_numbered), key=lambda each: len(each.places), default=Pairing({}, ""))
        groups = _groups_in(members, book)
        named = _by_group_name(groups, students)
        return _with_members(groups, {} if book.system == MOODLE and named else own.places, named)
    for column in book.identity[2:] if book.system == MOODLE else ():
        groups = {line.at: plain(line.cells[column]) for line in book.lines if line.cells[column].strip()}
        if 2 * len(named := _by_group_name(groups, students)) > len(students) and len(set(groups.values())) < len(
            groups
        ):
            return _with_members(groups, {}, named)
    return _one_to_one(book, students, are_numbered)


def _by_group_name(groups: Mapping[int, str], students: Sequence[Student]) -> dict[str, int]:
    """Work that is named for a group, unless another has the same name."""
    names = [plain(name_in(student.columns) or student.id) for student in students]
    counts, known = Counter(names), set(groups.values())
    return {name: place for place, name in enumerate(names) if name in known and counts[name] == 1}


def _with_members(groups: Mapping[int, str], own: Mapping[int, int], named: Mapping[str, int]) -> Pairing:
    """Whoever handed in work keeps its grade. The others get their group's, if it has just one piece."""
    pieces: dict[str, set[int]] = defaultdict(set, {group: {place} for group, place in named.items()})
    for at in own.keys() & groups.keys():
        pieces[groups[at]].add(own[at])
    shared = {at: min(pieces[group]) for at, group in groups.items() if len(pieces[group]) == 1}
    return Pairing(shared | dict(own), "group", shared.keys())


def _groups_in(members: Table, book: Gradebook) -> dict[int, str]:
    """By line. Members are found by the pair of columns on which most agree."""
    headed = [at for at, heading in enumerate(members.columns) if re.search("group|team", plain(heading))]
    if not headed:
        raise members.source.error("it has no column whose heading says group or team")
    rows = [own for _, own in members.rows()]
    group = _group_column(members, headed, rows)
    found = (
        _places({line.at: line.cells[ours] for line in book.lines}, [cells[theirs] for cells in rows])
        for ours in book.identity
        for theirs in range(len(members.columns))
        if theirs not in headed
    )
    if not (places := max(found, key=len, default={})):
        raise members.source.error("none of its students is in the gradebook; it needs their ids or e-mail addresses")
    return {at: plain(rows[row][group]) for at, row in places.items() if rows[row][group].strip()}


def _group_column(members: Table, headed: Sequence[int], rows: Sequence[Sequence[str]]) -> int:
    """Of several, all must part the students in one way. Those that describe a group, or its set, do not count."""
    names = [at for at in headed if not re.search(_ABOUT_A_GROUP, plain(members.columns[at]))] or headed[:1]
    for other in names[1:]:
        pairs = {(plain(row[names[0]]), plain(row[other])) for row in rows}
        if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
            raise members.source.error(
                f"{members.listing([names[0], other])} put the students in different groups. Delete the column that "
                "is not about this assignment"
            )
    return names[0]


def _one_to_one(book: Gradebook, students: Sequence[Student], are_numbered: bool) -> Pairing:
    """By the one pair of columns on which most students agree, and of equals, by the LMS's own id."""
    best = max(_pairings(book, students, are_numbered), key=lambda pairing: len(pairing.places), default=None)
    if best and best.places:
        return best
    theirs, ours = some([line.id for line in book.lines], 3), some([student.id for student in students], 3)
    if canvas.is_anonymous([path for student in students for path in student.columns.get(FILES, "").splitlines()]):
        raise AnnotateError(canvas.ANONYMOUS)
    if are_numbered:
        raise book.source.error(
            "the project's essays came with no ids, so they cannot be matched to it; start from the LMS's download "
            "of submissions, or from a table with the LMS's ids or e-mail addresses"
        )
    raise book.source.error(
        f"none of its students ({theirs}) is in this project ({ours}); download it from the course and the "
        "assignment that the essays came from"
    )


def is_named_otherwise(line: Line, student: Student) -> bool:
    """Whether both sides have a name, and the two have nothing in common."""
    ours = "".join(WORD.findall(folded(name_in(student.columns))))
    # Canvas may drop a letter such as ü from the names of its files.
    spellings = (folded(line.name), line.name.lower().encode("ascii", "ignore").decode())
    theirs = [word for spelling in spellings for word in WORD.findall(spelling)]
    return bool(ours and theirs) and ours != "participant" and not any(word in ours for word in theirs)


def _pairings(book: Gradebook, students: Sequence[Student], are_numbered: bool) -> Iterator[Pairing]:
    ids = [student.id for student in students]
    if not are_numbered:
        yield Pairing(_places({line.at: line.id for line in book.lines}, list(map(book.id_for, ids))), BY_ID)
    # Moodle numbers the same students anew in each assignment, so their addresses would fit the wrong worksheet too.
    if any(FILES in student.columns or moodle.is_participant(student.id) for student in students):
        return
    headings = {
        heading: None for student in students for heading, cell in student.columns.items() if identifies(heading, cell)
    }
    ours = [] if are_numbered else [ids]
    ours += [[student.columns.get(heading, "") for student in students] for heading in headings]
    for column in book.identity:
        cells = {line.at: line.cells[column] for line in book.lines}
        counts = Counter(map(_key, cells.values()))
        distinct = {at: cell for at, cell in cells.items() if counts[_key(cell)] == 1}
        for values in ours:
            yield Pairing(_places(distinct, values), repr(book.header[column]))


def _places(theirs: dict[int, str], ours: Sequence[str]) -> dict[int, int]:
    """A value that two of our students share matches neither."""
    counts = Counter(map(_key, ours))
    known = {_key(value): place for place, value in enumerate(ours) if _key(value) and counts[_key(value)] == 1}
    return {at: known[_key(value)] for at, value in theirs.items() if _key(value) in known}


def _key(value: str) -> str:
    return bare_id(" ".join(value.casefold().split()))
