"""Which essay belongs to each row of a gradebook."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotate.files.table import FILES
from annotate.lms import moodle
from annotate.lms.gradebook import Gradebook, Line
from annotate.project.reads.roster import WORD, folded, identifies, name_in
from annotate.project.receipts import some
from annotate.store.roster import Student

BY_ID = "id"


class Pairing(NamedTuple):
    """`places` has the place of each line's student, by the line's `at`. `by` says what was compared."""

    places: dict[int, int]
    by: str


def pair(book: Gradebook, students: Sequence[Student], are_numbered: bool) -> Pairing:
    """By the one pair of columns on which most students agree, and of equals, by the LMS's own id."""
    best = max(_pairings(book, students, are_numbered), key=lambda pairing: len(pairing.places), default=None)
    if best and best.places:
        return best
    theirs, ours = some([line.id for line in book.lines], 3), some([student.id for student in students], 3)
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
    return " ".join(value.casefold().split())
