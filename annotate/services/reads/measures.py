"""Agreement on each trait and on the total: of the model with people, and of people with each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain import Case, Project, Read, Rubric, meaning, resolution
from annotate.domain.rubric import TOTAL
from annotate.engine.metrics import Estimate, confusion, qwk, qwk_interval, share_interval
from annotate.engine.planning.evidence import Evidence, Trait
from annotate.errors import AnnotateError
from annotate.files.scores import parse_point
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.scorebook import Scorebook
from annotate.store import Database, essays, versions
from annotate.store.versions import Measured, Predicted, Version


@dataclass(frozen=True)
class Measure:
    """A trait by its position, or with none, the total."""

    name: str
    trait: int | None

    def values(self, rubric: Rubric, scores: Sequence[Sequence[int]]) -> Floats:
        each = map(rubric.total_of, scores) if self.trait is None else (points[self.trait] for points in scores)
        return np.array(list(each), float)

    def unrounded(self, rubric: Rubric, raw: Floats | Ints) -> Floats:
        """The same from raw scores, which have a column for each trait."""
        if self.trait is not None or rubric.total == "lowest":
            return (raw.min(axis=1) if self.trait is None else raw[:, self.trait]).astype(float)
        weights = np.array([trait.weight for trait in rubric.traits], float)
        numbers = [
            as_numbers(own, np.array(t.scale.numbers, float)) for own, t in zip(raw.T, rubric.traits, strict=True)
        ]
        return weights @ np.array(numbers) / (weights.sum() if rubric.total == "mean" else 1)


@dataclass(frozen=True)
class Humans:
    """First reads against later ones. A total has no steps, so no exact or adjacent agreement."""

    pairs: int
    qwk: Estimate | None
    exact: Estimate | None
    adjacent: Estimate | None


@dataclass(frozen=True)
class CurvePoint:
    round: int
    model: str
    training_scores: int
    qwk: Estimate | None
    length_qwk: float | None


@dataclass(frozen=True)
class Quality:
    """Of one trait, or of the total, which has no `labels` and no `confusion`."""

    name: str
    labels: Sequence[str]
    curve: list[CurvePoint]
    confusion: Ints | None
    human_qwk: float | None
    holdout_human_qwk: float | None

    @property
    def qwk(self) -> Estimate | None:
        return self.curve[-1].qwk if self.curve else None


def as_numbers(points: Floats, numbers: Floats) -> Floats:
    """Places on a scale, which may lie between its points or past its ends, as its own numbers."""
    beyond = points - points.clip(0, len(numbers) - 1)
    return np.interp(points, range(len(numbers)), numbers) + beyond * np.diff(numbers).mean()


def of(project: Project) -> list[Measure]:
    traits = [Measure(trait.name, place) for place, trait in enumerate(project.rubric.traits)]
    return [*traits, Measure(TOTAL, None)] if project.rubric.has_total else traits


def between_humans(ledger: Ledger, measure: Measure, pairs: Sequence[tuple[Read, Read]]) -> Humans:
    first, later = _sides(ledger, measure, pairs)
    gaps = np.abs(first - later)
    exact, adjacent = (None if measure.trait is None else share_interval(gaps <= steps) for steps in (0, 1))
    return Humans(len(pairs), qwk_interval(first, later), exact, adjacent)


def scorers_loss(ledger: Ledger, places: Sequence[int]) -> Estimate | None:
    """One less the QWK of two readings, on the worst of these measures. None unless second reads show some loss."""
    every = (qwk_interval(*_sides(ledger, of(ledger.project)[place], ledger.pairs)) for place in places)
    worst = min(filter(None, every), key=lambda each: each.value, default=None)
    if worst is None or worst.value == 1:
        return None
    ends = np.array([worst.value, worst.high, worst.low]).clip(min=0)
    if ledger.project.policy.resolution in resolution.ADDING:  # Spearman and Brown's, for two reads together.
        ends = 2 * ends / (1 + ends)
    return Estimate(*(1 - ends).tolist())


def of_version(db: Database, ledger: Ledger, version: Version, cases: Sequence[Case]) -> list[Measured]:
    """A model's QWK on these essays, and that of length alone: for each trait, and then any total."""
    rubric, guesses = ledger.project.reported, _guesses(db, version, cases)
    if len(guesses) < len(cases):  # Only the newest model has predicted an audit's essays.
        return [Measured(None, None)] * len(of(ledger.project))
    by_people = [case.by_rule.points for case in cases]
    by_machine = [[trait.unseen_point for trait in essay] for essay in guesses]
    by_length = [[trait.length_point or 0 for trait in essay] for essay in guesses]
    figures = []
    for measure in of(ledger.project):
        human = measure.values(rubric, by_people)
        estimate = qwk_interval(human, measure.values(rubric, by_machine))
        figures.append(Measured(estimate, qwk(human, measure.values(rubric, by_length)) if estimate else None))
    return figures


def qualities(db: Database, ledger: Ledger, figures: Mapping[Version, Sequence[Measured]]) -> list[Quality]:
    """For each trait, and then any total. `figures` has the models of the curve, which ends at the one in use."""
    rubric, cases, holdout = ledger.project.reported, ledger.measured, set(ledger.drawn)
    guesses = _guesses(db, list(figures)[-1], cases) if figures else []
    in_holdout = [pair for pair in ledger.pairs if pair[0].rank in holdout]
    by_measure = []
    for place, measure in enumerate(of(ledger.project)):
        labels = () if measure.trait is None else rubric.traits[measure.trait].scale.labels
        curve = [
            CurvePoint(version.round, version.recipe, version.training_size, row[place].qwk, row[place].length_qwk)
            for version, row in figures.items()
        ]
        matrix = None
        if labels and cases and len(guesses) == len(cases):
            human = np.array([case.by_rule.points[place] for case in cases])
            matrix = confusion(human, np.array([essay[place].unseen_point for essay in guesses]), len(labels))
        people = (qwk(*_sides(ledger, measure, pairs)) for pairs in (ledger.pairs, in_holdout))
        by_measure.append(Quality(measure.name, labels, curve, matrix, *people))
    return by_measure


def _guesses(db: Database, version: Version, cases: Sequence[Case]) -> list[list[Predicted]]:
    ranks = [case.first.rank for case in cases]
    stored = versions.predictions(db, version.id, ranks)
    return [stored[rank] for rank in ranks if rank in stored]


def _sides(ledger: Ledger, measure: Measure, pairs: Sequence[tuple[Read, Read]]) -> list[Floats]:
    return [measure.values(ledger.project.rubric, [pair[side].points for pair in pairs]) for side in (0, 1)]


def one_for_each_round(every: list[Version]) -> list[Version]:
    """A correction retrains with no new round, and a slow model arrives late. The curve ends at the model in use."""
    last = {each.round: each for each in every}
    return [last[number] for number in sorted(last) if number <= every[-1].round]


@dataclass(frozen=True)
class Overall:
    """A trait's, or the totals that occur. Labels that are not numbers are worth 1, 2, 3 and so on."""

    rubric: Rubric
    measure: Measure
    values: Floats
    labels: Sequence[str]

    def places(self, scores: Sequence[Sequence[int]]) -> np.ndarray:
        found = self.measure.values(self.rubric, scores)
        return found.astype(int) if self.is_in_points else np.searchsorted(self.values, found)

    @property
    def is_in_points(self) -> bool:
        return self.measure.trait is not None or self.rubric.total == "lowest"

    @property
    def lowest_total(self) -> float:
        return float(self.measure.values(self.rubric, [[0] * len(self.rubric.traits)])[0])

    def mark(self, pass_mark: str | None) -> float | None:
        if pass_mark is None:
            return None
        scale, number = self.rubric.traits[self.measure.trait or 0].scale, meaning(pass_mark)
        if self.is_in_points and scale.numbers is None:
            return float(self.values[parse_point(pass_mark, scale, "The pass mark") or 0])
        if not isinstance(number, Decimal):
            raise AnnotateError("The pass mark must be a number: the lowest score that passes.")
        if self.is_in_points and not self.values[0] <= number <= self.values[-1]:
            raise AnnotateError(f"The pass mark {pass_mark} is outside the scale {scale}.")
        if not self.is_in_points and not self.lowest_total <= number <= self.values[-1]:
            raise AnnotateError(
                f"The pass mark {pass_mark} is outside the totals, {self.lowest_total:g} to {self.values[-1]:g}."
            )
        return float(number)


def given_outside_reads(db: Database, ledger: Ledger) -> dict[int, tuple[int, ...]]:
    """By essay, the scores that the estimate cannot know of: regrades, and those of essays that nobody can read."""
    unreadable = (ledger.closed - ledger.begun - ledger.skipped) | ledger.erased | ledger.settled.keys()
    entries = sorted({*essays.by_id(db, list(ledger.rulings)), *essays.with_ranks(db, ledger.project.id, unreadable)})
    book = Scorebook.of_scores(db, ledger, entries)
    return {entry.id: book.score(entry).points for entry in entries}


def on_one_scale(
    ledger: Ledger, known: Evidence, measure: Measure, others: Sequence[Sequence[int]]
) -> tuple[Overall, Evidence]:
    """The evidence with one trait, which for a total has a point for each total that occurs."""
    rubric = ledger.project.reported
    own = rubric.traits[measure.trait or 0].scale
    scale = Overall(rubric, measure, np.array(own.numbers or range(1, len(own) + 1), float), own.labels)
    if measure.trait is not None:
        return scale, replace(known, traits=[known.traits[measure.trait]])
    raw, machine, human = (
        np.column_stack([getattr(t, side) for t in known.traits]) for side in ("raw", "machine", "human")
    )
    kinds, kind_of = np.unique(np.vstack([machine, human]), axis=0, return_inverse=True)
    expected = measure.unrounded(rubric, raw)
    if not scale.is_in_points:
        totals = np.unique(
            measure.values(rubric, [*kinds.tolist(), *others, [len(t.scale) - 1 for t in rubric.traits]])
        )
        scale = Overall(rubric, measure, totals, [f"{total:g}" for total in totals])
        expected = np.interp(expected, totals, np.arange(len(totals)))
    by_machine, by_people = scale.places(kinds.tolist())[kind_of].reshape(2, -1)
    pairs = np.stack([np.reshape(trait.second_reads.every, (-1, 2)) for trait in known.traits], axis=2).astype(int)
    places = scale.places(pairs.reshape(-1, len(rubric.traits)).tolist()).clip(max=len(scale.values) - 1).tolist()
    seconds = replace(
        known.traits[0].second_reads, ranks=(), gaps=(), every=list(zip(places[::2], places[1::2], strict=True))
    )
    return scale, replace(known, traits=[Trait(len(scale.values), expected, by_machine, by_people, seconds)])
