"""Hand scores out of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from annotate.domain import UNSETTLED, Rubric, Scale, Ticks, meaning, plain, spelled
from annotate.errors import AnnotateError, option
from annotate.files import key_points, quizzes
from annotate.files.answers import with_empty_columns
from annotate.files.columns import Habits, find_id_column, find_trait_columns, is_named_as_scores, question_column
from annotate.files.reading import read_export
from annotate.files.source import Source
from annotate.files.table import Table

SKIP = "skip"
FEWEST_LIKE_SCORES = 5
STUDENT_COMMENT = "student_comment"
STUDENT_COMMENT_NAMES = ("studentcomment", "studentcomments", "commentforstudent", "commentforthestudent", "feedback")
# A mark's purpose, where it is more than a read by the file's scorer.
SETTLED, BY_RULING, MOVED = "adjudication", "ruling", "moved"

# What becomes of each purpose in our own list of reads, in the order in which they are stored.
_PURPOSES = {
    **dict.fromkeys(("first", "queue", "second", "review", "trait"), MOVED),
    "adjudication": SETTLED,
    **dict.fromkeys(("blank", "original", "regrade"), BY_RULING),
}
_ABOVE_THE_STUDENTS = ("date", "points", "pointspossible", "maximum", "maxpoints", "outof", "classaverage")
_OUT_OF = re.compile(r"\s*([\d.,]+)\s*(?:/|out of)\s*([\d.,]+)\s*")


@dataclass(frozen=True)
class Mark:
    """A row's scores for one id: a point for each trait, a code, or nothing. `where` names its place, for messages.

    Only an adjudicator may leave some traits with no point.
    """

    where: str
    essay_id: str
    points: tuple[int | None, ...] = ()
    code: str | None = None
    skipped: bool = False
    comment: str = ""
    text: str = ""  # The essay, where the file has it too.
    scorer: str = ""  # Where the file names one for each row.
    purpose: str = ""
    student_comment: str = ""
    item: str = ""
    ticks: Ticks | None = None
    group: str = ""
    in_group: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.points or self.code or self.skipped)


@dataclass(frozen=True)
class ScoreFile:
    """`is_ours` for an export or a list of reads, of whose rows `left_out` were no person's standing score.

    `is_of_the_class` for a gradebook, which also lists students who handed nothing in.
    """

    name: str
    marks: Sequence[Mark]
    id_column: str | None = None
    score_columns: Sequence[str] = ()
    is_ours: bool = False
    left_out: int = 0
    student_comment_column: str | None = None
    is_of_the_class: bool = False
    warnings: Sequence[str] = ()
    ticks_column: str | None = None

    @property
    def columns(self) -> str:
        if not (self.score_columns or self.ticks_column):
            return ""
        ids = f"ids from {self.id_column!r}" if self.id_column else "the rows are numbered from 1"
        sentence = f"Scores are from {', '.join(map(repr, self.score_columns)) or 'the key points'}, and {ids}."
        if self.ticks_column:
            sentence += f" Key points are from {self.ticks_column!r}, and give the score where there is none."
        if self.student_comment_column:
            sentence += f" Students will see the comments in {self.student_comment_column!r}."
        return sentence


def read_scores(
    source: Source,
    rubric: Rubric,
    id_column: str | None = None,
    score_columns: Sequence[str | None] = (),
    adjudicating: bool = False,
    habits: Habits = Habits(),  # noqa: B008  It is immutable.
) -> ScoreFile:
    """A vendor may send back a batch that is partly done. `score_columns` go with the traits, in order."""
    table = read_export(source, [id_column, *score_columns, *rubric.columns, *habits.score_columns])
    return scores_of(table, rubric, id_column, score_columns, adjudicating, habits)


def scores_of(
    table: Table,
    rubric: Rubric,
    id_column: str | None,
    score_columns: Sequence[str | None],
    adjudicating: bool,
    habits: Habits,
) -> ScoreFile:
    source = table.source
    if len(table.named(["read1", "read2"])) == 2 and not (adjudicating or any(score_columns)):
        raise source.error(f"this is a list of disputes; record it with {option('adjudicate')}", field="adjudicate")
    if next(table.rows(), None) is None:
        return ScoreFile(Path(source.name).name, [])
    table = _of_the_question(table, habits.question)
    ids = find_id_column(table, id_column, habits)
    if ids is not None:
        table = table.only(lambda row: bool(row.cells[ids].strip()) or plain(row.cells[0]) not in _ABOVE_THE_STUDENTS)
    if len(rubric.traits) == 1 and not any(score_columns):
        table, score_columns = _own_points(table, habits)
    width, ticks = len(table.columns), _column_of_ticks(table, rubric, score_columns, habits)
    if ticks is not None and not any(score_columns):
        table = _with_score_columns(table, rubric, ticks, habits)
    scores = find_trait_columns(table, rubric, score_columns, [ids, ticks, *table.named(["conditioncode"])], habits)
    layout, marks, left_out = _Layout(table, ids, scores, ticks, habits), [], 0
    for count, (number, cells) in enumerate(table.rows(), 1):
        if layout.is_a_persons_score(cells):
            mark = layout.mark(f"{source.name}, row {number}", count, cells, rubric)
            marks.append((layout.order(cells), replace(mark, purpose=SETTLED) if adjudicating else mark))
        else:
            left_out += 1
    if not marks:
        raise source.error("none of its scores is a person's")
    return ScoreFile(
        Path(source.name).name,
        [mark for _, mark in sorted(marks, key=lambda ordered: ordered[0])],
        table.heading(ids),
        [table.columns[index] for index in scores if index < width],
        layout.is_export or layout.is_list_of_reads,
        left_out,
        table.heading(layout.for_student),
        table.known.id is not None,
        [*_other_maxima(table, scores, rubric), *_like_scores(table, scores, ticks, rubric)],
        table.heading(ticks),
    )


def _of_the_question(table: Table, question: str | None) -> Table:
    at = question_column(replace(table, source=replace(table.source, question=question))) if question else None
    if at is None or not any(row.cells[at].strip() == question for row in table.rows()):
        return table
    return table.only(lambda row: row.cells[at].strip() == question)


def _own_points(table: Table, habits: Habits) -> tuple[Table, Sequence[str]]:
    """In a quiz's report, the column of the essay's own points, which is not the one that is headed `score`."""
    points, essays = quizzes.points_columns(table), table.named([plain(habits.text_column or "")])[:1]
    is_chosen = any(plain(name) in map(plain, table.columns) for name in habits.score_columns)
    if essays and essays[0] not in points and not is_chosen and quizzes.has_a_total(table, essays[0]):
        raise table.source.error(
            "it has several questions, so its score may be their total. If a column has the points for just "
            f"{table.listing(essays)}, name it with {option('score_columns')}",
            field="score_columns",
        )
    if not points or (essays and essays[0] not in points):
        return table, ()
    own = [points[at] for at in essays]
    own = own or [at for at in points.values() if len(points) == 1 or table.columns[at] in habits.score_columns]
    if len(own) != 1:
        choices = ", ".join(f"{table.listing([at])} for {table.listing([question])}" for question, at in points.items())
        cause = f"each question has its own points: {choices}. Choose the column with {option('score_columns')}"
        raise table.source.error(cause, field="score_columns")
    maxima = {**table.known.maxima, own[0]: quizzes.maximum_in(table.columns[own[0]])}
    return replace(table, known=table.known._replace(maxima=maxima)), [table.columns[own[0]]]


def _column_of_ticks(table: Table, rubric: Rubric, score_columns: Sequence[str | None], habits: Habits) -> int | None:
    """Only one that has something in it. A column that came with the essays, or is named as the scores', is none."""
    others = {plain(name) for name in (*habits.about_students, *score_columns) if name}
    named = table.named([name for name in key_points.COLUMN_NAMES if name not in others]) if rubric.key_points else []
    return next((at for at in named if any(row.cells[at].strip() for row in table.rows())), None)


def _with_score_columns(table: Table, rubric: Rubric, ticks: int, habits: Habits) -> Table:
    """Where the ticks are all that it has of a trait, an empty column stands for its scores."""
    if len(rubric.traits) == 1:
        others = [name for at, name in enumerate(table.columns) if at != ticks and name not in habits.about_students]
        has_scores = any(is_named_as_scores(name) or plain(name) == plain(rubric.traits[0].name) for name in others)
        return table if has_scores else with_empty_columns(table, rubric.columns)
    ticked = (trait.name for trait in rubric.traits if trait.key_points)
    return with_empty_columns(
        table, [name for name in ticked if not table.named([plain(name), plain(f"{name} score")])]
    )


def _like_scores(table: Table, scores: Sequence[int], ticks: int | None, rubric: Rubric) -> list[str]:
    """Many gradebooks call their scores points."""
    if ticks is None or len(rubric.traits) > 1 or any(row.cells[scores[0]].strip() for row in table.rows()):
        return []
    cells = [cell for row in table.rows() if (cell := row.cells[ticks].strip())]
    fewest = FEWEST_LIKE_SCORES if table.columns[ticks] == key_points.COLUMN else 2  # The first is our own heading.
    if table.named(["essay"]) or len(cells) < fewest or not all(cell in rubric.traits[0].scale for cell in cells):
        return []
    return [
        f"{table.listing([ticks])} is taken to hold the numbers of key points, but no row has more than one. "
        f"If they are scores, name that column with {option('score_columns')}."
    ]


def _other_maxima(table: Table, scores: Sequence[int], rubric: Rubric) -> list[str]:
    warnings = []
    for at, trait in zip(scores, rubric.traits, strict=True):
        most = meaning(table.known.maxima.get(at, ""))
        if trait.scale.numbers and not isinstance(most, str) and most != trait.scale.numbers[-1]:
            warnings.append(
                f"{table.listing([at])} is out of {spelled(most)}, and the scale is {trait.scale}. "
                "Its scores are taken as they stand, and not converted."
            )
    return warnings


class _Layout:
    """Where a table has what. Our own export and our own list of reads say more about each score."""

    def __init__(self, table: Table, ids: int | None, scores: Sequence[int], ticks: int | None, habits: Habits) -> None:
        self.ids, self.scores, self.ticks = ids, scores, ticks
        self.places = {plain(name): index for index, name in reversed(list(enumerate(table.columns)))}
        self.machine_columns = [plain(f"machine {table.columns[index]}") for index in scores]
        # A column that someone has put beside the export's own scores has nothing of the machine's.
        self.is_beside_ours = self.places.get("score", scores[0]) not in scores and self.places.keys().isdisjoint(
            self.machine_columns
        )
        has_our_columns = "source" in self.places and not self.places.keys().isdisjoint(("machinescore", "markedby"))
        self.is_export = has_our_columns and not self.is_beside_ours
        self.is_list_of_reads = self.places.keys() >= {"scorer", "purpose", "status"}
        # A column that came with the essays is no scorer's, and may be the student's own words.
        headings = self.places.keys() - set(map(plain, habits.about_students))
        self.has_groups = "group" in headings
        for_student = (self.places[name] for name in STUDENT_COMMENT_NAMES if name in headings)
        self.for_student = next((index for index in for_student if index not in (ids, *scores)), None)

    def cell(self, cells: Sequence[str], name: str) -> str:
        return cells[self.places[name]].strip() if name in self.places else ""

    def is_a_persons_score(self, cells: Sequence[str]) -> bool:
        """In an export, a machine's score that someone has typed over is."""
        if self.is_list_of_reads:
            return self.cell(cells, "status") == "current" and self.cell(cells, "purpose") in _PURPOSES
        if self.is_beside_ours or self.cell(cells, "source").casefold() != "machine":
            return True
        machine = [self.cell(cells, name) for name in self.machine_columns]
        return all(machine) and list(map(meaning, machine)) != [meaning(cells[index]) for index in self.scores]

    def order(self, cells: Sequence[str]) -> int:
        return list(_PURPOSES).index(self.cell(cells, "purpose")) if self.is_list_of_reads else 0

    def mark(self, where: str, count: int, cells: Sequence[str], rubric: Rubric) -> Mark:
        essay_id = str(count) if self.ids is None else cells[self.ids].strip()
        mark = parse_mark(where, essay_id, [cells[at] for at in self.scores], rubric, self.cell(cells, "conditioncode"))
        has_essays = self.places.get("essay") not in (None, self.ids, *self.scores) and "markedby" not in self.places
        mark = replace(
            mark,
            comment=self.cell(cells, "comment") or self.cell(cells, "comments"),
            student_comment="" if self.for_student is None else cells[self.for_student].strip(),
            text=self.cell(cells, "essay") if has_essays else "",
            item=self.cell(cells, "item"),
            group=self.cell(cells, "group") * self.has_groups,
            in_group=self.is_list_of_reads and bool(self.cell(cells, "swayedby")),
        )
        if self.ticks is not None and self.cell(cells, "source").casefold() != "machine":
            mark = with_ticks(mark, cells[self.ticks], rubric)
        if self.is_list_of_reads:
            return replace(mark, scorer=self.cell(cells, "scorer"), purpose=_PURPOSES[self.cell(cells, "purpose")])
        return replace(mark, purpose=MOVED) if self.is_export else mark


def parse_mark(where: str, essay_id: str, cells: Sequence[str], rubric: Rubric, code: str = "") -> Mark:
    """A condition code, or `skip`, may stand in place of the scores."""
    if len(cells) != len(rubric.traits):
        raise AnnotateError(f"{where}: give a score for each of {', '.join(rubric.columns)}.")
    known = {plain(name): name for name in (*rubric.codes, SKIP)}
    if code.strip() and plain(code) not in known:
        raise AnnotateError(f"{where}: {code.strip()[:40]!r} is none of the codes: {', '.join(rubric.codes)}.")
    words, points = {known[plain(code)]} if code.strip() else set(), []
    for trait, cell in zip(rubric.traits, cells, strict=True):
        if is_word := cell not in trait.scale and plain(cell) in known:
            words.add(known[plain(cell)])
        points.append(None if is_word else parse_point(cell, trait.scale, f"{where}{rubric.about(trait)}"))
    scored = any(point is not None for point in points)
    if len(words) + scored > 1:
        raise AnnotateError(f"{where}: give either scores or one condition code, not both.")
    word = words.pop() if words else None
    return Mark(where, essay_id, tuple(points) if scored else (), None if word == SKIP else word, word == SKIP)


def with_ticks(mark: Mark, cell: str, rubric: Rubric) -> Mark:
    """The key points in this cell give each score that the mark lacks.

    An empty cell says that the answer has none only beside the score which that earns.
    """
    if mark.code or mark.skipped or not (mark.points or cell.strip()):
        return mark
    try:
        has = key_points.ids_in(cell, rubric)
    except AnnotateError as error:
        raise AnnotateError(f"{mark.where}: {error}.") from None
    points, judged = list(mark.points or [None] * len(rubric.traits)), set()
    for at, trait in enumerate(rubric.traits):
        own = {each.id for each in trait.key_points}
        if own and cell.strip() and points[at] is None:
            points[at] = trait.earned(has)
        if own & has or points[at] == trait.earned(has) or (cell.strip() and not has):
            judged |= own
    given = [UNSETTLED if point is None else point for point in points]
    return replace(mark, points=tuple(points), ticks=rubric.ticked(has, judged, given))


def parse_point(cell: str, scale: Scale, where: str) -> int | None:
    """`3 / 4` is 3, on a scale that ends at 4."""
    if cell.strip() in ("-", "–") and cell not in scale:  # So a gradebook shows that there is none.
        return None
    out_of = _OUT_OF.fullmatch(cell)
    if out_of and cell not in scale:
        if meaning(out_of[2]) != meaning(scale.labels[-1]):
            raise AnnotateError(f"{where}: {cell.strip()[:40]!r} is out of {out_of[2][:20]}, and the scale is {scale}.")
        cell = out_of[1]
    try:
        return scale.point(cell) if cell.strip() else None
    except AnnotateError as error:
        raise AnnotateError(f"{where}: {error}.") from None
