"""The key points that go with a machine score: a trusted language model's where they earn it, or else the finder's."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotate.arrays import Ints
from annotate.domain import Found, Rubric, resolution
from annotate.engine.features.texts import Texts
from annotate.engine.models.signals.key_points import RIGHT, Finder
from annotate.services.reads import Ledger, opinions
from annotate.services.reads.opinions import Opinions
from annotate.store import Store

# Until people's ticks show otherwise, a trusted model's verdicts count as right so many times in so many.
RIGHT_BEFORE = (19, 20)


class Heard(NamedTuple):
    """A trusted language model's `opinions`, by rank. A point of the rubric's scales is so many reported ones.

    `shares` has how often people's ticks bear it out, by a key point's id and whether it found that.
    """

    rubric: Rubric
    step: int
    opinions: Opinions
    shares: dict[tuple[int, bool], float]


def heard(store: Store, ledger: Ledger) -> Callable[[Sequence[int]], Heard | None]:
    """For any ranks."""
    project, rubric = ledger.project, ledger.project.rubric
    with store.reading() as db:
        if not (rubric.key_points and opinions.is_trusted(db, ledger)):
            return lambda _: None
        ticked = {rank: case.ticks for rank, case in opinions.blind_cases(ledger).items() if case.ticks}
        pairs = [(opinion, ticked[rank]) for rank, opinion in opinions.in_use(db, project, ticked).items()]
    shares = {}
    for point in rubric.key_points:
        seen = Counter((point.is_in(its.has), point.is_in(own.has)) for its, own in pairs if point.is_in(own.judged))
        for has in (False, True):
            shares[point.id, has] = (seen[has, has] + RIGHT_BEFORE[0]) / (
                seen[has, has] + seen[has, not has] + RIGHT_BEFORE[1]
            )

    def of(ranks: Sequence[int]) -> Heard:
        with store.reading() as db:
            return Heard(
                rubric, resolution.resolve(project.policy.resolution, [1]), opinions.in_use(db, project, ranks), shares
            )

    return of


def columns(
    finder: Finder, texts: Texts, ranks: Sequence[int], points: Ints, place: int, said: Heard | None
) -> list[Iterable[Any]]:
    """The last four of `Predicted`, for the trait at this place."""
    ids, found = finder.ids.tolist(), finder.found(texts, points)
    has = np.array([np.isin(ids, [each.id for each in own]) for own in found]).reshape(len(texts), len(ids))
    sure = [finder.ids[own].tolist() for own in np.where(has, *finder.is_sure(texts))]
    verdicts = np.full(has.shape, np.nan)
    for row, rank in enumerate(ranks if said else ()):
        if said and (opinion := said.opinions.get(rank)):
            trait = said.rubric.traits[place]
            judged = {point.id: opinion.words_for(point) for point in opinion.judged(trait) if point.id in ids}
            verdicts[row, list(map(ids.index, judged))] = list(map(bool, judged.values()))
            if said.step * trait.earned(opinion.has) == points[row]:
                found[row] = [
                    Found(own, round(said.shares[own, True], 2), *words) for own, words in judged.items() if words
                ]
                standing = [
                    point.id for point in trait.key_points if any(each.stands_for(point) for each in opinion.ruled)
                ]
                sure[row] = [own for own in standing if own in judged and said.shares[own, bool(judged[own])] >= RIGHT]
    return [map(json.dumps, found), *finder.earned(texts, verdicts).T.tolist(), map(json.dumps, sure)]
