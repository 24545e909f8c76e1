"""Screening where students chose among prompts: an essay is compared with the others on its own prompt."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from annotate.engine.screening import OFF_TOPIC, PADDED
from annotate.engine.screening.screen import MIN_ESSAYS, SAMPLE, Finding, Screen

# The prompts share so large a sample, of which each gets at least the second number.
SHARED_SAMPLE, LEAST_SAMPLE = 3 * SAMPLE, 200
MAX_PROMPTS = 500


def key_of(prompt: str) -> str:
    """Names that differ only in case or spacing are one prompt."""
    return " ".join(unicodedata.normalize("NFC", prompt).split()).casefold()


@dataclass(frozen=True)
class OfPrompt:
    key: str
    screen: Screen


@dataclass(frozen=True)
class Screens:
    """`overall` is for a project with one task, and for prompts with too few essays to say what their topic is."""

    overall: Screen
    has_prompts: bool = False
    own: tuple[OfPrompt, ...] = ()

    @classmethod
    def fit(
        cls,
        size: int,
        fetch: Callable[[Sequence[int]], Iterable[str]],
        prompts: Sequence[str] | None,
        task: str = "",
        source: str = "",
        is_shareable: bool = False,
    ) -> "Screens":
        """Of so many distinct texts in random order, which `fetch` gives by row. `prompts` has each one's."""
        overall, own = Screen.fit(fetch(range(size)), task, source, is_shareable), []
        groups = {key: rows for key, rows in _rows_by_prompt(prompts or ()).items() if key and len(rows) >= MIN_ESSAYS}
        for key, rows in groups.items():
            sample = rows[: max(SHARED_SAMPLE // len(groups), LEAST_SAMPLE)]
            own.append(OfPrompt(key, Screen.fit(fetch(sample), task, source, is_shareable)))
        return cls(overall, prompts is not None, tuple(each for each in own if each.screen.topic))

    def check(self, texts: Sequence[str], prompts: Sequence[str]) -> list[Finding]:
        if not self.has_prompts:
            return self.overall.check(texts)
        screens, found = {each.key: each.screen for each in self.own}, dict[int, Finding]()
        for key, rows in _rows_by_prompt(prompts).items():
            findings = screens.get(key, self.overall).check([texts[row] for row in rows])
            found.update(zip(rows, findings if key in screens else map(_on_any_topic, findings), strict=True))
        return [found[row] for row in range(len(texts))]


def _rows_by_prompt(prompts: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = defaultdict(list)
    for row, prompt in enumerate(prompts):
        rows[key_of(prompt)].append(row)
    return rows


def _on_any_topic(finding: Finding) -> Finding:
    return finding._replace(flags=tuple(flag for flag in finding.flags if flag not in (OFF_TOPIC, PADDED)))
