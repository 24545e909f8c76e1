"""Hand scores out of a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from annotate.errors import AnnotateError
from annotate.files.essays import NO_ID, guess_id_column
from annotate.files.reading import read_table
from annotate.files.source import Source
from annotate.files.table import SCORE_NAMES, TEXT_NAMES, Table
from annotate.rubric import Rubric, Scale, plain

SKIP = "skip"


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

    @property
    def is_empty(self) -> bool:
        return not (self.points or self.code or self.skipped)


def read_marks(
    source: Source,
    rubric: Rubric,
    id_column: str | None = None,
    score_columns: Sequence[str | None] = (),
    adjudicating: bool = False,
) -> list[Mark]:
    """A vendor may send back a batch that is partly done. `score_columns` go with the traits, in order."""
    table = read_table(source, [id_column, *score_columns, *rubric.columns])
    if table.named(["source"]) and table.named(["machinescore"]) and not any(score_columns):
        raise source.error(
            "this is an export, whose scores are partly the machine's; to correct some, put only those in a new table"
        )
    if len(table.named(["read1", "read2"])) == 2 and not (adjudicating or any(score_columns)):
        raise source.error("this is a list of disputes; record it with `annotate record --adjudicate`")
    numbered = id_column == NO_ID and NO_ID not in table.columns
    ids = None if numbered else table.column(id_column) if id_column else guess_id_column(table)
    if ids is None and not numbered:
        raise source.error(f"none of the columns {table.listing()} looks like the id; choose one with --id-column")
    codes, comments = table.named(["conditioncode"]), table.named(["comment", "comments"])
    scores = _score_columns(table, rubric, score_columns, [ids, *codes])
    texts = [index for index in table.named(["essay"]) if index not in (ids, *scores)]
    marks = []
    for count, (number, cells) in enumerate(table.rows(), 1):
        given, code = [cells[index] for index in scores], cells[codes[0]] if codes else ""
        mark = parse_mark(
            f"{source.name}, row {number}", str(count) if ids is None else cells[ids].strip(), given, rubric, code
        )
        comment = cells[comments[0]].strip() if comments else ""
        marks.append(replace(mark, comment=comment, text=cells[texts[0]] if texts else ""))
    if not marks:
        raise source.error("there are no scores under the header")
    return marks


def parse_mark(where: str, essay_id: str, cells: Sequence[str], rubric: Rubric, code: str = "") -> Mark:
    """A condition code, or `skip`, may stand in place of the scores."""
    if len(cells) != len(rubric.traits):
        raise AnnotateError(f"{where}: give a score for each of {', '.join(rubric.columns)}.")
    known = {plain(each): each for each in (*rubric.codes, SKIP)}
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


def parse_point(cell: str, scale: Scale, where: str) -> int | None:
    try:
        return scale.point(cell) if cell.strip() else None
    except AnnotateError as error:
        raise AnnotateError(f"{where}: {error}.") from None


def _score_columns(
    table: Table, rubric: Rubric, names: Sequence[str | None], taken: Collection[int | None]
) -> list[int]:
    names, traits = names or [None] * len(rubric.traits), rubric.traits
    if len(names) != len(traits):
        raise table.source.error(f"name a score column for each of {', '.join(rubric.columns)}, in that order")
    if len(traits) == 1:
        by_name = [] if names[0] or table.named(SCORE_NAMES) else table.named([plain(traits[0].name)])
        return by_name if len(by_name) == 1 else [find_score_column(table, names[0], taken)]
    found = []
    for trait, name in zip(traits, names, strict=True):
        same = [table.column(name)] if name else table.named([plain(trait.name), plain(f"{trait.name} score")])
        if len(same) != 1:
            raise table.source.error(
                f"one column must be named {trait.name!r}, or name the columns with --score-column; "
                f"there are {table.listing()}"
            )
        found += same
    return found


def find_score_column(table: Table, name: str | None, taken: Collection[int | None]) -> int:
    if name:
        return table.column(name)
    texts = table.named(TEXT_NAMES)
    rest = [
        index
        for index, column in enumerate(table.columns)
        if index not in taken and index not in texts and column != f"column {index + 1}"
    ]
    found = table.named(SCORE_NAMES[:1]) or table.named(SCORE_NAMES) or rest
    if len(found) == 1:
        return found[0]
    if not found:
        raise table.source.error(f"there is no score column beside {table.listing()}; add one named score")
    raise table.source.error(
        f"the columns {table.listing(found)} could each be the score; choose one with --score-column"
    )
