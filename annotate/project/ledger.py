"""What a project's reads amount to: which of them train the model, and which measure it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from annotate.store import essays, reads
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.reads import Read


@dataclass(frozen=True)
class Ledger:
    project: Project
    reads: list[Read]
    set_aside: set[int]

    @classmethod
    def load(cls, db: Database, project: Project) -> "Ledger":
        return cls(project, reads.current(db, project.id), essays.set_aside_ranks(db, project.id))

    @cached_property
    def firsts(self) -> dict[int, Read]:
        """The first read of each text, by rank. Of copies that were each read, the earliest in the input counts."""
        ordered = sorted(self.reads, key=lambda read: read.essay_id, reverse=True)
        return {read.rank: read for read in ordered if read.purpose == "first"}

    @cached_property
    def training(self) -> list[Read]:
        return [read for rank, read in sorted(self.firsts.items()) if rank >= self.project.barred]

    @cached_property
    def training_ids(self) -> list[int]:
        return [read.id for read in self.training]

    @cached_property
    def scores(self) -> dict[int, int]:
        """The training scores as the learner takes them: by row of the pool."""
        return {read.rank - self.project.barred: read.point for read in self.training}

    @cached_property
    def holdout_ranks(self) -> list[int]:
        """In serving order, without the essays that nobody could score."""
        ranks = range(self.project.settings.holdout)
        return [rank for rank in ranks if rank in self.firsts or rank not in self.set_aside]

    @cached_property
    def unread_holdout(self) -> list[int]:
        return [rank for rank in self.holdout_ranks if rank not in self.firsts]

    @cached_property
    def measured(self) -> list[Read]:
        """The holdout up to its first unread essay. Those read first, the short ones, are no random sample."""
        return [self.firsts[rank] for rank in takewhile(self.firsts.__contains__, self.holdout_ranks)]

    @cached_property
    def pairs(self) -> list[tuple[Read, Read]]:
        """Each second read, after the first read of its essay."""
        first = {read.essay_id: read for read in self.reads if read.purpose == "first"}
        return [(first[read.essay_id], read) for read in self.reads if read.purpose == "second"]
