"""Where a planned project stands against its goal, and the reads that it still needs."""

from dataclasses import dataclass

from annotate.domain import Project
from annotate.engine import grouping
from annotate.engine.planning import forecast
from annotate.engine.planning.forecast import Point, Range
from annotate.engine.planning.plan import Figures, Plan
from annotate.engine.planning.standard import SHORT_WORDS, People
from annotate.services.reads import evidence, ladders, pending
from annotate.services.reads.differences import Differences
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.scorebook import owed_a_read
from annotate.store import Database


@dataclass(frozen=True)
class Forecast:
    """`figures` are the weakest trait's, at the end of the last round. `needs` counts further reads, second ones too.

    A project that `is_ready` needs no further round. That can be because all was read, though the goal is not met.
    `curve` and `budget_buys` count reads in all. `is_rough` while nothing is known of these essays yet.
    An item `waits_for_total` once it has met its own goal, until its test has met the goal on the total.
    `people` says how two scorers agree, which sets the standard's bar.
    """

    is_ready: bool
    is_met: bool
    figures: Figures | None
    needs: Range
    curve: list[Point]
    budget_buys: Point | None
    should_read_all: bool
    is_rough: bool
    waits_for_total: bool
    saves_little: bool
    are_short_answers: bool
    people: People
    groups_are_quicker: bool
    weak_traits: list[str]


def of(db: Database, ledger: Ledger, differences: Differences | None) -> Forecast:
    project, verdict = ledger.project, ledger.verdict
    words = evidence.usual_words(db, project)
    are_short = words < SHORT_WORDS
    per_text, unread = 1 + project.policy.second_share, ledger.rank_count - len(ledger.closed)
    made = verdict.plan if verdict and verdict.goal == project.aim else None
    since = len(ledger.begun) - verdict.read if verdict else 0
    if made:
        needs = [each - since for each in made.needs]
    else:
        needs = [
            each - len(ledger.begun) for each in forecast.before_reading(ledger.rank_count, project.aim, are_short)
        ]
    if project.is_settled:
        needs = [len((owed_a_read(db, ledger) | pending.to_read(db, ledger)) - ledger.closed)] * len(needs)
    figures = verdict.plan.weakest if verdict else None
    is_overturned = differences is not None and differences.is_overturned
    is_short = project.all_by_hand and not ledger.is_all_read and not project.is_settled
    is_ready = (ledger.is_all_read or (ledger.is_ready and not is_short)) and not is_overturned
    waits = (
        is_ready
        and not ledger.is_all_read
        and project.item is not None
        and project.follows_total
        and not (project.item.is_ready or project.is_settled)
    )
    is_ready &= not waits
    is_met = (ledger.is_all_read and project.goal_of != "machine") or bool(verdict and verdict.meets(project.aim))
    least = 0 if is_ready or waits else 1
    needs = [unread if project.all_by_hand else min(max(each, least), unread) for each in needs]

    def in_all(point: Point) -> Point:
        return point._replace(reads=ledger.reads_made + round((point.reads - since) * per_text))

    bought = made.buys(int(ledger.reads_left / per_text) + since) if made and project.budget else None
    return Forecast(
        is_ready,
        is_ready and is_met,
        figures,
        Range(*(round(each * per_text) for each in needs)),
        [in_all(point) for point in made.curve] if made else [],
        bought and in_all(bought),
        made.step == "read-all" if made else forecast.is_small(ledger.rank_count, project.aim),
        made is None or not made.traits,
        waits,
        bool(made and made.traits) and not is_ready and saves_little(len(ledger.begun), needs[1], ledger.rank_count),
        are_short,
        differences.share.people if differences else People.assumed(are_short),
        not is_ready and groups_are_quicker(project, words, unread, needs[1]),
        _weak_traits(project, made) if made and not is_ready and not project.all_by_hand else [],
    )


def _weak_traits(project: Project, made: Plan) -> list[str]:
    places = ladders.places_judged(project, project.aim)
    return [project.rubric.traits[places[at]].name for at in made.weak]


def groups_are_quicker(project: Project, words: float, unread: int, likely: int | None) -> bool:
    """Than the single reads that are `likely` to be needed. With no plan yet, those are as many as is usual."""
    if words >= SHORT_WORDS or not project.is_learning or project.policy.reads_twice or project.suggests:
        return False
    if likely is None:
        likely = forecast.before_reading(max(unread, 1), project.aim, True)[1]
    return grouping.is_quicker(words, unread, unread if project.all_by_hand else likely)


def saves_little(read: int, likely: int, texts: int) -> bool:
    """People are likely to read half of the texts, and enough of that is still to come for advice to matter."""
    return read + likely >= texts / 2 and likely >= texts / 5
