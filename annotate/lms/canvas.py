"""Canvas: its download of submissions, the feedback files that it takes back, and its gradebook."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from annotate.domain import plain
from annotate.errors import option
from annotate.files import Row, Source, Table
from annotate.files.table import Grid, Known
from annotate.lms.gradebook import CANVAS, Gradebook, Line, number_in
from annotate.lms.names import LINK, OWN, TYPED, UNSAFE, Download, Owner, bare_id, safe

COMPLETE, INCOMPLETE = "complete", "incomplete"
NO_GRADE_DUE = ("EX", "N/A")  # Excused, and not assigned.
ANONYMOUS = (
    "This assignment is graded anonymously, and Canvas takes no such grades from a file. The feedback pages can go "
    "back with Re-Upload Submissions, and the grades must be typed into SpeedGrader. To fill in the gradebook "
    "instead, turn off anonymous grading, and start from a new download: scorers see no names here either."
)
GROUPS = (
    "The names look like those of groups, and Canvas's gradebook does not say who is in which. For every member to get "
    "the grade, export the group set under People there, and give it with {} when you fill in the gradebook."
)


def _form(before_id: str, upload: str) -> re.Pattern[str]:
    anonymous = "(?:LATE_)?anon_(?P<anonymous>[a-zA-Z0-9]{5})"
    named = rf"(?P<name>[^\sA-Z]*?)(?:_LATE|_late)?{before_id}(?P<id>\d+)"
    return re.compile(rf"(?P<student>{anonymous}|{named})_(?:(?P<kind>text|link)\.html|{upload}_(?P<title>.+))")


# A name may end in a digit, and a quiz's download has nothing between name and id. So a download is read one way.
_UPLOAD = r"(?:question_\d+_)?(?P<upload>\d{3,})"
_FILE, _QUIZ_FILE = _form("(?<!_question)(?:^|_)", _UPLOAD), _form(r"_?(?<!\d)", _UPLOAD)
# Canvas takes files back only for an assignment, and not for a quiz.
_RETURNABLE = _form("(?:^|_)", r"(?P<upload>\d+)")
_KINDS = {None: OWN, "text": TYPED, "link": LINK}
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
_GROUP = re.compile(r"^(group|team|grupo|gruppe)|(group|team)$|\d$")
_NAME = ("student", "lastname", "firstname")
_IDENTITY = (*_NAME, "id", "sisuserid", "sisloginid", "integrationid")
_PLACE = ("rootaccount", "section")
_ORDER = (*_IDENTITY, *_PLACE)  # The importer knows these columns by their places.
# So many grades, all of them nothing or full marks, are a sign of an assignment that is complete or incomplete.
_TELLING_GRADES = 3


def download(paths: Sequence[str]) -> Download:
    """Other names look like its, such as essay_2026_0302_ann.txt. In its own, ids go with names, and uploads differ."""
    files = max(_matches(_FILE, paths), _matches(_QUIZ_FILE, paths), key=len)
    owners = {path: _owner(file) for path, file in files.items()}
    uploads = [file["upload"] for file in files.values() if file["upload"]]
    students = {(owner.id, owner.name) for owner in owners.values()}
    ids, names = {student_id for student_id, _ in students}, {name for _, name in students}
    has_one_name_for_all = len(names) == 1 and names != {""} and (len(ids) > 2 or len(owners) > 5)
    about = "This is a download from Canvas."
    if len(ids) < len(students) or has_one_name_for_all or len(set(uploads)) < 0.8 * len(uploads):
        return Download(about, {})
    if any(file["anonymous"] for file in files.values()):
        return Download(f"{about} The ids are anonymous.", owners, ANONYMOUS)
    if 2 * sum(bool(_GROUP.search(name)) for name in names) > len(names):
        return Download(f"{about} Each id is that of one member of a group.", owners, GROUPS.format(option("members")))
    return Download(f"{about} The ids are those of its gradebook.", owners)


def _owner(file: re.Match[str]) -> Owner:
    question = re.search(r"_question_(\d+)_", file[0])
    return Owner(
        _id(file),
        file["name"] or "",
        _KINDS[file["kind"]],
        title=PurePosixPath(file["title"] or "").stem,
        work=f"Question {question[1]}" if question else "",
        serial=int(file["upload"] or 0),
    )


def is_anonymous(paths: Sequence[str]) -> bool:
    return any(file["anonymous"] for file in _matches(_RETURNABLE, paths).values())


def feedback_stem(student_id: str, paths: Sequence[str]) -> str | None:
    """The name, without its ending, under which Canvas takes a file for the student who handed in these."""
    files = _files_of(student_id, paths)
    if not files:
        return None
    latest = max(files, key=lambda file: int(file["upload"] or 0))
    student = UNSAFE.sub("-", latest["student"])
    if not latest["upload"]:
        return f"{student}_feedback"
    title = safe(PurePosixPath(latest["title"]).stem)
    if title.rpartition("_")[2].startswith("link"):  # Canvas would take it for a submitted address.
        title += "_feedback"
    return f"{student}_{latest['upload']}_{title}"


def ignores_feedback(student_id: str, paths: Sequence[str]) -> bool:
    """Canvas attaches a returned file to the one that the student uploaded, and a typed essay has none."""
    files = _files_of(student_id, paths)
    return bool(files) and not any(file["upload"] for file in files)


def _files_of(student_id: str, paths: Sequence[str]) -> list[re.Match[str]]:
    return [file for file in _matches(_RETURNABLE, paths).values() if _id(file) == student_id]


def _matches(form: re.Pattern[str], paths: Sequence[str]) -> dict[str, re.Match[str]]:
    return {path: match for path in paths if (match := form.fullmatch(PurePosixPath(path).name))}


def _id(file: re.Match[str]) -> str:
    return file["anonymous"] or file["id"]


def gradebook_as_table(table: Table, head: Sequence[Row]) -> Table | None:
    """Above the students are rows with no id: the points possible, and how grades are posted."""
    # In a quiz's report, `(2)` only tells two columns of one name apart.
    parts = {at: match for at, heading in enumerate(table.columns) if (match := _ASSIGNMENT.fullmatch(heading))}
    assignments = [at for at, match in parts.items() if match[1] not in table.columns]
    if not table.named(["id"]):
        return None
    ids = table.named(["id"])[0]
    above = list(takewhile(lambda row: not row.cells[ids].strip(), head[:2]))
    points = next((row.cells for row in above if "pointspossible" in map(plain, row.cells)), [])
    if not (points or (assignments and (above or table.named(["section"])))):
        return None
    last = above[-1].number if above else 0
    known = Known(ids, None, assignments, "This is a gradebook from Canvas.", dict(enumerate(points)))
    students = replace(table, known=known).only(lambda row: row.number > last)
    return students.changed(lambda cells: ["" if cell.strip() in NO_GRADE_DUE else cell for cell in cells])


class CanvasGradebook(Gradebook):
    system = CANVAS

    def says_complete(self, column: int) -> bool:
        words = {line.cells[column].strip().casefold() for line in self.lines}
        return not words.isdisjoint((COMPLETE, INCOMPLETE))

    def may_be_complete(self, column: int) -> bool:
        """Canvas gives such an assignment's grades as numbers too, and they are then nothing or full marks."""
        maximum = number_in(self.limits[column])
        grades = [grade for line in self.lines if (grade := number_in(line.cells[column])) is not None]
        is_all_or_nothing = len(grades) >= _TELLING_GRADES and set(grades) <= {0, maximum}
        return maximum in (0, 1) or is_all_or_nothing

    def cut_to(self, column: int, graded: Collection[int]) -> Grid:
        """Canvas imports every cell, also over a newer grade, so all other assignments and students are left out."""
        about_students = {*self.identity, *(at for at, name in enumerate(self.header) if plain(name) in _PLACE)}
        kept = [*sorted(about_students, key=lambda at: _ORDER.index(plain(self.header[at]))), column]
        left_out = {line.at for line in self.lines} - set(graded)
        ids = [plain(name) for name in self.header].index("id")
        rows = [
            row
            if at < self.header_at
            else [bare_id(row[place]) if place == ids else row[place] for place in kept if place < len(row)]
            for at, row in enumerate(self.grid.rows)
            if at not in left_out
        ]
        return replace(self.grid, rows=rows)

    def _names_of(self, heading: str) -> set[str]:
        """`Essay 1 (4711)` also goes by its title, and by its number."""
        parts = _ASSIGNMENT.fullmatch(heading)
        return {plain(name) for name in (heading, *(parts.groups() if parts else ()))}


def gradebook_to_fill(source: Source, grid: Grid, header_at: int) -> Gradebook | None:
    header = grid.rows[header_at]
    names = [plain(cell) for cell in header]
    name_columns = [at for at, name in enumerate(names) if name in _NAME]
    if not (name_columns and "id" in names and "section" in names):
        return None
    identity = [at for at, name in enumerate(names) if name in _IDENTITY]
    lines: list[Line] = []
    maximums = [""] * len(header)
    for at, cells in grid.below(header_at).items():
        name = ", ".join(cells[column].strip() for column in name_columns if cells[column].strip())
        student_id = bare_id(cells[names.index("id")].strip())
        # The row of maximums is known by its place too, since its words may be translated.
        is_above_students = not lines and not student_id and any(map(number_in, cells[max(identity) + 1 :]))
        if plain(name) == "pointspossible" or is_above_students:
            maximums = cells
        elif any(cells[column].strip() for column in identity):
            lines.append(Line(at, student_id, name, cells))
    others = [at for at in range(len(header)) if at not in identity and names[at] not in (*_PLACE, "")]
    columns = (
        [at for at in others if _ASSIGNMENT.fullmatch(header[at].strip())]
        or [at for at in others if number_in(maximums[at]) is not None]
        or [at for at in others if not re.search(r"(current|final|override) (score|points|grade)", header[at].lower())]
    )
    if not columns:
        raise source.error("it has no assignment's column; publish the assignment in Canvas, and export again")
    return CanvasGradebook(source, grid, header_at, lines, identity, {at: maximums[at].strip() for at in columns})
