"""Which score each student gets: a person's, the one that the machine gave them, or none yet."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from annotate.domain import HUMAN, MACHINE, UNSETTLED, Case, Entry, Project, Rubric, Ruling, Score, Ticks, resolution
from annotate.domain.case import outcome_of
from annotate.engine.screening import BLANK, UNREADABLE
from annotate.services.changes import Edit
from annotate.services.reads.ledger import Ledger
from annotate.store import Database, Store, deliveries, essays, flags, projects, queue, rounds, versions
from annotate.store.flags import Flagged
from annotate.store.rulings import REGRADE
from annotate.store.versions import Predicted, Version

PENDING = Score("pending")
ERASED = "erased"
MOVE_COLUMNS = ("essay_id", "score_now", "would_get")
NO_SCORE, HIDDEN = "no score", "(due to be read)"

# By student, as the export spells it. One with no score is left out.
Scores = Mapping[str, str]
Move = tuple[str, str, str]


@dataclass(frozen=True)
class Scorebook:
    """A machine score is one that was `stored`. The `predictions` of the newest `version` are only estimates."""

    ledger: Ledger
    version: Version | None
    predictions: dict[int, list[Predicted]]
    flagged: dict[int, Flagged]
    queued: set[int]
    stored: dict[int, Score]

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
            deliveries.stored(db, project_id, None if only is None else [entry.id for entry in only]),
        )

    @classmethod
    def of_scores(cls, db: Database, ledger: Ledger, some: Sequence[Entry]) -> "Scorebook":
        """Good for their scores alone."""
        return cls(ledger, None, {}, {}, set(), deliveries.stored(db, ledger.project.id, [entry.id for entry in some]))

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
        """The lead's word on the student comes first, then people's reads once they are final, then the machine."""
        if ruling := self.ledger.rulings.get(entry.id):
            return by_ruling(self.ledger.project, ruling)
        stored, by_hand = self.stored.get(entry.id), self.by_hand(entry)
        if stored and (by_hand == PENDING or self._is_frozen_over(entry)):
            return self._with_traits_by_hand(entry, stored)
        return by_hand

    def _with_traits_by_hand(self, entry: Entry, stored: Score) -> Score:
        read = None if entry.rank is None else self.ledger.trait_reads.get(entry.rank)
        if not stored.by_hand:
            return stored
        if read is None:
            return PENDING
        step = resolution.resolve(self.ledger.project.policy.resolution, [1])
        points = tuple(
            own if given == UNSETTLED else step * given for own, given in zip(stored.points, read.points, strict=True)
        )
        return stored._replace(points=points, scored_by=f"{stored.scored_by} and {read.person}")

    def by_hand(self, entry: Entry) -> Score:
        if entry.rank in self.ledger.settled:
            word = self.ledger.settled[entry.rank]
            outcome = outcome_of(self.ledger.project.policy, word)
            return Score(
                HUMAN, outcome.points, outcome.code, f"adjudicated by {word.person}", (word.ticks or Ticks()).has
            )
        case = self.ledger.case_of(entry)
        return by_people(case) if case else PENDING

    def machine_points(self, entry: Entry) -> tuple[int, ...] | None:
        """What an audit's read is set against: the score that the machine gave, or else would give. None if held."""
        if (stored := self.stored.get(entry.id)) and stored.source == MACHINE:
            return stored.points
        guess = self.guess(entry)
        return tuple(each.unseen_point for each in guess) if guess and not self.is_held(guess[0].rank) else None

    def _is_frozen_over(self, entry: Entry) -> bool:
        case, last = self.ledger.case_of(entry), self.ledger.project.frozen_over
        return case is not None and all(read.id <= last for read in (*case.counted, case.adjudication) if read)


def by_people(case: Case) -> Score:
    if not case.is_final:
        return PENDING
    settled = f", adjudicated by {case.adjudication.person}" if case.adjudication else ""
    scored_by = " and ".join(read.person for read in case.counted) + settled
    scored_by += next((f", adjusted by {read.adjusted_by}" for read in case.counted if read.adjusted_by), "")
    return Score(HUMAN, case.outcome.points, case.outcome.code, scored_by, (case.ticks or Ticks()).has)


def by_ruling(project: Project, ruling: Ruling) -> Score:
    points = resolution.rescaled(ruling.points, ruling.resolution, project.policy.resolution)
    assert points is not None  # A change of resolution is refused otherwise.
    return Score(
        HUMAN, points, ruling.code, f"regraded by {ruling.scorer}" if ruling.kind == REGRADE else ruling.scorer
    )


def owed_a_read(db: Database, ledger: Ledger) -> set[int]:
    """The ranks that the machine may not score, read or not: they are flagged or queued, or lost a person's read."""
    project = ledger.project
    flagged = flags.unreleased(db, project.id) if project.holds_flagged else set()
    if flagged and project.is_out:  # A late near copy flags both essays, and the earlier one has its score.
        flagged &= set(flags.holding(db, project.id)[:, 1].tolist())
    return flagged | queue.ranks(db, project.id) | set(ledger.requeued)


@contextmanager
def delivered(store: Store, project_id: int) -> Iterator[tuple[Database, Scorebook, list[Entry]]]:
    """Every essay's score, in one state of the database, for someone to take away."""
    while True:
        with store.reading() as db:
            project = projects.get(db, project_id)
            if project.is_out or not project.is_settled or store.is_read_only:
                yield db, Scorebook.load(db, Ledger.load(db, project)), essays.entries(db, project_id)
                return
        note_as_out(store, project)


def note_as_out(store: Store, project: Project) -> None:
    """Someone has its settled scores now, so from here on they move only if the lead agrees."""
    if project.is_settled and not project.is_out and not store.is_read_only:
        with store.writing() as db:
            projects.update(db, project.id, is_out=True)


def spelled_score(rubric: Rubric, score: Score) -> str:
    if len(rubric.traits) > 1 and rubric.has_total and score.points:
        return f"{rubric.overall(score.points)} ({rubric.describe(score.points)})"
    return score.code or rubric.describe(score.points)


def spelled_scores(db: Database, project_id: int) -> Scores:
    project, entries = projects.get(db, project_id), essays.entries(db, project_id)
    given = map(Scorebook.of_scores(db, Ledger.load(db, project), entries).score, entries)
    pairs = zip(entries, given, strict=True)
    spell = cache(lambda points, code: spelled_score(project.reported, Score(HUMAN, points, code)))
    return {entry.name: spell(score.points, score.code) for entry, score in pairs if score != PENDING}


def moves_between(before: Scores, after: Scores) -> list[Move]:
    """A student who gets their first score does not move."""
    return [(name, was, after.get(name, NO_SCORE)) for name, was in before.items() if after.get(name) != was]


@contextmanager
def asking_first(edit: Edit, always: bool = False) -> Iterator[None]:
    """Around a change that may move scores. Unless it is to ask `always`, it does so only once they are out."""
    before = spelled_scores(edit.db, edit.project.id) if always or edit.project.is_out else {}
    yield
    if before and (moved := moves_between(before, spelled_scores(edit.db, edit.project.id))):
        edit.ask(f"Students whose score would change: {len(moved):,}.", [MOVE_COLUMNS, *_blind(edit, moved)])
        edit.tell(f"Students whose score changed: {len(moved):,}.")


def _blind(edit: Edit, moved: Sequence[Move]) -> list[Move]:
    """Without the machine's scores for essays that someone is due to read, who may be the lead."""
    due = essays.with_ranks(edit.db, edit.project.id, rounds.unread_ranks(edit.db, edit.project.id))
    by_machine = deliveries.stored(edit.db, edit.project.id, [entry.id for entry in due])
    hidden = {entry.name for entry in due if entry.id in by_machine}
    return [
        (name, HIDDEN, HIDDEN) if name in hidden and now != NO_SCORE else (name, was, now) for name, was, now in moved
    ]
