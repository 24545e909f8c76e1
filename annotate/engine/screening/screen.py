"""All the checks that need only the essay itself and what is normal in the pool."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from annotate import parallel
from annotate.arrays import Ints
from annotate.engine.screening import (
    BLANK,
    COPIED_SOURCE,
    LANGUAGE,
    NEAR_COPY,
    OFF_TOPIC,
    PADDED,
    REPEATED,
    SHORT,
    SHUFFLED,
    TABLE,
    copies,
)
from annotate.engine.screening.copies import Given
from annotate.engine.screening.language import Language, Topic
from annotate.engine.screening.padding import Padding
from annotate.engine.screening.words import Words
from annotate.files.essays import is_blank
from annotate.files.text_tables import has_table

# A short text has under this part of the median length, and under so many words. A limit under the first is no limit.
SHORT_SHARE, SHORT_WORDS = 0.2, (4, 50)
# What is normal is learned from so many random essays at most, and from fewer if they average over about 1,000 words.
SAMPLE, SAMPLE_CHARACTERS = 2000, 12_000_000
# Order and topic cannot be told from fewer words. Nothing is learned from shorter texts, or from fewer essays.
MIN_WORDS, MIN_ESSAYS = 20, 40
# The prompts share so large a sample, of which each gets at least the second number.
SHARED_SAMPLE, LEAST_SAMPLE = 3 * SAMPLE, 200
MAX_PROMPTS = 500


@dataclass(frozen=True)
class Limits:
    # A length that more than this share of the pool do not exceed is normal, and so not short.
    most_short: float
    # Repetition, copied source, noise and another language are told from so many words.
    fewest_words: int
    off_topic_from: float

    def short_below(self, counts: Ints) -> float:
        lengths = np.sort(counts[counts > 0])
        if not len(lengths):
            return 0
        limit = min(SHORT_SHARE * float(np.median(counts)), SHORT_WORDS[1])
        if limit < SHORT_WORDS[0]:
            return 0
        return min(limit, float(np.quantile(lengths, self.most_short, method="higher")))


ESSAYS = Limits(most_short=1, fewest_words=20, off_topic_from=9)
# A wrong answer is often brief, and lacks the others' keywords. Neither is tampering.
SHORT_ANSWERS = Limits(most_short=0.002, fewest_words=6, off_topic_from=13)


def for_pool(counts: Ints) -> Limits:
    """By the words in each of its texts. A pool holds short answers if its median text could itself be short."""
    return SHORT_ANSWERS if len(counts) and np.median(counts) < SHORT_WORDS[1] else ESSAYS


class Finding(NamedTuple):
    """The sketch is for `copies.Index`."""

    flags: tuple[str, ...]
    sketch: Ints


@dataclass(frozen=True)
class Screen:
    limits: Limits
    short_below: float
    given: Given
    members: frozenset[str] = frozenset()
    language: Language | None = None
    topic: Topic | None = None
    padding: Padding | None = None

    @classmethod
    def fit(
        cls, shuffled_texts: Iterable[str], task: str = "", source: str = "", is_shareable: bool = False
    ) -> "Screen":
        """From the first of these distinct texts.

        It learns twice: the second time without the essays that looked odd the first time. One that `is_shareable`
        keeps nothing that is in only one of the texts.
        """
        texts = next(parallel.batches_by_size(shuffled_texts, len, SAMPLE, SAMPLE_CHARACTERS), [])
        pool = Words(texts)
        limits, fewest = for_pool(pool.counts), 2 if is_shareable else 1
        short_below = limits.short_below(pool.counts)
        usual = (pool.counts >= max(1, short_below)) & ~copies.repeats_itself(pool)
        counted = usual & (pool.counts >= MIN_WORDS)
        screen = cls(limits, short_below, Given.of(pool, counted, task, source))
        if counted.sum() >= MIN_ESSAYS:
            strange, shuffled, off = replace(screen, **_norms(pool, counted, fewest))._oddities(pool, counted)
            usual &= ~(strange | shuffled | off)
            counted &= usual
            members = frozenset(pool.identities[row].hex() for row in np.flatnonzero(counted).tolist())
            screen = replace(screen, members=members, **_norms(pool, counted, fewest))
        usual &= ~screen.given.is_copied(pool)
        if usual.sum() >= MIN_ESSAYS:
            screen = replace(screen, padding=Padding.of(pool, usual, task, source))
        if is_shareable:
            return replace(screen, members=frozenset(), padding=screen.padding and screen.padding.shareable)
        return screen

    def check(self, texts: Sequence[str]) -> list[Finding]:
        words = Words(texts)
        repeated, copied = copies.repeats_itself(words), self.given.is_copied(words)
        are_members = np.array([each.hex() in self.members for each in words.identities])
        strange, shuffled, off = self._oddities(words, are_members)
        noise = np.array(
            [
                bool(odd and self.language and self.language.is_noise(text))
                for odd, text in zip(strange, words.texts, strict=True)
            ]
        )
        long_enough, short = words.counts >= self.limits.fewest_words, words.counts < self.short_below
        checks = {
            SHORT: short,
            REPEATED: repeated & long_enough,
            SHUFFLED: (noise | shuffled & ~strange) & ~repeated | (words.counts == 0),
            OFF_TOPIC: off & ~(strange | shuffled | repeated | copied | short),
            LANGUAGE: strange & ~noise & ~repeated,
            COPIED_SOURCE: copied & long_enough,
            TABLE: np.array(list(map(has_table, texts)), bool),
        }
        if self.padding:  # Any other flag says better what is wrong.
            checks[PADDED] = self.padding.is_padded(words) & ~np.any(list(checks.values()), axis=0)
        findings = []
        for row, (text, sketch) in enumerate(zip(texts, self.given.sketches(words), strict=True)):
            flags = (BLANK,) if is_blank(text) else tuple(flag for flag, found in checks.items() if found[row])
            findings.append(Finding(flags, sketch[:0] if repeated[row] else sketch))
        return findings

    def _oddities(self, words: Words, members: np.ndarray) -> list[np.ndarray]:
        """Which are strange, which shuffled, and which off topic."""
        if self.language is None or self.topic is None:
            return [np.zeros(len(words), bool)] * 3
        off, has_other_words = self.topic.is_off(words, members, self.limits.off_topic_from)
        # The pairs of words in another topic are unfamiliar too.
        shuffled = self.language.is_shuffled(words, members) & ~(off & has_other_words)
        long_enough = words.counts >= MIN_WORDS
        is_plainly_foreign = (words.counts >= self.limits.fewest_words) & self.language.is_unknown(words, members)
        strange = self.language.is_strange(words) & (long_enough | is_plainly_foreign)
        return [strange, shuffled & long_enough, off & long_enough]


def _norms(pool: Words, counted: np.ndarray, fewest: int) -> dict[str, Any]:
    return {"language": Language.of(pool, counted, fewest), "topic": Topic.of(pool, counted, fewest)}


def with_copies(
    findings: Sequence[Finding], students: Sequence[int], authors: Ints | None = None
) -> list[tuple[tuple[str, ...], int | None]]:
    """For each distinct text of a pool: all its flags, and the place of the text that it is most like.

    Nobody can tell who copied from whom, so both are flagged. Short answers may well be the same.
    """
    like = copies.near_copies([each.sketch for each in findings], authors)
    like |= {row: row for row, each in enumerate(findings) if len(each.sketch) and students[row] > 1}
    return [(each.flags + (NEAR_COPY,) * (row in like), like.get(row)) for row, each in enumerate(findings)]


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
