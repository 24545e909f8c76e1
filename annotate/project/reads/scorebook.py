"""Which score each student gets: a person's, the machine's, or none yet."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.project.jobs.pacing import one_part
from annotate.project.reads.cases import Case
from annotate.project.reads.ledger import Ledger
from annotate.screening import BLANK
from annotate.store import deliveries, essays, flags, projects, queue, versions
from annotate.store.database import Database, Store
from annotate.store.deliveries import Score
from annotate.store.essays import Entry
from annotate.store.flags import Flagged
from annotate.store.projects import Project
from annotate.store.versions import Predicted, Version

HUMAN, MACHINE, PENDING = "human", "machine", Score("pending")
ERASED = "erased"
SEALS_PER_TRANSACTION = 5000


@dataclass(frozen=True)
class Scorebook:
    """Machine scores all come from one `version`."""

    ledger: Ledger
    version: Version | None
    predictions: dict[int, list[Predicted]]
    flagged: dict[int, Flagged]
    queued: set[int]
    sealed: dict[int, Score]

    @classmethod
    def load(cls, db: Database, ledger: Ledger, only: Sequence[Entry] | None = None) -> "Scorebook":
        """For all essays, or more quickly for `only` some."""
        project_id, version = ledger.project.id, versions.delivered(db, ledger.project.id)
        ranks = None if only is None else [entry.rank for entry in only if entry.rank is not None]
        return cls(
            ledger,
            version,
            versions.predictions(db, version.id, ranks) if version else {},
            flags.of_project(db, project_id),
            queue.ranks(db, project_id),
            deliveries.sealed(db, project_id, None if only is None else [entry.id for entry in only]),
        )

    def flags(self, entry: Entry) -> tuple[str, ...]:
        if entry.rank is None or entry.erased:
            return (ERASED if entry.erased else BLANK,)
        return self.flagged[entry.rank].flags if entry.rank in self.flagged else ()

    def guess(self, entry: Entry) -> list[Predicted] | None:
        return None if entry.rank is None or entry.erased else self.predictions.get(entry.rank)

    def is_held(self, rank: int) -> bool:
        """By a flag, or because it may yet get one."""
        project, found = self.ledger.project, self.flagged.get(rank)
        return project.holds_flagged and (rank >= project.screened or (found is not None and not found.released))

    def score(self, entry: Entry) -> Score:
        return self.sealed.get(entry.id) or self.as_things_stand(entry)

    def as_things_stand(self, entry: Entry) -> Score:
        """Once a person has begun on an essay, it waits for people."""
        if case := self.ledger.case_of(entry):
            return by_people(case)
        guess = self.guess(entry)
        if guess and self.version and not self.is_held(guess[0].rank) and entry.rank not in self.queued:
            return Score(MACHINE, tuple(each.point for each in guess), None, self.version.name)
        return PENDING


def by_people(case: Case) -> Score:
    if not case.is_final:
        return PENDING
    settled = f", adjudicated by {case.adjudication.person}" if case.adjudication else ""
    return Score(HUMAN, case.outcome.points, case.outcome.code, " and ".join(r.person for r in case.counted) + settled)


def every(store: Store, project_id: int) -> tuple[Scorebook, list[Entry]]:
    """In a frozen project, a score is sealed before anyone is given it."""
    while True:
        with store.reading() as db:
            project, entries = projects.get(db, project_id), essays.entries(db, project_id)
            book = Scorebook.load(db, Ledger.load(db, project))
        unsealed = (entry for entry in entries if project.frozen_model and entry.id not in book.sealed)
        new = [(entry.id, score) for entry in unsealed if (score := book.as_things_stand(entry)) != PENDING]
        if not new:
            return book, entries
        _seal(store, project, new)


def _seal(store: Store, project: Project, new: Sequence[tuple[int, Score]]) -> None:
    for start in range(0, len(new), SEALS_PER_TRANSACTION):
        with one_part(store) as db:
            now = projects.get(db, project.id)
            if (now.frozen_model, now.freezes) == (project.frozen_model, project.freezes):
                deliveries.seal(db, project.id, new[start : start + SEALS_PER_TRANSACTION])
