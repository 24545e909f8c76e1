"""The language model's opinions that are in use: their signal, and how far people's reads bear them out."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np

from annotate.domain import Case, Opinion, Project, Rubric
from annotate.engine.metrics import qwk
from annotate.files.numbers import numbers_of
from annotate.services.reads.ledger import Ledger
from annotate.store import Database, essays, replies, signals
from annotate.store.replies import Source

SIGNAL = "language_model"
# Its verdicts are heeded once it agrees with so many blind reads at this QWK. Noise does not, and hard picks still do.
FEWEST_READS, LEAST_QWK = 20, 0.5
# Until then its alarms are, unless it raises them on more than this share of the answers.
MOST_ALARMS = 0.1
# A run that got so far is as good as whole.
NEARLY_ALL = 0.95

Opinions = Mapping[int, Opinion]


def signal_names(project: Project) -> list[str]:
    traits = project.rubric.traits
    return [f"{SIGNAL}_{trait.name}" for trait in traits] if len(traits) > 1 else [SIGNAL]


def of_request(db: Database, project: Project, request: str, ranks: Iterable[int] | None = None) -> Opinions:
    found = replies.of_request(db, project.id, request, ranks).items()
    return {rank: reply.opinion for rank, reply in found if reply.opinion and reply.opinion.fits(project.rubric)}


def in_use(db: Database, project: Project, ranks: Collection[int]) -> Opinions:
    """Of those among these ranks that have a number in its signal."""
    if (source := replies.in_use(db, project.id)) is None:
        return {}
    found = of_request(db, project, source.request, ranks)
    numbers = signals.by_rank(db, project.id, list(found)).get(signal_names(project)[0], [np.nan] * len(found))
    return {rank: opinion for (rank, opinion), own in zip(found.items(), numbers, strict=True) if np.isfinite(own)}


def quotations(rubric: Rubric, opinion: Opinion, text: str) -> Iterator[str]:
    """For each key point that it found, its number and its words. For a trait with none, the words that show it."""
    for number, point in enumerate(rubric.key_points, 1):
        if words := opinion.words_for(point):
            yield f"{number}: {text[slice(*words)]}"
    for trait, words in zip(rubric.traits, opinion.quotes, strict=False):
        if words:
            yield f"{trait.name}: " * (len(rubric.traits) > 1) + text[slice(*words)]


def blind_cases(ledger: Ledger) -> dict[int, Case]:
    """By rank, the scores that the model may learn from, and that nothing swayed."""
    return {case.first.rank: case for case in ledger.training if case.first.points and not case.first.is_swayed}


def is_trusted(db: Database, ledger: Ledger) -> bool:
    source = replies.in_use(db, ledger.project.id)
    return source is not None and bool(_agrees(db, ledger, source.request))


def _agrees(db: Database, ledger: Ledger, request: str) -> bool | None:
    """None while there are too few reads to tell."""
    cases, rubric = blind_cases(ledger), ledger.project.rubric
    found = of_request(db, ledger.project, request, cases)
    if len(found) < FEWEST_READS:
        return None
    pairs = np.array([(cases[rank].first.points, each.points(rubric)) for rank, each in found.items()])
    return bool(min(qwk(*trait) or 0 for trait in pairs.T) >= LEAST_QWK)


def gaming(db: Database, project: Project, request: str) -> set[int]:
    """The ranks of the answers that play to the model. One that cannot score them cannot tell that either."""
    alarms = replies.alarms(db, project.id, request)
    seen = {rank for rank, alarm in alarms.items() if alarm == "seen"}
    if len(seen) == len(alarms):
        return seen
    agrees = _agrees(db, Ledger.load(db, project), request)
    is_heeded = len(alarms) <= MOST_ALARMS * replies.counts(db, project.id, request)[0] if agrees is None else agrees
    return set(alarms) if is_heeded else seen


def place_in_line(project: Project, rank: int) -> float:
    """From 0 to 1. Texts are sent in this order, so a run that stops has been no kinder to the random reads."""
    return (rank * 0.6180339887498949 + project.seed * 0.4142135623730951) % 1


def for_signal(db: Database, project: Project, request: str) -> Opinions:
    """A trial scores the reads first. They prove nothing of texts that it has not come to, so they wait their turn."""
    every, read = of_request(db, project, request), Ledger.load(db, project).begun
    found = {rank: each for rank, each in every.items() if not each.could_change(project.rubric)}
    sent = replies.of_request(db, project.id, request).keys() - (every.keys() - found.keys())
    unread = set(range(project.pool_end)) - read - essays.erased_ranks(db, project.id)
    share = len(unread & sent) / len(unread) if unread else 1
    waiting = {rank for rank in read if share < NEARLY_ALL and place_in_line(project, rank) >= share}
    return {rank: found[rank] for rank in found.keys() - waiting - gaming(db, project, request)}


def make_signal(db: Database, project: Project, source: Source, found: Opinions) -> bool:
    """In place of any earlier language model's. Returns whether that changed anything."""
    entries = [each for each in essays.with_ranks(db, project.id, found) if not each.erased]
    points = np.array([each.points(project.rubric) for each in found.values()]).T
    named = zip(signal_names(project), project.rubric.traits, points, strict=True)
    new = {name: np.array(numbers_of(trait.scale))[own] for name, trait, own in named}
    old, known = (
        [each for each in signals.listed(db, project.id) if each.llm],
        signals.by_rank(db, project.id, list(found)),
    )
    if (
        replies.in_use(db, project.id) == source
        and all(each.essays == len(entries) for each in old)
        and all(np.array_equal(known.get(name, ()), values) for name, values in new.items())
    ):
        return False
    for signal in old:
        signals.remove(db, signal.id)
    for place, (name, values) in enumerate(new.items()):
        by_rank = dict(zip(found, values.tolist(), strict=True))
        signal_id = signals.add(db, project.id, name, place, llm=source.model, request=source.request)
        signals.put_values(db, signal_id, [(each.id, by_rank[each.rank or 0]) for each in entries])
    return True


def follow_the_worths(db: Database, project: Project) -> None:
    source = replies.in_use(db, project.id)
    if source and (found := in_use(db, project, range(essays.rank_count(db, project.id)))):
        make_signal(db, project, source, found)
