"""How well each outside signal agrees with the reads, and what it adds to the model. Both are on the random reads."""

from dataclasses import astuple, replace
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain import Scale
from annotate.engine import learner
from annotate.engine.metrics import MIN_ESSAYS, Estimate, jackknife, qwk
from annotate.files import Cell, Sheet
from annotate.files.numbers import numbers_of
from annotate.parallel import Progress
from annotate.services import lanes
from annotate.services.reads import Ledger
from annotate.services.training import predictions
from annotate.services.training.fallback_model import Method
from annotate.store import Database, Store, essays, jobs, projects, signals
from annotate.store.signals import Listed

COLUMNS = [
    *("signal", "trait", "essays", "gaps", "reads", "correlation", "own_qwk", "mean_difference"),
    *("qwk_without", "qwk_with", "gain", "gain_low", "gain_high", "warning"),
]


class Agreement(NamedTuple):
    """Of the signal as it came, with each essay's first read. Only one on the rubric's scale has a QWK."""

    reads: int = 0
    correlation: float | None = None
    qwk: float | None = None
    mean_difference: float | None = None


class Gain(NamedTuple):
    """The machine's QWK without the signal and with it, and the difference."""

    without: float
    with_it: float
    difference: Estimate


class SignalValue(NamedTuple):
    signal: Listed
    trait: str
    gaps: int
    agreement: Agreement
    gain: Gain | None


class Overview(NamedTuple):
    """A row for each signal and each trait that it serves. Until it `is_weighed`, none has a gain."""

    rows: list[SignalValue]
    is_weighed: bool

    @property
    def sheet(self) -> Sheet:
        rows: list[list[Cell]] = []
        for signal, trait, gaps, (reads, *agreement), gain in self.rows:
            gained = (gain.without, gain.with_it, *astuple(gain.difference)) if gain else [None] * 5
            figures = [None if each is None else round(each, 3) for each in (*agreement, *gained)]
            rows.append([signal.name, trait, signal.essays, gaps, reads, *figures, signal.caution])
        return Sheet(COLUMNS, rows)


def overview(db: Database, ledger: Ledger) -> Overview:
    project, cases = ledger.project, ledger.measured
    method, every = _method(db, ledger), signals.listed(db, project.id)
    weighed = signals.worth(db, project.id, _basis(ledger, method)) if _can_be_weighed(ledger, method) else []
    gains = {
        (own, trait): Gain(without, with_it, Estimate(*rest)) for own, trait, without, with_it, *rest in weighed or ()
    }
    numbers = signals.by_rank(db, project.id, [case.first.rank for case in cases])
    count, rows = essays.count_from(db, project.id, 0), []
    for signal in every:
        for place, trait in enumerate(project.rubric.traits):
            if signal.trait in (None, place):
                read = [case.first.points[place] if case.first.points else -1 for case in cases]
                agreement = _agreement(numbers[signal.name], np.array(read, int), trait.scale)
                rows.append(
                    SignalValue(
                        signal, trait.name, max(count - signal.essays, 0), agreement, gains.get((signal.id, place))
                    )
                )
    return Overview(rows, weighed is not None)


def _agreement(values: Floats, points: Ints, scale: Scale) -> Agreement:
    both = np.isfinite(values) & (points >= 0)
    values, points, steps = values[both], points[both], np.array(numbers_of(scale))
    if len(values) < MIN_ESSAYS or not np.ptp(values) or not np.ptp(points):
        return Agreement(len(values))
    found = Agreement(len(values), float(np.corrcoef(values, points)[0, 1]))
    is_within = steps[0] <= values.min() and values.max() <= steps[-1]
    if not is_within or not (np.isin(values, steps).all() or np.ptp(values) > np.ptp(steps) / 2):
        return found
    nearest = np.abs(values[:, None] - steps).argmin(axis=1)
    return found._replace(qwk=qwk(points, nearest), mean_difference=float(np.mean(values - steps[points])))


def request(store: Store, project_id: int) -> None:
    failure = "The signals could not be weighed ({}). `annotate signals` tries again."
    lanes.request_for_a_page(store, project_id, lanes.WEIGH_SIGNALS, failure)


def weigh(store: Store, project_id: int, _: Progress = lambda _: None) -> None:
    """Fit the model with all its signals, and then without each."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        method = _method(db, ledger)
    if not _can_be_weighed(ledger, method):
        return
    human, with_all = np.array([case.by_rule.points for case in ledger.measured]).T, _unseen(store, ledger, method)
    found = []
    for signal in method.outside:
        others = tuple(other for other in method.outside if other != signal)
        without = _unseen(store, ledger, replace(method, outside=others))
        for trait in range(len(human)):
            if signal.trait in (None, trait) and (gain := _gain(human[trait], without[trait], with_all[trait])):
                found.append([signal.id, trait, gain.without, gain.with_it, *astuple(gain.difference)])
    with store.writing() as db:
        jobs.forget(db, project_id, lanes.WEIGH_SIGNALS)
        signals.put_worth(db, project_id, _basis(ledger, method), found)


def _unseen(store: Store, ledger: Ledger, method: Method) -> list[Ints]:
    """For each trait, the machine scores of the random reads, each made without that read."""
    project, ranks = ledger.project, [case.first.rank for case in ledger.measured]
    outside_pool = [rank for rank in ranks if rank - project.barred not in ledger.scores[0]]
    texts, found = predictions.with_numbers(store, project.id, outside_pool), []
    for pupil, scores in zip(predictions.learners(store, project, method.signals(store)), ledger.scores, strict=True):
        model, left_out = pupil.fit_with_left_out(learner.DEFAULT_MODEL, scores)
        points = dict(zip((row + project.barred for row in sorted(scores)), left_out.points, strict=True))
        points.update(zip(outside_pool, model.predict(texts).points, strict=True) if outside_pool else ())
        found.append(np.array([points[rank] for rank in ranks]))
    return found


def _gain(human: Ints, without: Ints, with_it: Ints) -> Gain | None:
    def difference(rows: Ints) -> float | None:
        before, after = qwk(human[rows], without[rows]), qwk(human[rows], with_it[rows])
        return None if before is None or after is None else after - before

    estimate = jackknife(difference, len(human))
    if estimate is None or not np.isfinite(estimate.low):
        return None
    before = qwk(human, without) or 0.0
    return Gain(before, before + estimate.value, estimate)


def _method(db: Database, ledger: Ledger) -> Method:
    return replace(Method.latest(db, ledger.project.id), outside=signals.attached(db, ledger.project.id))


def _can_be_weighed(ledger: Ledger, method: Method) -> bool:
    return bool(method.outside) and len(ledger.training) > 1 and len(ledger.measured) >= MIN_ESSAYS


def _basis(ledger: Ledger, method: Method) -> str:
    return method.basis(ledger, [(case.first.rank, case.by_rule.points) for case in ledger.measured])


def lines(found: Overview) -> list[str]:
    cautions = dict.fromkeys(f"Warning: {row.signal.caution}" for row in found.rows if row.signal.caution)
    return [*(f"{title(found, row)}: {' '.join(describe(row))}" for row in found.rows), *cautions]


def title(found: Overview, row: SignalValue) -> str:
    is_for_several = sum(each.signal == row.signal for each in found.rows) > 1
    return f"{row.signal.name}, for {row.trait}" if is_for_several else row.signal.name


def describe(row: SignalValue, is_weighed: bool = True) -> list[str]:
    origin = f"The language model {row.signal.llm} gave its numbers. " if row.signal.llm else ""
    counts = f"{origin}Essays with a number: {row.signal.essays:,}; without one: {row.gaps:,}."
    return [
        counts,
        _agreement_in_words(row.agreement),
        _gain_in_words(row) if is_weighed else "What it adds is being worked out.",
    ]


def _agreement_in_words(own: Agreement) -> str:
    if own.correlation is None:
        return (
            f"Its agreement with people shows once {MIN_ESSAYS} random reads have a number, and they are not all alike."
        )
    said = f"On {own.reads:,} random reads, it goes with people's scores at a correlation of {own.correlation:.2f}."
    if own.qwk is None or own.mean_difference is None:
        return f"{said} It is on another scale than yours, which the model allows for."
    side = "higher" if own.mean_difference > 0 else "lower"
    gap = f"{abs(own.mean_difference):.2f} {side}"
    return f"{said} Taken as it is, its QWK is {own.qwk:.2f}, and it scores {gap} on average."


def _gain_in_words(row: SignalValue) -> str:
    if row.gain is None:
        return "What it adds to the model shows after more reads."
    without, with_it, gain = row.gain
    verdict = (
        "It helps." if gain.low > 0 else "It does harm, so remove it." if gain.high < 0 else "That could be chance."
    )
    return (
        f"The machine's QWK is {with_it:.2f} with it and {without:.2f} without, a difference of {gain.value:+z.2f} "
        f"(95% interval {gain.low:+z.2f} to {gain.high:+z.2f}). {verdict}"
    )
