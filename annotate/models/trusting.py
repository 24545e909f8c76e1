"""The Gaussian process of a project whose outside numbers may be better than anything that its reads can teach.

A few reads would spoil such a number, by fitting its slope and the text's wording to chance. So beside the usual
account, in which it is one feature among others, there are accounts in which it is right as it stands, or right up to
a line, and the text adds little. Each is weighed by how well it explains the reads.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import special

from annotate.arrays import Floats, Ints
from annotate.models.accounts import Account, Blocks, blend, unexplained
from annotate.models.kernel import Kernel, Posterior, invert
from annotate.models.parts import Linear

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


def posterior(prior: Kernel, candidates: Sequence[Candidate], rows: Ints, points: Ints) -> tuple[Posterior, float]:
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
