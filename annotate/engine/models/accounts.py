"""Several accounts of how the scores came about, each a Gaussian process, weighed by how well they explain them.

Up to 1,000 scores, the three outside numbers that follow the scores best are also tried as right as they stand, and
as right up to a straight line, with the text adding little. As far as a number is trusted, the machine's mean may be
up to .15 standard deviations from people's.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import special

from annotate.arrays import Floats, Ints
from annotate.engine.features.gram import centred
from annotate.engine.models.kernel import PRIOR, Kernel, Linear, Part, Posterior, invert

# Each account's cost is cubic in the scores, and each candidate brings a dozen accounts.
MOST_SCORES, MOST_CANDIDATES = 1000, 3
# The chance of the usual account before any read.
USUAL = 0.1
# How far the scores' level and slope may be from what the number says, and the chance of that. Both are variances, as
# shares of what the number leaves unexplained.
AS_IT_STANDS = (((0.05**2, 0.05**2), 0.6), ((0.4**2, 0.2**2), 0.2))
UP_TO_A_LINE = ((10.0, 4.0), 0.1)
# How much the text adds: the factor on its usual prior, the noise that is then left, and the chance of that.
TEXT = ((0.03, 1.0, 0.4), (0.3, 0.85, 0.4), (1.2, 0.6, 0.2))
# A number that deserves trust leaves no more unexplained than whole points must, and this share of the scores'
# variance. A weaker one fits these accounts badly, and is left to the usual one.
ROUNDING, MOST_UNEXPLAINED = 0.1, 0.125
# A number is surest at the ends of the scale. Allowing for that favours these accounts even where it is weak, so it
# is done only if the scores follow it so closely.
UNEVEN_CORRELATION = 0.7
# The kernel's part for the number alone, with no imitation.
NUMBER = "number"
# From so many scores on, the usual search for the kernel's weights has enough to go on.
ENOUGH_SCORES = 400
# Three things may have changed, each little or much: its size, and the chance of that before any read. The sizes are
# variances, as shares of what the earlier model leaves unexplained.
SEVERITY = ((0.07**2, 0.2), (0.7**2, 0.8))
SPREAD = ((0.05**2, 0.8), (0.4**2, 0.2))
# Of what is valued in an essay: the factor on the usual prior of its measures, and on that of its words.
TASTE = (((0.02, 0.5), 0.9), ((1.0, 1.5), 0.1))
MEASURES = ("overall", "length", "style")
NOISE = 0.85


@dataclass(frozen=True)
class Account:
    """`evidence` is the logarithm of its chance before any read times that of the scores, but for a constant.

    `precisions` are those of its left-out predictions.
    """

    posterior: Posterior
    evidence: float
    precisions: Floats


@dataclass(frozen=True)
class Blocks:
    """Each part's likenesses among the scored essays, as what is `typical` of them and what varies `around_it`.

    All essays share some wording. Unless that is taken out, it passes for a change in the level of the scores.
    """

    typical: dict[str, Floats]
    around_it: dict[str, Floats]

    @classmethod
    def of(cls, parts: Mapping[str, Part], rows: Ints) -> "Blocks":
        blocks = {name: part.block(rows, rows).astype(float) for name, part in parts.items()}
        return cls(
            {name: block.mean(axis=0) for name, block in blocks.items()},
            {name: centred(block) for name, block in blocks.items()},
        )

    def account(
        self, weights: Mapping[str, float], level: float, noise: Floats, scores: Floats, chance: float
    ) -> Account:
        """`level` is the variance of a constant term, and `chance` that of this account before any read."""
        covariance = sum(weights[name] * block for name, block in self.around_it.items())
        inverse, log_determinant = invert(covariance + level + np.diag(noise))
        dual, precisions = inverse @ scores, np.diag(inverse).copy()
        duals = {name: weight * (dual - dual.mean()) for name, weight in weights.items()}
        offset = level * dual.sum() - sum(self.typical[name] @ own for name, own in duals.items())
        evidence = np.log(chance) - (scores @ dual + log_determinant) / 2
        return Account(Posterior(duals, float(offset), scores - dual / precisions), evidence, precisions)


def unexplained(points: Ints, expected: Floats) -> float:
    """The variance around a straight line, drawn toward a quarter of a point squared while there are few scores."""
    line = np.vander(expected, 2)
    left = points - line @ np.linalg.lstsq(line, points)[0]
    return float((left @ left + 3 * 0.25) / (len(points) + 1))


def blend(accounts: Sequence[Account], scores: Ints | Floats) -> Posterior:
    """A score that is left out has no say in the accounts' weights either."""
    posteriors = [account.posterior for account in accounts]
    evidence = np.array([account.evidence for account in accounts])
    precisions = np.array([account.precisions for account in accounts])
    chances, left_out = special.softmax(evidence), np.array([each.left_out for each in posteriors])
    own = (np.log(precisions) - precisions * (scores - left_out) ** 2) / 2
    without_own = special.softmax(evidence[:, None] - own, axis=0)
    duals = {name: chances @ np.array([each.duals[name] for each in posteriors]) for name in posteriors[0].duals}
    offset = chances @ [each.offset for each in posteriors]
    return Posterior(duals, float(offset), (without_own * left_out).sum(axis=0))


# The Gaussian process of a project whose outside numbers may be better than anything that its reads can teach.
# A few reads would spoil such a number, by fitting its slope and the text's wording to chance. So beside the usual
# account, in which it is one feature among others, there are accounts in which it is right as it stands, or right up to
# a line, and the text adds little. Each is weighed by how well it explains the reads.


@dataclass(frozen=True)
class Candidate:
    """A signal that may be trusted, by the `name` of its `part`, whose first column is the number itself.

    Each of its `lines` is a slope and a height that would turn that column into points, were the number right as it
    stands. `gaps` marks the essays of the pool that have only a guess at their number.
    """

    name: str
    part: Linear
    lines: Sequence[tuple[float, float]]
    gaps: np.ndarray


def trusting_posterior(
    prior: Kernel, candidates: Sequence[Candidate], rows: Ints, points: Ints
) -> tuple[Posterior, float]:
    """The blend of all accounts, and the chance that one which trusts a number is right."""
    accounts = [_usual(prior, rows, points)]
    for candidate in candidates:
        accounts += _trusting(prior, candidate, candidates, rows, points)
    chances = special.softmax([account.evidence for account in accounts])
    return blend(accounts, points), float(1 - chances[0])


def _usual(prior: Kernel, rows: Ints, points: Ints) -> Account:
    around_mean, spread = points - points.mean(), points.std() or 1.0
    kernel = prior.fitted(rows, around_mean / spread)
    inverse, log_determinant = invert(spread**2 * kernel.observed(rows))
    evidence = np.log(USUAL) - (around_mean @ inverse @ around_mean + log_determinant) / 2
    return Account(Posterior.given(kernel, rows, points), evidence, np.diag(inverse))


def _trusting(
    prior: Kernel, candidate: Candidate, rivals: Sequence[Candidate], rows: Ints, points: Ints
) -> Iterator[Account]:
    """The `rivals` are all the candidates. The others count in full, since two good numbers are better than one."""
    alone = Linear(candidate.part.values[:, :1])
    number, blocks = alone.values[rows, 0], Blocks.of(prior.parts | {NUMBER: alone}, rows)
    size = min(unexplained(points, number), ROUNDING + MOST_UNEXPLAINED * points.var())
    noise = size * _unsureness(number, candidate.gaps[rows], points)
    others = {each.name: size * prior.weights[each.name] for each in rivals if each is not candidate}
    starts = [(line, room, chance / len(candidate.lines)) for line in candidate.lines for room, chance in AS_IT_STANDS]
    starts.append(((0.0, float(points.mean())), *UP_TO_A_LINE))
    for (line, (level, tilt), first), (text, left, second) in product(starts, TEXT):
        weights = {name: size * text * weight for name, weight in prior.weights.items()}
        weights |= others | {NUMBER: size * tilt / alone.variance}
        misses = points - np.polyval(line, number).astype(float)
        account = blocks.account(weights, size * level, left * noise, misses, first * second / len(rivals))
        yield replace(account, posterior=_with_line(account.posterior, line, candidate, rows))


def _unsureness(number: Floats, gaps: np.ndarray, points: Ints) -> Floats:
    """Each score's share of the noise. It is twice as much in a gap, and may be twice as much mid-scale."""
    shares = 1.0 + gaps
    if abs(np.corrcoef(number, points)[0, 1]) >= UNEVEN_CORRELATION:
        expected = np.polyval(np.polyfit(number, points, 1), number)
        along = np.interp(expected, [points.min(), points.max()], [0, 1])
        shares *= 1 + 4 * along * (1 - along)
    return shares / shares.mean()


def _with_line(of_misses: Posterior, line: tuple[float, float], candidate: Candidate, rows: Ints) -> Posterior:
    """A posterior of the points. The line, and what was learned of the number alone, go into the signal's duals."""
    (slope, height), values, duals = line, candidate.part.values[rows], dict(of_misses.duals)
    number = values[:, 0]
    for_unit_slope = np.linalg.pinv(values)[0]
    duals[candidate.name] = duals[candidate.name] + (slope + duals.pop(NUMBER) @ number) * for_unit_slope
    return Posterior(duals, of_misses.offset + height, of_misses.left_out + height + slope * number)


# The Gaussian process of a project that starts from an earlier model: it learns only what that one gets wrong.
# A few reads cannot tell a small change from chance, and correcting for chance would spoil a good model. A large change
# must be corrected at once. So several accounts of what has changed are weighed by how well they explain the reads.


def warm_start_posterior(prior: Kernel, earlier: str, rows: Ints, points: Ints, expected: Floats) -> Posterior:
    """Of the points less what was `expected` of them. `earlier` names that model's part of the kernel."""
    misses = points - expected
    if len(rows) >= ENOUGH_SCORES:
        return Posterior.of(prior, rows, misses)
    size, blocks = unexplained(points, expected), Blocks.of(prior.parts, rows)
    noise, accounts = np.full(len(rows), size * NOISE), []
    for (severity, first), (spread, second), ((measures, words), third) in product(SEVERITY, SPREAD, TASTE):
        shares = {name: weight * _taste(name, measures, words) for name, weight in prior.weights.items()}
        weights = {name: size * share for name, share in (shares | {earlier: spread}).items()}
        accounts.append(blocks.account(weights, size * severity, noise, misses, first * second * third))
    return blend(accounts, misses)


def _taste(part: str, measures: float, words: float) -> float:
    """A signal that is new to this project counts in full."""
    return measures if part in MEASURES else words if part in PRIOR else 1.0
