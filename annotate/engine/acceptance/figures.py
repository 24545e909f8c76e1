"""The figures by which machine scores are judged, each with an interval and a verdict.

The criteria are those of Williamson, Xi & Breyer (2012). The fall in exact agreement is Smarter Balanced's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil, inf
from unicodedata import normalize

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine import metrics
from annotate.engine.metrics import MIN_ESSAYS, Estimate, jackknife, qwk_interval, share_interval

USUAL_QWK = 0.70
MAX_GROUPS = 50
# On fewer essays an interval can be too narrow, so it decides nothing.
MIN_FOR_VERDICT = 30
MAX_NEEDED = 100_000


@dataclass(frozen=True)
class Sample:
    """Scores of the same essays, all on one scale. `reads` has a column for each independent read, or NaN.

    `human` is the reference. `raw` is the machine's score as given, on or off the scale. A total has no `step`.
    Where what was given is rounded already, `estimates` has what it was made from.
    """

    human: Floats
    machine: Floats
    raw: Floats
    reads: Floats
    step: float | None = 1.0
    estimates: Floats | None = None

    def __len__(self) -> int:
        return len(self.human)

    def __getitem__(self, rows: Ints | np.ndarray) -> "Sample":
        estimates = None if self.estimates is None else self.estimates[rows]
        return Sample(self.human[rows], self.machine[rows], self.raw[rows], self.reads[rows], self.step, estimates)

    @property
    def unrounded(self) -> Floats:
        return self.raw if self.estimates is None else self.estimates

    @property
    def read_twice(self) -> "Sample":
        """Those essays, with the first read as the reference, so that the machine is compared as a person is."""
        padded = np.column_stack([self.reads, np.full(len(self), np.nan)])
        twice = replace(self, reads=padded)[~np.isnan(padded[:, :2]).any(axis=1)]
        return replace(twice, human=twice.reads[:, 0])

    def trusted(self, estimate: Estimate | None) -> Estimate | None:
        """For a figure that is set against the spread of scores, and so rests on the essays off the commonest one.

        With a handful of those, the jackknife sees no doubt where there is most, so the interval has no ends.
        """
        if estimate is None:
            return None
        scores, counts = np.unique(self.human, return_counts=True)
        usual = scores[counts.argmax()]
        is_enough = ((self.human != usual) | (self.machine != usual)).sum() >= MIN_ESSAYS
        return estimate if is_enough else Estimate(estimate.value, -inf, inf)

    def within(self, steps: int, other: Floats) -> np.ndarray:
        return np.abs(self.human - other) < (steps + 0.5) * (self.step or 0)


@dataclass(frozen=True)
class Figure:
    """It meets its criterion between `least` and `most`."""

    key: str
    name: str
    estimate: Estimate | None
    essays: int
    least: float = -inf
    most: float = inf
    form: str = "{:.3f}"

    @property
    def criterion(self) -> str:
        form = self.form.replace("3f", "2f").replace("+", "").replace("1%", "0%")
        if self.most < inf:
            return f"{'within ±' if self.least > -inf else 'at most '}{form.format(self.most)}"
        return f"at least {form.format(self.least)}" if self.least > -inf else ""

    @property
    def verdict(self) -> str | None:
        if not self.criterion:
            return None
        if self.estimate is None:
            return "not estimable"
        if self.essays >= MIN_FOR_VERDICT:
            if self.least <= self.estimate.low and self.estimate.high <= self.most:
                return "meets"
            if self.estimate.high < self.least or self.estimate.low > self.most:
                return "fails"
        return "undecided"

    @property
    def needed(self) -> int | None:
        """The essays in all that would decide it, if the figure stayed where it is. None if no number would."""
        if self.estimate is None or self.verdict != "undecided":
            return None
        if not self.estimate.has_ends:
            return max(MIN_FOR_VERDICT, 2 * self.essays)
        value, low, high = self.estimate.value, self.estimate.low, self.estimate.high
        bars = [self.least] if value < self.least else [self.most] if value > self.most else [self.least, self.most]
        shrink = max((value - low if bar < value else high - value) / max(abs(value - bar), 1e-9) for bar in bars)
        essays = max(self.essays * shrink**2, self.essays + 1, MIN_FOR_VERDICT)
        return ceil(essays / 10) * 10 if essays <= MAX_NEEDED else None


def overall(sample: Sample) -> list[Figure]:
    n, twice = len(sample), sample.read_twice
    second = twice.reads[:, 1]
    is_stepped = sample.step is not None
    # Where two reads are added, the machine can land between two single scores, so it would lose unfairly.
    like_a_read = is_stepped and np.array_equal(sample.human, sample.reads[:, 0])
    exact, adjacent = (share_interval(sample.within(steps, sample.machine)) for steps in (0, 1))
    qwk = sample.trusted(qwk_interval(sample.human, sample.machine))
    qwk_fall = twice.trusted(_interval(twice, _qwk_fall))
    r = sample.trusted(_interval(sample, lambda s: metrics.pearson(s.human, s.machine), bounded=True))
    unrounded_r = _interval(sample, lambda s: metrics.pearson(s.human, s.unrounded), bounded=True)
    pooled_smd = sample.trusted(_interval(sample, lambda s: metrics.pooled_smd(s.human, s.machine)))
    smd = _interval(sample, lambda s: metrics.smd(s.human, s.machine))
    figures = [
        Figure("qwk", "QWK", qwk, n, USUAL_QWK),
        Figure("r", "Pearson r", r, n, USUAL_QWK),
        Figure("qwk_unrounded", "QWK before rounding", qwk_interval(sample.human, sample.unrounded), n),
        Figure("r_unrounded", "Pearson r before rounding", unrounded_r, n),
        Figure("exact", "Exact agreement", exact, n, form="{:.1%}"),
        Figure("adjacent", "Exact or adjacent agreement", adjacent, n, form="{:.1%}"),
        Figure("smd_pooled", "Standardised mean difference, pooled SD", pooled_smd, n, -0.15, 0.15, "{:+.3f}"),
        Figure("smd", "Standardised mean difference, human SD", smd, n, form="{:+.3f}"),
        Figure("prmse", "PRMSE", _interval(sample, lambda s: metrics.prmse(s.reads, s.raw)), n),
        Figure("human_qwk", "Human-human QWK", qwk_interval(twice.human, second), len(twice)),
        Figure("qwk_fall", "Fall from human-human QWK", qwk_fall, len(twice), most=0.1),
        Figure(
            "exact_fall", "Fall in exact agreement", _interval(twice, _exact_fall), len(twice), -inf, 0.05, "{:.1%}"
        ),
    ]
    left_out = ("exact", "adjacent") * (not is_stepped) + ("exact_fall",) * (not like_a_read)
    return [figure for figure in figures if figure.key not in left_out]


def by_group(sample: Sample, groups: Sequence[str]) -> list[Figure]:
    """Each group's mean of z(machine) - z(human). Names that differ only in case or spacing are one group."""
    spellings: dict[str, str] = {}
    tidy = (" ".join(normalize("NFC", group).split()) or "(empty)" for group in groups)
    names = np.array([spellings.setdefault(name.casefold(), name) for name in tidy], object)
    figures = []
    for name in sorted(spellings.values()):
        inside = names == name

        def difference(rows: Ints, inside: np.ndarray = inside) -> float | None:
            return metrics.group_difference(sample.human[rows], sample.machine[rows], inside[rows])

        estimate = sample.trusted(jackknife(difference, len(sample), essays=int(inside.sum())))
        figures.append(Figure(name, name, estimate, int(inside.sum()), -0.1, 0.1, "{:+.3f}"))
    return figures


def _interval(sample: Sample, measure: Callable[[Sample], float | None], bounded: bool = False) -> Estimate | None:
    return jackknife(lambda rows: measure(sample[rows]), len(sample), bounded)


def _qwk_fall(twice: Sample) -> float | None:
    people, machine = (metrics.qwk(twice.human, other) for other in (twice.reads[:, 1], twice.machine))
    return None if people is None or machine is None else people - machine


def _exact_fall(twice: Sample) -> float:
    return float(twice.within(0, twice.reads[:, 1]).mean() - twice.within(0, twice.machine).mean())
