"""Which prompt an essay answers, in a project whose students chose among several."""

from collections import Counter
from collections.abc import Iterator, Sequence

from annotate.domain import Project
from annotate.engine.screening.screen import MAX_PROMPTS, MIN_ESSAYS, key_of
from annotate.errors import AnnotateError, option, some, start_of
from annotate.files.essays import Essay, is_blank
from annotate.files.numbers import cell_under
from annotate.store import Database, essays


def of_essay(column: str | None, essay: Essay) -> str:
    return _in(column, essay.other)


def of_stored(db: Database, project: Project, essay_ids: Sequence[int]) -> list[str]:
    if project.task_column is None:
        return [""] * len(essay_ids)
    return [_in(project.task_column, row) for row in essays.other_columns_of(db, essay_ids)]


def counts(column: str, new: Sequence[Essay]) -> Counter[str]:
    """The essays on each prompt, as it is first spelled."""
    spellings: dict[str, str] = {}
    named = (of_essay(column, essay) for essay in new if not is_blank(essay.text))
    found = Counter(spellings.setdefault(key_of(prompt), prompt) for prompt in named)
    if len(found) > MAX_PROMPTS:
        raise AnnotateError(
            f"The column {column!r} has more than {MAX_PROMPTS} prompts. Check {option('task_column')}.", "task_column"
        )
    return found


def doubts(column: str, new: Sequence[Essay]) -> Iterator[str]:
    found = counts(column, new)
    yield from doubts_of_late(column, new)
    if few := [repr(start_of(prompt, 30)) for prompt, count in found.items() if prompt and count < MIN_ESSAYS]:
        yield f"Prompts with under {MIN_ESSAYS} essays, which get no off-topic check: {len(few):,} ({some(few)})."


def doubts_of_late(column: str | None, new: Sequence[Essay]) -> Iterator[str]:
    if column and (unnamed := counts(column, new)[""]):
        yield f"Essays with no prompt in the column {column!r}, which get no off-topic check: {unnamed:,}."


def _in(column: str | None, row: dict[str, str]) -> str:
    return (cell_under(column, row) or "").strip() if column else ""
