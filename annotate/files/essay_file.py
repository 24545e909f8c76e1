"""A whole file of essays, and what to tell the lead of it before it is stored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotate.errors import option, some, start_of
from annotate.files import quizzes
from annotate.files.columns import Columns, find_columns
from annotate.files.essays import Essay, all_essays, is_blank, markup_of, narrowed, template_of, way_round_pictures
from annotate.files.own_words import TEMPLATE, Template
from annotate.files.reading import read_export
from annotate.files.source import Source
from annotate.files.table import NAME, Table

MAX_LISTED = 10


@dataclass(frozen=True)
class EssayFile:
    """The essays of a file, and the headings of the columns that they came from. `table` has just their rows."""

    name: str
    essays: Sequence[Essay]
    id_column: str | None = None
    text_column: str | None = None
    table: Table | None = field(default=None, compare=False)
    markup: str = ""
    task_column: str | None = None
    template: Template = field(default_factory=Template)

    @classmethod
    def of(cls, table: Table, columns: Columns, *, needs_text: bool = True) -> "EssayFile":
        """Without `needs_text`, it is enough that something was handed in."""
        table = narrowed(table, columns)
        template = template_of(table, columns)
        essays = all_essays(table, columns, needs_text, template=template)
        name = Path(table.source.name).resolve().name if table.source.is_folder else Path(table.source.name).name
        text, about = table.columns[columns.text], markup_of(table, columns).about
        return cls(name, essays, table.heading(columns.id), text, table, about, _task_column(table, columns), template)

    @classmethod
    def read(cls, source: Source, id_column: str | None = None, text_column: str | None = None) -> "EssayFile":
        table = read_export(source, [id_column, text_column, source.task_column])
        return cls.of(table, find_columns(table, id_column, text_column))

    @property
    def is_numbered(self) -> bool:
        return self.id_column is None and self.text_column is not None

    @property
    def is_of_files(self) -> bool:
        """It came as students' files, and not as a table."""
        return self.table is not None and bool(self.table.originals)

    @property
    def columns(self) -> str:
        if self.table is None or self.text_column is None:
            return ""
        if self.is_of_files and self.id_column == self.table.columns[0]:
            return self.table.known.about
        ids = "numbered, as there is no id column" if self.is_numbered else f"with ids from {self.id_column!r}"
        unused = quizzes.of_unused(
            self.table, [at for at, name in enumerate(self.table.columns) if name in (self.id_column, self.text_column)]
        )
        sentences = [
            self.table.known.about,
            f"The essays are from {start_of(self.text_column, 80)!r}, {ids}.",
            self.markup,
            f"Its other questions are not taken: {unused}." if unused else "",
            self.table.source.encoding_note,
        ]
        return " ".join(filter(None, sentences))

    @property
    def accounted(self) -> str:
        """Empty where every student has an essay that can be scored."""
        waiting = sum(essay.is_unreadable for essay in self.essays)
        written = sum(not is_blank(essay.text_to_score) for essay in self.essays)
        kinds = {"For you to score": waiting, "Blank": len(self.essays) - written - waiting}
        others = [f"{kind}: {count:,}." for kind, count in kinds.items() if count]
        return " ".join([f"For scorers and the machine: {written:,}.", *others]) if others else ""

    def warnings(self, among: Sequence[Essay] | None = None) -> list[str]:
        """Of the file, and of these of its essays, or all."""
        essays = self.essays if among is None else among
        warnings = list(self.table.warnings) if self.table else []
        if waiting := [essay for essay in essays if essay.is_unreadable]:
            lines = [f"{_student(essay)}, {some(essay.faults, 3)}" for essay in waiting[:MAX_LISTED]]
            more = ["… `annotate unreadable` lists them all."] if len(waiting) > MAX_LISTED else []
            heading = (
                f"Submissions that cannot be read in full, and wait for you to score them by hand: {len(waiting):,}."
            )
            warnings.append("\n  ".join([f"{heading} {way_round_pictures(waiting)}".strip(), *lines, *more]))
        by_kind: dict[str, list[Essay]] = defaultdict(list)
        for essay in essays:
            for kind in essay.left_out:
                by_kind[kind].append(essay)
        return [*warnings, *(_of_left_out(kind, own) for kind, own in by_kind.items())]


def _of_left_out(kind: str, essays: Sequence[Essay]) -> str:
    heading = f"Essays from which {kind} {'are' if kind.endswith('s') else 'is'} left out: {len(essays):,}."
    if kind == TEMPLATE:
        return f"{heading} To keep it in, use {option('keep_template')}.\n  {essays[0].left_out[kind]}"
    lines = [f"{_student(essay)}: {start_of(essay.left_out[kind], 100)}" for essay in essays[:MAX_LISTED]]
    return "\n  ".join([heading, *lines, *(["… Each essay's page shows its own."] if essays[MAX_LISTED:] else [])])


def _task_column(table: Table, columns: Columns) -> str | None:
    if not table.source.task_column:
        return None
    at = table.column(table.source.task_column, "task_column")
    if at in (columns.id, columns.text):
        raise table.source.error("the prompts need a column of their own, apart from the ids and the essays")
    return table.columns[at]


def _student(essay: Essay) -> str:
    name = f" ({start_of(essay.other[NAME])})" if essay.other.get(NAME, essay.id) not in ("", essay.id) else ""
    return start_of(essay.id) + name


def read_essays(source: Source, id_column: str | None = None, text_column: str | None = None) -> list[Essay]:
    return list(EssayFile.read(source, id_column, text_column).essays)
