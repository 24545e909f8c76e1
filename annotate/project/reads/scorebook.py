"""Which score each student gets: a person's, the machine's, or none yet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from annotate import resolution
from annotate.project.jobs.pacing import one_part
from annotate.project.reads.cases import Case, outcome_of
from annotate.project.reads.ledger import Ledger
from annotate.screening import BLANK, UNREADABLE
from annotate.store import deliveries, essays, flags, projects, queue, versions
from annotate.store.database import Database, Store
from annotate.store.deliveries import Score
from annotate.store.essays import Entry
from annotate.store.flags import Flagged
from annotate.store.projects import Project
from annotate.store.rulings import REGRADE, Ruling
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
            flags.of_project(db, project_id, ranks),
            queue.ranks(db, project_id),
            deliveries.sealed(db, project_id, None if only is None else [entry.id for entry in only]),
        )

    @classmethod
    def of_scores(cls, db: Database, ledger: Ledger, some: Sequence[Entry]) -> "Scorebook":
        """Good for their scores alone, which need no prediction and no flag where people have read the essay."""
        unread = cls.load(db, ledger, [entry for entry in some if entry.rank not in ledger.begun])
        return replace(unread, sealed=deliveries.sealed(db, ledger.project.id, [entry.id for entry in some]))

    def flags(self, entry: Entry) -> tuple[str, ...]:
        if entry.rank is None or entry.erased:
            return (ERASED if entry.erased else UNREADABLE if entry.unreadable else BLANK,)
        return self.flagged[entry.rank].flags if entry.rank in self.flagged else ()

    def guess(self, entry: Entry) -> list[Predicted] | None:
        return None if entry.rank is None or entry.erased else self.predictions.get(entry.rank)

    def is_held_by_flag(self, rank: int) -> bool:
        found = self.flagged.get(rank)
        return self.ledger.project.holds_flagged and found is not None and not found.released

    def is_held(self, rank: int) -> bool:
        """By a flag, or because it may yet get one."""
        project = self.ledger.project
        return self.is_held_by_flag(rank) or (project.holds_flagged and rank >= project.screened)

    def score(self, entry: Entry) -> Score:
        if ruling := self.ledger.rulings.get(entry.id):
            return by_ruling(self.ledger.project, ruling)
        return self.sealed.get(entry.id) or self.as_things_stand(entry)

    def as_things_stand(self, entry: Entry) -> Score:
        """Once a person has begun on an essay, it waits for people."""
        if entry.rank in self.ledger.settled:
            word = self.ledger.settled[entry.rank]
            outcome = outcome_of(self.ledger.project.policy, word)
            return Score(HUMAN, outcome.points, outcome.code, f"adjudicated by {word.person}")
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


def by_ruling(project: Project, ruling: Ruling) -> Score:
    points = resolution.rescaled(ruling.points, ruling.resolution, project.policy.resolution)
    assert points is not None  # A change of resolution is refused otherwise.
    return Score(
        HUMAN, points, ruling.code, f"regraded by {ruling.scorer}" if ruling.kind == REGRADE else ruling.scorer
    )


@contextmanager
def delivered(store: Store, project_id: int) -> Iterator[tuple[Database, Scorebook, list[Entry]]]:
    """Every essay's score, in one state of the database. In a frozen project, each is sealed before anyone gets it."""
    while True:
        with store.reading() as db:
            project, entries = projects.get(db, project_id), essays.entries(db, project_id)
            book = Scorebook.load(db, Ledger.load(db, project))
            unsealed = [entry for entry in entries if entry.id not in book.sealed] if project.is_frozen else []
            new = [(entry.id, score) for entry in unsealed if (score := book.as_things_stand(entry)) != PENDING]
            if not new or store.is_read_only:
                yield db, book, entries
                return
        _seal(store, project, new)


def seal_all(store: Store, project_id: int) -> None:
    with delivered(store, project_id):
        pass


def _seal(store: Store, project: Project, new: Sequence[tuple[int, Score]]) -> None:
    for start in range(0, len(new), SEALS_PER_TRANSACTION):
        with one_part(store) as db:
            now = projects.get(db, project.id)
            if (now.frozen_model, now.freezes) == (project.frozen_model, project.freezes):
                deliveries.seal(db, project.id, new[start : start + SEALS_PER_TRANSACTION])
