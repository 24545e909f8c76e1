"""Whether new essays, or new scorers, differ from those that an earlier model knew."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats
from annotate.engine.screening import LANGUAGE, OFF_TOPIC, SHORT, SHUFFLED
from annotate.engine.screening.screen import Finding

ODD = {LANGUAGE, OFF_TOPIC, SHORT, SHUFFLED}
SAMPLE, FEWEST = 1000, 20
# A shift is named only where it is both so many standard errors, and large enough to matter. It is looked for after
# every round, so the usual two would often cry wolf.
SURE = 2.7
LENGTH_FACTOR, ODD_SHARE, EXPECTED_SDS, SEVERITY_SDS, SLOPE_CHANGE = 1.2, 0.15, 0.25, 0.15, 0.25


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        return cls(float(values.mean()), float(values.std()))


@dataclass(frozen=True)
class Profile:
    """Of a sample of essays: the log of their length, the share that are flagged as odd, and what the model expects."""

    essays: int
    length: Spread
    odd_share: float
    expected: tuple[Spread, ...]

    @classmethod
    def of(cls, lengths: Sequence[int], findings: Sequence[Finding], raw: Sequence[Floats]) -> "Profile":
        odd = [not ODD.isdisjoint(each.flags) for each in findings]
        return cls(len(lengths), Spread.of(np.log1p(lengths)), float(np.mean(odd)), tuple(map(Spread.of, raw)))


def of_essays(old: Profile, new: Profile, about_traits: Sequence[str]) -> Iterator[str]:
    def differs(before: Spread, now: Spread, least: float) -> bool:
        error = np.sqrt(before.sd**2 / old.essays + now.sd**2 / new.essays)
        return bool(abs(now.mean - before.mean) > max(least, SURE * error))

    if new.essays < FEWEST:
        return
    if new.odd_share - old.odd_share > ODD_SHARE:
        yield (
            f"The essays have shifted: {new.odd_share:.0%} of them are unlike the earlier ones in topic, "
            "wording or length. Check that the earlier model is for the same task."
        )
    if differs(old.length, new.length, np.log(LENGTH_FACTOR)):
        change = np.expm1(new.length.mean - old.length.mean)
        way = "longer" if change > 0 else "shorter"
        yield f"The essays have shifted: they are {abs(change):.0%} {way} than before."
    for about, before, now in zip(about_traits, old.expected, new.expected, strict=True):
        if differs(before, now, EXPECTED_SDS * before.sd):
            gap = now.mean - before.mean
            yield (
                f"The essays have shifted{about}: the earlier model rates them {abs(gap):.1f} steps of its scale "
                f"{'higher' if gap > 0 else 'lower'} than its own, on average."
            )


def of_scorers(human: Floats, expected: Floats, about_trait: str) -> Iterator[str]:
    """From random reads, and what the earlier model expects of them. A line is fitted, so one cause is named once."""
    count = len(human)
    if count < FEWEST or not expected.std():
        return
    gaps, centred = human - expected, expected - expected.mean()
    tilt = float(centred @ gaps / (centred @ centred))
    noise = np.sqrt(((gaps - gaps.mean() - tilt * centred) ** 2).sum() / (count - 2))
    if abs(gaps.mean()) > max(SEVERITY_SDS * human.std(), SURE * noise / np.sqrt(count)):
        way, manner = ("less", "harsher") if gaps.mean() < 0 else ("more", "more lenient")
        yield (
            f"The scorers have shifted{about_trait}: on {count:,} random reads they gave {abs(gaps.mean()):.1f} steps "
            f"{way} than the earlier model expects. They are {manner}, or these essays differ in a way that it does "
            "not see. The new model follows the new scorers, so do not compare these scores with the earlier ones."
        )
    if abs(tilt) > max(SLOPE_CHANGE, (SURE + 0.5) * noise / np.sqrt(centred @ centred)):
        how = "follow it much less closely than before" if tilt < 0 else "spread further apart than it expects"
        yield f"The scores have shifted from the earlier model{about_trait}: they {how}. The new model allows for that."
