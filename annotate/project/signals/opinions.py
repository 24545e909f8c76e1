"""What a language model made of the essays, for the lead. Nothing is shown of an essay that someone is due to read."""

from collections import Counter
from dataclasses import dataclass

from annotate.files.writing import Cell, Sheet
from annotate.llm.endpoint import Endpoint
from annotate.llm.mishaps import REMEDIES
from annotate.project.cycle import rounds
from annotate.project.jobs import lanes
from annotate.project.reads.ledger import Ledger
from annotate.project.signals import consent
from annotate.store import essays, jobs, replies
from annotate.store.database import Database
from annotate.store.essays import Entry
from annotate.store.projects import Project

HIDDEN = "hidden until a person has scored it"


@dataclass(frozen=True)
class Tally:
    """Of the latest run and those that it went on from. `unscored` essays were sent, and got no score."""

    endpoint: Endpoint
    scored: int
    unscored: int
    mishaps: Counter[str]
    share_done: float | None
    error: str | None

    def __str__(self) -> str:
        failed = "; ".join(f"{kind}: {count:,}" for kind, count in self.mishaps.most_common())
        again = f" Sent with no score to show for it: {self.unscored:,}. Another start tries those again." * bool(
            self.unscored
        )
        remedies = dict.fromkeys(f" {REMEDIES[kind]}" for kind in self.mishaps if kind in REMEDIES and self.unscored)
        return (
            f"Different essays scored by {self.endpoint.model}: {self.scored:,}.{again}"
            + f" Tries that failed, by kind: {failed}." * bool(failed)
            + "".join(remedies)
        )


def tally(db: Database, project: Project) -> Tally | None:
    if (agreed := consent.agreed(db, project.id)) is None:
        return None
    share, error = jobs.share_done(db, project.id, lanes.ASK_LLM), jobs.last_error(db, project.id, lanes.ASK_LLM)
    return Tally(agreed[0], *replies.counts(db, project.id, agreed[1]), share, error)


def of_essay(db: Database, project: Project, entry: Entry) -> str:
    agreed = consent.agreed(db, project.id)
    if agreed is None or entry.rank is None or entry.erased:
        return ""
    return "".join(
        f"The language model {agreed[0].model} gives {project.rubric.describe(reply.points)}. {reply.reason}"
        for reply in replies.of_request(db, project.id, agreed[1], entry.rank).values()
        if reply.points
    )


def sheet(db: Database, ledger: Ledger) -> Sheet:
    """Its columns are named as the signals are, so that nobody takes them for a person's scores."""
    project, agreed, names = ledger.project, consent.agreed(db, ledger.project.id), consent.signal_names(ledger.project)
    found, awaited = replies.of_request(db, project.id, agreed[1]) if agreed else {}, rounds.awaited(db, ledger)
    rows: list[list[Cell]] = []
    for entry in essays.with_ranks(db, project.id, found):
        if entry.rank is not None and not entry.erased:
            points, reason, mishaps = found[entry.rank]
            is_hidden = entry.rank in awaited
            labels = project.rubric.labels(points) if points and not is_hidden else [None] * len(names)
            rows.append([entry.name, *labels, HIDDEN if is_hidden else reason, "; ".join(mishaps)])
    return Sheet(["essay_id", *names, "reason", "failed_tries"], rows, names)
