"""The audit: a fresh random sample that measures a frozen model. Its students get the score that a person gave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotate.domain import Project, Purpose
from annotate.engine.acceptance.figures import MAX_GROUPS, MIN_FOR_VERDICT
from annotate.engine.features.texts import Texts
from annotate.engine.learner import BASELINE, Learner
from annotate.errors import AnnotateError, NotInItem
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.delivery import freezing
from annotate.services.reads import Ledger, subgroups
from annotate.store import Database, deliveries, essays, rereads, versions

AUDIT = "audit"
TOO_EARLY = "An audit measures a model that no longer changes. Score until the goal is met, or else freeze it first."
USUAL_SIZE = 200
# The length-only model is stretched to the spread of so many random essays.
BASELINE_SAMPLE = 500


@dataclass(frozen=True)
class State:
    """Of its `size` essays, `read` have a score, and `second_reads` wait for another. It can grow to `most`."""

    size: int
    read: int
    second_reads: int
    most: int


@dataclass(frozen=True)
class Draw:
    """The ranks that would join the audit of `ledger`, and the score of each by length alone."""

    ledger: Ledger
    ranks: list[int]
    by_length: list[tuple[int, ...]]


def state(db: Database, ledger: Ledger) -> State:
    read = sum(rank in ledger.closed for rank in ledger.audit)
    most = len(ledger.audit) + ledger.rank_count - len(_taken(ledger))
    return State(len(ledger.audit), read, len(awaited_second_reads(db, ledger)), most)


def awaited_second_reads(db: Database, ledger: Ledger) -> list[int]:
    """The essays' ids."""
    if not ledger.audit:
        return []
    waiting = {task.essay_id for task in rereads.waiting(db, ledger.project.id)}
    return [each for each in essays.ids_by_rank(db, ledger.project.id, ledger.audit) if each in waiting]


def draw(db: Database, ledger: Ledger, size: int) -> Draw:
    """Enough to bring the audit to `size`, from the essays that neither trained nor measured the model."""
    project, taken, least = ledger.project, _taken(ledger), max(len(ledger.audit), 1)
    if not (project.is_frozen or project.is_settled):
        raise AnnotateError(TOO_EARLY)
    free = [rank for rank in range(ledger.rank_count) if rank not in taken]
    if not free and not ledger.audit:
        raise AnnotateError("People have scored every essay, so there is no machine score to audit.")
    if not least <= size <= len(ledger.audit) + len(free):
        raise AnnotateError(
            f"The audit can have {least:,} to {len(ledger.audit) + len(free):,} essays: "
            "it cannot shrink, and takes only unread ones."
        )
    rng = np.random.default_rng([project.seed, freeze_number(project), len(ledger.audit)])
    new = rng.choice(np.array(free, int), size - len(ledger.audit), replace=False).tolist()
    return Draw(ledger, new, _by_length(db, ledger, new))


def freeze_number(project: Project) -> int:
    """Of the freeze that an audit drawn now belongs to. It is never 0, which would repeat the first random order."""
    return project.freezes + (not project.is_frozen)


def draw_of(db: Database, ledger: Ledger, ranks: Sequence[int]) -> Draw:
    """For an item: of the answers of its test's random students, those that an audit can take."""
    taken = _taken(ledger)
    new = [rank for rank in dict.fromkeys(ranks) if rank not in taken]
    return Draw(ledger, new, _by_length(db, ledger, new))


def add(edit: Edit, drawn: Draw, read_twice: float, group: str | None = None) -> None:
    """Serve the audit's unread essays. The first of them get a second read. It freezes a settled project."""
    db, project = edit.db, edit.project
    if not 0 <= read_twice <= 1:
        raise AnnotateError("The share that is read twice must be from 0% to 100%.")
    if project != drawn.ledger.project or deliveries.audit(db, project.id) != drawn.ledger.audit:
        raise AnnotateError("The project changed meanwhile. Try again.")
    if not project.is_frozen:
        freezing.freeze(edit)
        project = edit.current
    assert project.frozen_model
    deliveries.add_to_audit(db, project.id, drawn.ranks)
    versions.set_length_points(db, project, project.frozen_model, zip(drawn.ranks, drawn.by_length, strict=True))
    ledger = Ledger.load(db, project)
    if unread := [rank for rank in ledger.audit if rank not in ledger.closed]:
        rounds.open_or_extend(db, project.id, AUDIT, essays.ids_by_rank(db, project.id, unread))
    twice = ledger.audit[: round(read_twice * len(ledger.audit))]
    once = [rank for rank in twice if rank not in ledger.by_rank or len(ledger.by_rank[rank].independent) < 2]
    rereads.add(db, project.id, essays.ids_by_rank(db, project.id, once), Purpose.SECOND)
    sizes = f"Drew {len(drawn.ranks):,} essays for the audit, which has {len(ledger.audit):,}."
    edit.make(changes.AUDIT, f"{sizes} To be read twice: {len(twice):,}.")
    if from_queue := sum(rank in ledger.from_queue for rank in drawn.ranks):
        edit.tell(f"Already read blind in the review queue, and not served again: {from_queue:,}.")
    if group:
        _add_by_group(edit, ledger, group)


def _add_by_group(edit: Edit, ledger: Ledger, column: str) -> None:
    """These count for their group's figures alone, since the audit's own must rest on a sample of everyone."""
    db, project, in_audit = edit.db, ledger.project, set(ledger.audit)
    groups = subgroups.of_project(db, project.id, column)
    if len(groups) > MAX_GROUPS:
        raise AnnotateError(f"The column {column!r} has more than {MAX_GROUPS} groups.", "group")
    by_machine, wanted = deliveries.stored(db, project.id), set[int]()
    luck = np.random.default_rng([project.seed, freeze_number(project), MAX_GROUPS]).random(ledger.rank_count)
    for ids in groups.values():
        ranks = {each.rank for each in essays.by_id(db, [i for i in ids if i in by_machine]) if each.rank is not None}
        wanted.update(sorted(ranks, key=lambda rank: (rank not in in_audit, luck[rank]))[:MIN_FOR_VERDICT])
    if new := sorted(wanted - in_audit - ledger.closed, key=luck.__getitem__):
        rounds.open_or_extend(db, project.id, AUDIT, essays.ids_by_rank(db, project.id, new))
    edit.make(changes.AUDIT, f"Drew {len(new):,} more, so that each group of {column} has {MIN_FOR_VERDICT}, or all.")


def drop_second_reads(edit: Edit) -> None:
    """For a team that has nobody to give them. Those that were made stay."""
    if not edit.project.is_frozen:
        raise NotInItem("There is no audit.")
    if edit.project.policy.reads_twice:
        raise AnnotateError(
            f"Under the rule {edit.project.policy.resolution}, a score is two reads, so the audit needs them all."
        )
    awaited = awaited_second_reads(edit.db, Ledger.load(edit.db, edit.project))
    for essay_id in awaited:
        rereads.drop(edit.db, essay_id)
    if awaited:
        edit.make(changes.AUDIT, f"Dropped second reads that the audit waited for: {len(awaited):,}.")


def _taken(ledger: Ledger) -> set[int]:
    """An essay from the review queue can be drawn, or the sample would lack the machine's hardest."""
    return {*ledger.by_rank, *ledger.audit, *ledger.set_aside, *ledger.examples}


def _by_length(db: Database, ledger: Ledger, ranks: list[int]) -> list[tuple[int, ...]]:
    project = ledger.project
    if not ranks:
        return []
    rows = sorted({*range(min(BASELINE_SAMPLE, project.pool_end - project.barred)), *ledger.scores[0]})
    pupil = Learner.over(essays.texts_by_rank(db, project.id, [row + project.barred for row in rows]), 2, project.seed)
    place, texts = {row: at for at, row in enumerate(rows)}, Texts(essays.texts_by_rank(db, project.id, ranks))
    models = (
        pupil.with_scale(len(trait.scale)).fit(BASELINE, {place[row]: point for row, point in own.items()})
        for trait, own in zip(project.reported.traits, ledger.scores, strict=True)
    )
    return list(zip(*(model.predict(texts).points.tolist() for model in models), strict=True))
