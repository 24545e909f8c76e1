"""What a project's reads amount to: which of them train the model, and which measure it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import ClassVar

from annotate.domain import UNSETTLED, Case, Entry, Project, Purpose, Read, Ruling
from annotate.domain.case import cases_from
from annotate.store import Database, deliveries, essays, examples, reads, resubmissions, rulings, versions
from annotate.store.versions import Verdict


@dataclass(frozen=True)
class Ledger(ABC):
    """The sets and `audit` hold ranks. `cases` and `rulings` are by essay. A ruling decides a score, and is no read.

    Only students' earlier versions have the `superseded` texts. Those are served no more, so they are `set_aside` too,
    and one with no read is as good as `erased`.

    Each sampling design has a subclass, which says what its holdout is. One that `is_by_student` drew each text
    with a chance in proportion to the students who wrote it. One that `leaves_out` has, for each training essay, a
    prediction that was made without its score.
    """

    is_by_student: ClassVar[bool]
    leaves_out: ClassVar[bool]

    project: Project
    history: list[Read]
    cases: dict[int, Case]
    set_aside: set[int]
    erased: set[int]
    audit: list[int]
    examples: set[int]
    rulings: dict[int, Ruling]
    rank_count: int
    verdict: Verdict | None
    superseded: set[int]

    @classmethod
    def load(cls, db: Database, project: Project) -> "Ledger":
        history = reads.history(db, project.id)
        return cls.of(db, project, history, cases_from(project.policy, reads.standing(history)))

    @classmethod
    def of(cls, db: Database, project: Project, history: list[Read], cases: dict[int, Case]) -> "Ledger":
        superseded = resubmissions.superseded_ranks(db, project.id)
        scored = (read.rank for read in history if read.status == "current" and read.purpose.is_independent)
        unread = superseded.difference(scored) if superseded else set()
        kind = PlannedLedger if project.is_planned else SealedLedger
        return kind(
            project,
            history,
            cases,
            essays.set_aside_ranks(db, project.id) | superseded,
            essays.erased_ranks(db, project.id) | unread,
            deliveries.audit(db, project.id),
            examples.ranks(db, project.id),
            rulings.standing(db, project.id),
            essays.rank_count(db, project.id),
            versions.latest_verdict(db, project.id) if kind is PlannedLedger else None,
            superseded,
        )

    @property
    @abstractmethod
    def holdout_end(self) -> int:
        """The holdout can reach any rank below this one."""

    @property
    @abstractmethod
    def drawn(self) -> Sequence[int]:
        """The ranks that were drawn for the holdout, in their random order."""

    @property
    @abstractmethod
    def measured(self) -> list[Case]:
        """The part of the holdout that the figures rest on.

        Their reference is `by_rule`: a lead who has seen the machine's score cannot move it by adjudicating.
        """

    @property
    def is_ready(self) -> bool:
        """Whether the plan last found a planned project's goal met."""
        return self.verdict is not None and self.verdict.goal == self.project.aim and self.verdict.plan.is_ready

    @property
    def is_all_read(self) -> bool:
        """Nothing is left to the machine."""
        return len(self.closed) == self.rank_count and not self.skipped

    @property
    def trusts_machine(self) -> bool:
        """Of a settled project: whether the machine was shown to be good enough, on some essays that were left to it.

        Otherwise people read everything, and so must read what comes late.
        """
        project, verdict = self.project, self.verdict
        if verdict is None or project.all_by_hand:
            return not project.all_by_hand
        share = verdict.plan.share(project.aim)
        return verdict.meets(project.aim) and (share is None or share.students > 0)

    @property
    def judged(self) -> int:
        """The ranks from here on came after the plan's last verdict."""
        return self.verdict.texts if self.verdict else self.project.pool_end

    @property
    def has_late_essays(self) -> bool:
        return self.rank_count > self.project.pool_end

    @cached_property
    def reads_made(self) -> int:
        """Of every kind, withdrawn ones too. A correction is no new read."""
        return sum(read.origin == read.id and read.status != "undone" for read in self.history)

    @property
    def reads_left(self) -> int:
        return max(self.project.budget - self.reads_made, 0) if self.project.budget else sys.maxsize

    @cached_property
    def reads(self) -> list[Read]:
        return reads.standing(self.history)

    @cached_property
    def by_rank(self) -> dict[int, Case]:
        """The cases that may train or measure the model."""
        return {rank: case for rank, case in self._sampled.items() if rank not in self.erased}

    @cached_property
    def from_queue(self) -> dict[int, Case]:
        cases = cases_from(
            self.project.policy, (read for read in self.reads if read.purpose in (Purpose.QUEUE, Purpose.ADJUDICATION))
        )
        continued = (case for case in self.cases.values() if case.first.purpose == Purpose.QUEUE)
        return {case.first.rank: case for case in (*cases.values(), *continued)}

    @cached_property
    def settled(self) -> dict[int, Read]:
        """By rank, the lead's word on essays whose reads have all been taken back since."""
        words = (
            read for read in self.reads if read.purpose == Purpose.ADJUDICATION and read.essay_id not in self.cases
        )
        return {word.rank: word for word in sorted(words) if UNSETTLED not in word.points}

    @cached_property
    def trait_reads(self) -> dict[int, Read]:
        """By rank, the first read of the traits that are scored by hand."""
        return {read.rank: read for read in reversed(self.reads) if read.purpose == Purpose.TRAIT}

    @cached_property
    def begun(self) -> set[int]:
        """The ranks that a person has scored, or begun to."""
        return {*self._sampled, *self.from_queue, *self.settled}

    @cached_property
    def closed(self) -> set[int]:
        """The ranks that no round serves for a first read."""
        return {*self._sampled, *self.from_queue, *self.set_aside, *self.examples}

    @cached_property
    def skipped(self) -> set[int]:
        """The ranks that were set aside unread, and so are left to the machine."""
        return self.set_aside - self.begun - self.erased

    @cached_property
    def taken_back(self) -> list[Read]:
        return [read for read in self.history if read.status in ("withdrawn", "undone")]

    def case_of(self, entry: Entry) -> Case | None:
        """An essay's own reads, or where those do not settle it, those of its copy or from the review queue."""
        if entry.rank is None:
            return None
        sampled, queued = self._sampled.get(entry.rank), self.from_queue.get(entry.rank)
        for case in (self.cases.get(entry.id), sampled, queued):
            if case and case.is_final:
                return case
        return sampled or queued

    @cached_property
    def _sampled(self) -> dict[int, Case]:
        """Of copies that were each read, the earliest counts.

        A read from the queue was blind, so it serves a random sample that draws its essay, which nobody reads again.
        """
        audit, holdout = set(self.audit), self.holdout_end
        drawn = {rank: case for rank, case in self.from_queue.items() if rank < holdout or rank in audit}
        own = {case.first.rank: case for case in reversed(self.cases.values()) if case.first.purpose != Purpose.QUEUE}
        return drawn | own

    @cached_property
    def training(self) -> list[Case]:
        ranks = sorted(rank for rank in self.by_rank.keys() - self.audit if rank in self.project.pool)
        return [case for rank in ranks if not (case := self.by_rank[rank]).outcome.code]

    @cached_property
    def training_ids(self) -> list[int]:
        return [read.id for case in self.training for read in (*case.counted, case.adjudication) if read]

    @cached_property
    def scores(self) -> list[dict[int, int]]:
        """For each trait, the training scores as the learner takes them: by row of the pool."""
        return [
            {case.first.rank - self.project.barred: case.outcome.points[trait] for case in self.training}
            for trait in range(len(self.project.trait_ids))
        ]

    @cached_property
    def unavailable(self) -> list[int]:
        """Rows of the pool that have no score, and must not be picked."""
        coded = {rank for rank, case in self.by_rank.items() if case.outcome.code}
        ranks = coded | (self.closed - self.by_rank.keys())
        return [rank - self.project.barred for rank in sorted(ranks) if rank in self.project.pool]

    @cached_property
    def requeued(self) -> list[int]:
        """Ranks whose only reads were withdrawn, in the pool or the holdout."""
        lost = {read.rank for read in self.taken_back if read.status == "withdrawn" and read.purpose.is_sampled}
        return [rank for rank in sorted(lost - self.closed) if rank not in self.reserve]

    @property
    def reserve(self) -> range:
        return range(self.project.settings.holdout, self.project.barred)

    @cached_property
    def coded_holdout(self) -> set[int]:
        holdout = self.project.settings.holdout
        return {rank for rank, case in self.by_rank.items() if rank < holdout and case.by_rule.code}

    @property
    def holdout_set_aside(self) -> int:
        return max(self.project.settings.holdout - len(self.holdout_ranks) - len(self.coded_holdout), 0)

    @cached_property
    def holdout_ranks(self) -> list[int]:
        return self._usable(self.drawn)

    @cached_property
    def unread_holdout(self) -> list[int]:
        return [rank for rank in self.holdout_ranks if rank not in self.by_rank]

    @property
    def holdout_scores(self) -> int:
        return len(self.holdout_ranks) - len(self.unread_holdout)

    @cached_property
    def audited(self) -> list[Case]:
        """The audit sample, as far as it is read."""
        return self._read_so_far(self._usable(self.audit))

    @property
    def is_audit_read(self) -> bool:
        return len(self.audited) == len(self._usable(self.audit))

    @cached_property
    def pairs(self) -> list[tuple[Read, Read]]:
        """Each later independent read, after the first read of its essay, where both are single scores."""
        every = (
            (case.first, read)
            for case in self.cases.values()
            for read in case.independent[1:]
            if read.purpose != Purpose.QUEUE
        )
        return [
            (first, later)
            for first, later in every
            if not (first.code or later.code or first.is_swayed or later.is_swayed)
        ]

    @cached_property
    def grouped(self) -> list[Case]:
        """Those that were first scored among like answers."""
        return [case for case in self.cases.values() if case.first.in_group]

    @cached_property
    def unfinished(self) -> set[int]:
        """Ranks that people have begun on, and not yet given a score."""
        cases = [*self.from_queue.items(), *self._sampled.items()]
        return {rank for rank, _ in cases} - {rank for rank, case in cases if case.is_final}

    @cached_property
    def disputed(self) -> list[Case]:
        moot = self.erased | self.superseded
        return [case for case in self.cases.values() if case.is_disputed and case.first.rank not in moot]

    def _usable(self, ranks: Iterable[int]) -> list[int]:
        """Without the essays that have a code, or that nobody could score."""

        def is_usable(rank: int) -> bool:
            case = self.by_rank.get(rank)
            is_served = rank not in self.set_aside and rank not in self.examples
            return not (case and case.by_rule.code) and (is_served or bool(case and case.has_all_reads))

        return list(filter(is_usable, ranks))

    def _read_so_far(self, ranks: Iterable[int]) -> list[Case]:
        """Up to the first essay that lacks a read. Those that are read first, the short ones, are no random sample."""
        cases = map(self.by_rank.get, ranks)
        return [case for case in takewhile(lambda case: case and case.has_all_reads, cases) if case]


class PlannedLedger(Ledger):
    """Every read trains. The holdout is the random reads, as far as the latest model was judged on them."""

    is_by_student = True
    leaves_out = True

    @property
    def holdout_end(self) -> int:
        return self.rank_count

    @cached_property
    def drawn(self) -> Sequence[int]:
        return self._usable(rank for rank in self.verdict.sample if rank in self.by_rank) if self.verdict else []

    @cached_property
    def measured(self) -> list[Case]:
        return [self.by_rank[rank] for rank in self.holdout_ranks]


class SealedLedger(Ledger):
    """The holdout is the first ranks, and never trains. No plan gives a `verdict`."""

    is_by_student = False
    leaves_out = False

    @property
    def holdout_end(self) -> int:
        return self.project.settings.holdout

    @property
    def drawn(self) -> Sequence[int]:
        return range(self.holdout_end)

    @cached_property
    def measured(self) -> list[Case]:
        return self._read_so_far(self.holdout_ranks)
