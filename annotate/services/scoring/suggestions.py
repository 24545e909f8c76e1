"""Where a person confirms every score: the language model's suggestion, and whether people still look at it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotate.domain import Opinion, Project, Read, Rubric, Span, Ticks
from annotate.engine import metrics
from annotate.services.reads import Ledger, opinions
from annotate.store import Database, essays, people, replies

# So large a share of the essays, drawn at random, is still read blind.
BLIND = 0.2
# A scorer is judged on their latest confirmations, once there are enough.
FEWEST, LATEST = 30, 100
# They are named if they change under this share of what blind reads do, and that would so seldom be by chance.
TOO_FEW, BY_CHANCE = 0.25, 0.05
CONFIRM = "The language model suggests this score. Any words that it quoted are highlighted. Confirm it, or correct it."
NONE = "This one has no suggestion, so score it yourself."


def for_essays(db: Database, project: Project, essay_ids: Sequence[int]) -> dict[int, Opinion]:
    """By essay that is to have its first read. Each is noted, so that its read never passes for a blind one."""
    if not project.suggests or project.is_frozen:
        return {}
    ranks = {each.id: each.rank for each in essays.by_id(db, essay_ids) if each.rank is not None}
    found = opinions.in_use(db, project, [rank for rank in ranks.values() if not _is_blind(project, rank)])
    shown = {essay_id: found[rank] for essay_id, rank in ranks.items() if rank in found}
    shown = {essay_id: each for essay_id, each in shown.items() if not each.could_change(project.rubric)}
    for essay_id, opinion in shown.items():
        replies.note_suggested(db, essay_id, opinion.points(project.rubric))
    return shown


def _is_blind(project: Project, rank: int) -> bool:
    return rank < project.barred or np.random.default_rng([project.seed, rank]).random() < BLIND


def ticks_of(rubric: Rubric, opinion: Opinion) -> Ticks | None:
    return rubric.ticked(opinion.has, [point.id for point in rubric.key_points], opinion.points(rubric))


def evidence(rubric: Rubric, opinion: Opinion) -> list[tuple[int, int, str]]:
    """Stretches of the answer that do not overlap, each with the letters of its key points, or its traits' names."""
    spans: list[tuple[Span, str]] = []
    for at, trait in enumerate(rubric.traits):
        name = trait.name * (len(rubric.traits) > 1)
        own = [(opinion.words_for(point), f"{name} {chr(97 + n)}".strip()) for n, point in enumerate(trait.key_points)]
        spans += [(words, label) for words, label in (*own, *zip(opinion.quotes[at:], [name], strict=False)) if words]
    joined: list[tuple[int, int, str]] = []
    for (start, end), label in sorted(spans):
        if joined and start < joined[-1][1]:
            start, earlier_end, earlier = joined.pop()
            end, label = max(end, earlier_end), ", ".join(filter(None, [earlier, label]))
        joined.append((start, end, label))
    return joined


def in_words(rubric: Rubric, opinion: Opinion, text: str) -> str:
    """For a cell of a batch."""
    has = f", for the key points {rubric.numbers(opinion.has)}" * bool(rubric.numbers(opinion.has))
    lines = [
        f"It suggests {rubric.describe(opinion.points(rubric))}{has}.",
        *opinions.quotations(rubric, opinion, text),
    ]
    return "\n".join(lines)


class Sway(NamedTuple):
    """Of so many `confirmed` suggestions, they `changed` some, where blind reads of like ones would have `expected`."""

    confirmed: int
    changed: int
    expected: float
    is_unread: bool


def by_scorer(db: Database, ledger: Ledger) -> dict[int, Sway]:
    """By person. Blind reads are set against the suggestion that they would have had."""
    confirmed: dict[int, list[Read]] = defaultdict(list)
    for read in ledger.reads:
        if read.suggested and read.points:
            confirmed[read.person_id].append(read)
    if not confirmed:
        return {}
    project = ledger.project
    random = {*ledger.holdout_ranks, *replies.spent(db, project.id)}.intersection(ledger.by_rank)
    firsts = {rank: read for rank in random if (read := ledger.by_rank[rank].first).points and not read.is_swayed}
    blind = [
        (each.points(project.rubric), firsts[rank].points)
        for rank, each in opinions.in_use(db, project, firsts).items()
    ]
    return {person: _sway(own[-LATEST:], blind) for person, own in confirmed.items()}


def _sway(confirmed: Sequence[Read], blind: Sequence[tuple[tuple[int, ...], tuple[int, ...]]]) -> Sway:
    """Suggestions of one score are compared with each other, as some are wrong far more often than others."""
    tables = np.zeros(
        (max(map(sum, [*(read.suggested for read in confirmed), *(each for each, _ in blind)])) + 1, 2, 2), int
    )
    for side, pairs in enumerate([[(read.suggested, read.points) for read in confirmed], blind]):
        for suggested, given in pairs:
            tables[sum(suggested), side, int(given != suggested)] += 1
    changed, sizes = int(tables[:, 0, 1].sum()), tables.sum(axis=2)
    expected = float(sizes[:, 0] @ (tables[:, 1, 1] / np.maximum(sizes[:, 1], 1)))
    is_low = len(confirmed) >= FEWEST and changed <= TOO_FEW * expected
    return Sway(len(confirmed), changed, expected, is_low and metrics.chance_of_so_few(tables) < BY_CHANCE)


def warnings(db: Database, sways: Mapping[int, Sway]) -> dict[int, str]:
    """By person."""
    return {
        person.id: f"{person.name} may be confirming suggestions unread: they changed {sway.changed:,} of their last "
        f"{sway.confirmed:,}, where blind reads would have changed about {sway.expected:,.0f}. Talk to them, or "
        "withdraw their reads."
        for person in people.everyone(db)
        if (sway := sways.get(person.id)) and sway.is_unread
    }


def summary(sways: Mapping[int, Sway]) -> str:
    """Empty if nothing was confirmed."""
    count, changed, expected = (sum(each[at] for each in sways.values()) for at in range(3))
    return (
        f"Of the latest {count:,} suggestions, scorers changed {changed:,}. Blind reads would have changed about "
        f"{expected:,.0f}."
    ) * bool(count)
