"""Why an essay got its machine score."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotate.domain import MACHINE, Project
from annotate.engine.acceptance.explanation import Parts, explain
from annotate.errors import AnnotateError
from annotate.services import rounds
from annotate.services.reads import Ledger
from annotate.services.training.fallback_model import Method
from annotate.store import Store, deliveries, essays, signals, versions

RANDOM_ESSAYS, MAX_SCORED, NEIGHBOURS = 300, 1000, 3
METHOD = (
    "Start from the average essay's score, and add each part to reach the machine score. Length is credited first, "
    "then what wording adds (vocabulary, sentences and punctuation), then any outside signals, and content is the "
    "rest: the particular words used, and what a pretrained reader sees in them. "
    "The last part turns that estimate into a score on your scale. Estimates bunch in the middle more than "
    "people's scores do, so most models stretch them away from the average before rounding."
)


class Neighbour(NamedTuple):
    essay: str
    score: str
    text: str


@dataclass(frozen=True)
class Explanation:
    project: Project
    points: list[int]
    parts: list[Parts]
    neighbours: list[Neighbour]

    @property
    def table(self) -> list[list[str]]:
        parts_named = ["Length", "Wording", *["Outside signals"] * (self.parts[0].outside is not None), "Content"]
        rows = [["Trait", "Average essay", *parts_named, "Stretch and rounding", "Machine score"]]
        for trait, point, parts in zip(self.project.reported.traits, self.points, self.parts, strict=True):
            rows.append([trait.name, *parts.as_sum(trait.scale, point)])
        return rows


def why(store: Store, project: Project, name: str) -> Explanation:
    with store.reading() as db:
        entry, ledger = essays.named(db, project.id, name), Ledger.load(db, project)
        version = versions.delivered(db, project.id)
        if entry.rank in rounds.awaited(db, ledger):
            raise AnnotateError("Someone is due to score this essay. What the model makes of it shows once they have.")
        random = [rank for rank in range(min(RANDOM_ESSAYS, project.pool_end)) if rank not in ledger.set_aside]
        known = versions.predictions(db, version.id, [entry.rank or 0, *random]) if version else {}
        if entry.rank is None or entry.erased or entry.rank not in known:
            raise AnnotateError(f"{entry.name!r} has no machine score.")
        given = deliveries.stored(db, project.id, [entry.id]).get(entry.id)
        if given and given.source == MACHINE and given.points != tuple(each.point for each in known[entry.rank]):
            raise AnnotateError(
                f"{entry.name!r} has its score from {given.scored_by}, and only the newest model can explain one. "
                "If it is in doubt, read the essay and regrade it."
            )
        scored = [case for case in ledger.training if case.first.rank != entry.rank][:MAX_SCORED]
        texts = essays.texts_by_rank(db, project.id, [entry.rank, *random, *(case.first.rank for case in scored)])
        numbers = signals.by_rank(db, project.id, [entry.rank, *random])
    raw = np.array([[each.raw for each in known[rank]] for rank in (entry.rank, *random)])
    method = replace(Method.of(version), start_id=None) if version else Method()
    outside = [numbers[each.name] for each in method.outside if each.name in numbers]
    parts, distances = explain(texts, raw, len(random), method.signals_of_the_text(store), store.cache, outside)
    neighbours = [
        Neighbour(scored[at].first.essay, project.reported.describe(scored[at].outcome.points), texts[len(raw) + at])
        for at in np.argsort(distances[len(raw) :], kind="stable")[:NEIGHBOURS].tolist()
    ]
    return Explanation(project, [each.point for each in known[entry.rank]], parts, neighbours)
