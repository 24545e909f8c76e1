"""The lead's view of one essay."""

from dataclasses import dataclass

import numpy as np

from annotate.files.writing import Sheet
from annotate.project.cycle import rounds
from annotate.project.intake import essay_versions
from annotate.project.intake.essay_versions import Version
from annotate.project.outputs import feedback, history
from annotate.project.outputs.feedback import Highlighted
from annotate.project.reads import markup, pending
from annotate.project.reads.cases import Case
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.pending import Reason
from annotate.project.reads.scorebook import Scorebook
from annotate.project.signals import opinions
from annotate.rubric import plain
from annotate.store import alerts, essays, originals, rulings, signals
from annotate.store.alerts import Alert
from annotate.store.database import Database
from annotate.store.deliveries import MACHINE, Score
from annotate.store.essays import Entry
from annotate.store.versions import Predicted


@dataclass(frozen=True)
class EssayView:
    """While an essay is `awaited`, nothing that a model made of it is shown: the lead may be its scorer.

    `marks` has the essay as each reader marked it, and `like` names what a near copy is most like.
    `versions` has all of the student's, oldest first, where there are several. `alerts` are those of them all.
    """

    entry: Entry
    essay: Highlighted
    marks: dict[str, Highlighted]
    score: Score | None
    why_pending: Reason | None
    case: Case | None
    history: Sheet
    machine: list[Predicted] | None
    awaited: bool
    flags: tuple[str, ...]
    like: str
    can_be_released: bool
    alerts: list[Alert]
    other_columns: dict[str, str]
    originals: list[originals.Listed]
    llm: str
    versions: list[Version]

    @property
    def is_earlier(self) -> bool:
        return bool(self.versions) and self.versions[-1].entry != self.entry


def view(db: Database, ledger: Ledger, name: str) -> EssayView:
    project = ledger.project
    entry = essays.named(db, project.id, name)
    versions = essay_versions.of_student(db, entry.id)
    version_ids = [version.id for version in versions]
    awaited = entry.rank in rounds.awaited(db, ledger)
    book = Scorebook.load(db, essay_versions.with_earlier_rulings(db, ledger), [entry])
    case, score, essay = ledger.case_of(entry), book.score(entry), feedback.highlighted(db, entry, not awaited)
    read_ids = {*version_ids, case.first.essay_id if case else entry.id}
    reads = [read for read in ledger.history if read.essay_id in read_ids]
    ruled = [ruling for ruling in rulings.history(db, project.id) if ruling.essay_id in version_ids]
    marked_up = markup.marked_up([read for read in reads if read.status == "current" and read.essay_id == entry.id])
    why_pending = pending.reason_for(book, entry, pending.to_read(db, ledger))
    flagged = None if entry.rank is None else book.flagged.get(entry.rank)
    like_ranks = [flagged.like_rank] if flagged and flagged.like_rank is not None else []
    alike = essays.with_ranks(db, project.id, like_ranks, with_earlier=True)
    others = essays.other_columns_of(db, [entry.id])[0]
    outside = signals.by_rank(db, project.id, [] if entry.rank is None or entry.erased else [entry.rank])
    return EssayView(
        entry=entry,
        essay=essay,
        marks={read.person: Highlighted(essay.text, read.errors or (), "scorer") for read in marked_up},
        score=None if awaited and score.source == MACHINE else score,
        why_pending=why_pending,
        case=case,
        history=history.of_reads(project, reads, ruled, version_ids[:-1]),
        machine=None if awaited else book.guess(entry),
        awaited=awaited,
        flags=book.flags(entry),
        like=next((each.name for each in alike if each.id not in version_ids), ""),
        can_be_released=why_pending in (Reason.HELD, Reason.QUEUED) and flagged is not None,
        alerts=[alert for alert in alerts.of_project(db, project.id) if alert.essay_id in version_ids],
        other_columns={name: cell for name, cell in others.items() if plain(name) not in map(plain, outside)}
        | ({} if awaited else {name: f"{own[0]:g}" for name, own in outside.items() if np.isfinite(own).any()}),
        llm="" if awaited else opinions.of_essay(db, project, entry),
        originals=originals.listed(db, entry.id),
        versions=essay_versions.scored(db, ledger, versions) if len(versions) > 1 else [],
    )
