"""Hand scores out of a table."""

from collections.abc import Collection
from dataclasses import dataclass

from annotate.errors import AnnotateError
from annotate.files.essays import guess_id_column
from annotate.files.reading import read_table
from annotate.files.source import Source
from annotate.files.table import SCORE_NAMES, TEXT_NAMES, Table
from annotate.rubric import Scale

SKIP = "skip"


@dataclass(frozen=True)
class Mark:
    """One score for one id. `where` names its place in the input, for messages."""

    where: str
    essay_id: str
    point: int | None
    comment: str = ""
    text: str = ""  # The essay, where the file has it too.
    skipped: bool = False


def read_marks(
    source: Source, scale: Scale, id_column: str | None = None, score_column: str | None = None
) -> list[Mark]:
    """A row whose score is empty has no point: a vendor may send back a batch that is partly done."""
    source.check_size()
    table = read_table(source, [id_column, score_column])
    if table.named(["source"]) and table.named(["machinescore"]) and not score_column:
        raise source.error(
            "this is an export, whose scores are partly the machine's; to correct some, put only those in a new table"
        )
    ids = table.column(id_column) if id_column else guess_id_column(table)
    if ids is None:
        raise source.error(f"none of the columns {table.listing()} looks like the id; choose one with --id-column")
    scores = find_score_column(table, score_column, [ids])
    comments = table.named(["comment", "comments"])
    texts = [index for index in table.named(["essay"]) if index not in (ids, scores)]
    marks = []
    for number, cells in table.rows():
        where = f"{source.name}, row {number}"
        comment = cells[comments[0]].strip() if comments else ""
        skipped = cells[scores].strip().casefold() == SKIP and SKIP not in map(str.casefold, scale.labels)
        point = None if skipped else parse_point(cells[scores], scale, where)
        marks.append(Mark(where, cells[ids].strip(), point, comment, cells[texts[0]] if texts else "", skipped))
    return marks


def parse_point(cell: str, scale: Scale, where: str) -> int | None:
    try:
        return scale.point(cell) if cell.strip() else None
    except AnnotateError as error:
        raise AnnotateError(f"{where}: {error}.") from None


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
