"""From a planned round to the texts to read."""

from collections.abc import Callable, Sequence

from annotate.planning.plan import Round

# Takes how many to pick, the ranks that may be picked (None for any), and those that may not.
Picker = Callable[[int, Sequence[int] | None, Sequence[int]], Sequence[int]]


def fill(planned: Round, pick: Picker) -> dict[int, str]:
    """Each rank to read, and why: `random`, `flagged`, `strategy` or `unsure`. Random ones come first, in order."""
    reasons = dict.fromkeys(planned.random, "random") | dict.fromkeys(planned.flagged, "flagged")
    if planned.picks:
        reasons |= dict.fromkeys(pick(planned.picks, planned.shortlist, list(reasons)), "strategy")
    spares = [rank for rank in planned.unsure if rank not in reasons]
    return reasons | dict.fromkeys(spares[: planned.size - len(reasons)], "unsure")
