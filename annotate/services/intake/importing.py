"""Create a project from essays."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from annotate.domain import STANDARD, Headings, Rubric, Settings
from annotate.engine import sampling
from annotate.engine.planning import standard
from annotate.errors import AnnotateError, some
from annotate.files import Source
from annotate.files.columns import NO_ID, Habits
from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay
from annotate.files.scores import ScoreFile, read_scores, scores_of
from annotate.services import changes, receipts
from annotate.services.changes import Edit
from annotate.services.intake import leftovers, settings
from annotate.services.intake.earlier import Start
from annotate.services.lanes import ESSAYS_PER_PART, one_part
from annotate.services.reads import prompts
from annotate.services.receipts import Doubt, Receipt
from annotate.services.scoring import by_file, matching
from annotate.services.scoring.access import clean_name
from annotate.services.signals import columns
from annotate.services.signals.columns import Numbers
from annotate.store import Database, StorageError, Store, projects
from annotate.store import essays as stored_essays

EARLIER_SCORER = "Earlier scores"


@dataclass(frozen=True)
class Draft:
    """A project that has been checked, and not yet stored. `scores` are those that its essays have already."""

    name: str
    file: EssayFile
    ranks: Sequence[int | None]
    rubric: Rubric
    settings: Settings
    seed: int
    barred: int
    is_planned: bool
    scores: ScoreFile | None = None
    scorer: str = EARLIER_SCORER
    numbers: Numbers = field(default_factory=Numbers)
    start: Start | None = None

    def starting_from(self, start: Start | None) -> "Draft":
        if start:
            start.check(self.rubric, self.settings.model)
        return replace(self, start=start)

    def with_signals(self, names: Sequence[str]) -> "Draft":
        """From these columns of the essays' own table."""
        if not names:
            return self
        columns.check_model(self.settings.model)
        if self.scores:
            by_file.check_not_signals(self.scores, names)
        return replace(self, numbers=columns.of_essays(self.file.essays, self.ranks, names, self.rubric))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for essay in self.file.essays:
            digest.update(f"{essay.id}\0{essay.text}\0".encode())
        return digest.hexdigest()

    @property
    def are_short_answers(self) -> bool:
        first = {rank: essay.text for essay, rank in zip(self.file.essays, self.ranks, strict=True)}
        return standard.are_short_answers([first[rank] for rank in range(min(self.distinct, standard.FIRST_TEXTS))])

    @property
    def distinct(self) -> int:
        return len(set(self.ranks) - {None})

    @property
    def receipt(self) -> Receipt:
        columns, counts = [self.file.columns], [f"Essays: {len(self.ranks):,}. The scale is {self.rubric.scales}."]
        if accounted := self.file.accounted:
            counts.append(accounted)
        if self.scores:
            columns.append(self.scores.columns)
            counts.append(f"Earlier scores: {sum(not mark.is_empty for mark in self.scores.marks):,}.")
        if self.scores and self.scores.left_out:
            counts.append(f"Left out, as no person's standing score: {self.scores.left_out:,}.")
        if self.numbers.columns:
            counts.append(self.numbers.counts)
        if self.file.task_column:
            columns.append(f"Each essay's prompt is in {self.file.task_column!r}.")
            counts.append(f"Prompts: {len(prompts.counts(self.file.task_column, self.file.essays).keys() - {''}):,}.")
        if self.start:
            counts.append(self.start.about)
        doubts = [*self._oddities(), *map(Doubt, self.cautions)]
        shown = [(essay.id, essay.text) for essay in self.file.essays[: receipts.FIRST_ROWS]]
        return Receipt(" ".join(columns), " ".join(counts), receipts.first_rows(["Id", "Essay"], shown), doubts)

    @property
    def cautions(self) -> list[str]:
        """About its prompts, its signals and the model that it starts from."""
        of_prompts = prompts.doubts(self.file.task_column, self.file.essays) if self.file.task_column else ()
        of_start = self.start.doubts(self.rubric) if self.start else ()
        return [*of_prompts, *(doubt.text for doubt in self.numbers.doubts), *of_start]

    def _oddities(self) -> list[Doubt]:
        first: dict[int, str] = {}
        blank, copies = [], []
        for essay, rank in zip(self.file.essays, self.ranks, strict=True):
            if essay.is_unreadable:
                continue
            if rank is None:
                blank.append(repr(essay.id))
            elif first.setdefault(rank, essay.id) != essay.id:
                copies.append(f"{essay.id!r} = {first[rank]!r}")
        found = {
            "Blank essays, which are not served or scored": blank,
            "Duplicates, with the same text as an earlier essay; each pair is read once and shares the score": copies,
        }
        counted = [f"{kind}: {len(names):,} ({some(names)})." for kind, names in found.items() if names]
        return list(map(Doubt, [*self.file.warnings(), *counted, *(self.scores.warnings if self.scores else ())]))


def draft(
    name: str,
    file: EssayFile,
    rubric: Rubric,
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    holdout: int | None = None,
    seed: int = 0,
    scores: ScoreFile | None = None,
    scorer: str = EARLIER_SCORER,
    ranks: Sequence[int | None] | None = None,
) -> Draft:
    """`ranks` are those of this file, seed and kind of holdout, where the caller has them already."""
    is_planned = settings.can_be_planned(model, holdout)
    ranks = ranks or sampling.ranks([essay.text_to_score for essay in file.essays], seed, by_student=is_planned)
    distinct = len(set(ranks) - {None})
    chosen = settings.initial(distinct, strategy, model, batch_size, 0 if is_planned else holdout)
    barred = settings.barred(distinct, chosen.holdout)
    return Draft(clean_name(name, "project"), file, ranks, rubric, chosen, seed, barred, is_planned, scores, scorer)


def earlier_scores(
    file: EssayFile, source: Source, rubric: Rubric, score_columns: Sequence[str | None], is_same_file: bool
) -> ScoreFile:
    """From the essays' own table, or from another."""
    habits = Habits(file.id_column, (), list(file.essays[0].other), file.text_column)
    if is_same_file and file.table:
        return scores_of(file.table, rubric, file.id_column or NO_ID, score_columns, False, habits)
    return read_scores(source, rubric, None, score_columns, habits=habits)


def create(store: Store, actor: str, new: Draft, *, allow_same_essays: bool = False) -> int:
    """Store the essays and any scores that they have, and ask for round 1. The project appears whole, or not at all."""
    with staged(store, [new], lambda db: check_new(db, new, allow_same_essays)) as [project_id]:
        with store.reading() as db:
            rows = matching.match(db, project_id, new.scores) if new.scores else []
        with store.writing() as db:
            edit = publish(db, project_id, actor, new)
            if new.scores:
                by_file.record(edit, new.scores, rows, new.scorer, is_first_file=True)
    return project_id


@contextmanager
def staged(store: Store, drafts: Sequence[Draft], check: Callable[[Database], None]) -> Iterator[list[int]]:
    """The ids of projects that have their essays, and that nobody sees until they are published."""
    with leftovers.alone(store):
        leftovers.finish(store)
        with store.writing() as db:
            check(db)
            ids = [
                projects.add(db, new.name, new.fingerprint, new.rubric, new.settings, new.seed, new.barred)
                for new in drafts
            ]
        try:
            for project_id, new in zip(ids, drafts, strict=True):
                _write_essays(store, project_id, new.file.essays, new.ranks)
            yield ids
        except BaseException:
            with suppress(StorageError):  # The next opening tries again.
                leftovers.drop_unpublished(store)
            raise


def publish(db: Database, project_id: int, actor: str, new: Draft) -> Edit:
    projects.publish(db, project_id)
    projects.update(db, project_id, task_column=new.file.task_column)
    if new.is_planned:
        projects.update(db, project_id, planned=True)
        projects.set_goal(db, project_id, STANDARD)
    if new.file.text_column and new.file.table:
        known, source = new.file.table.known, new.file.table.source
        choices = (known.one_per, source.attempts, known.question, source.words_only)
        template = None if source.keep_template else tuple(sorted(new.file.template.keys))
        headings = Headings(new.file.id_column, new.file.text_column, (), *choices, template)
        projects.set_headings(db, project_id, headings)
    columns.store(db, project_id, new.numbers)
    if new.start:
        new.start.store(db, project_id)
    edit = Edit(db, projects.get(db, project_id), actor)
    edit.make(changes.CREATE, new.start.about if new.start else "")
    return edit


def _write_essays(store: Store, project_id: int, essays: Sequence[Essay], ranks: Sequence[int | None]) -> None:
    seen: set[int | None] = set()
    for start in range(0, len(essays), ESSAYS_PER_PART):
        part = slice(start, start + ESSAYS_PER_PART)
        with one_part(store) as db:
            for essay, rank in zip(essays[part], ranks[part], strict=True):
                stored_essays.add(db, project_id, essay, rank, rank is not None and rank in seen)
                seen.add(rank)


def check_new(db: Database, new: Draft, allow_same_essays: bool) -> None:
    for project in projects.ready(db):
        same_name = project.name.casefold() == new.name.casefold()
        if project.fingerprint == new.fingerprint and (same_name or not allow_same_essays):
            raise AnnotateError(f"These essays are already in the project {project.name!r}, so nothing was added.")
        if same_name:
            raise AnnotateError(f"There is already a project {project.name!r}. Give this one another name.")
