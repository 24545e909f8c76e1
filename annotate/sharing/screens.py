"""The checks for flags, with nothing in them that only one student wrote."""

from collections.abc import Sequence

from annotate.screening.prompts import Screens
from annotate.sharing.wording import CommonWording


def shareable_screens(wording: CommonWording, prompts: Sequence[str] | None, task: str, source: str) -> Screens:
    """They learn afresh, since what is normal depends on which words count as known. The texts are in random order."""
    return Screens.fit(
        len(wording.masked), lambda rows: _one_each(wording, rows), prompts, task, source, is_shareable=True
    )


def _one_each(wording: CommonWording, rows: Sequence[int]) -> list[str]:
    firsts: dict[int, str] = {}
    for row in rows:
        firsts.setdefault(int(wording.writers[row]), wording.masked[row])
    return list(firsts.values())
