"""What a signal is worth, in plain words."""

from annotate.metrics.intervals import MIN_ESSAYS
from annotate.project.modelling.worth import Agreement, Overview, Worth


def lines(found: Overview) -> list[str]:
    cautions = dict.fromkeys(f"Warning: {row.signal.caution}" for row in found.rows if row.signal.caution)
    return [*(f"{title(found, row)}: {' '.join(describe(row))}" for row in found.rows), *cautions]


def title(found: Overview, row: Worth) -> str:
    is_for_several = sum(each.signal == row.signal for each in found.rows) > 1
    return f"{row.signal.name}, for {row.trait}" if is_for_several else row.signal.name


def describe(row: Worth, is_weighed: bool = True) -> list[str]:
    origin = f"The language model {row.signal.llm} gave its numbers. " if row.signal.llm else ""
    counts = f"{origin}Essays with a number: {row.signal.essays:,}; without one: {row.gaps:,}."
    return [counts, _agreement(row.agreement), _gain(row) if is_weighed else "What it adds is being worked out."]


def _agreement(own: Agreement) -> str:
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


def _gain(row: Worth) -> str:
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
