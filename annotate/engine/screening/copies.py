"""Text that is copied: from the essay itself, from the task or source, or from another student."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from annotate.arrays import Ints
from annotate.engine.screening.words import Tally, Words, look_up

RUN = 4
REPEATED_FROM, COPIED_FROM = 0.3, 0.85
# Wording that so many essays share is nobody's own. It is how a source that the lead did not give shows itself.
SHARED_BY, SHARED_SHARE = 8, 0.004

# An essay's sketch is the lowest hashes of its own runs of three words. Two sketches overlap as their essays do.
SKETCH, MIN_SKETCH, NEAR_FROM = 64, 24, 0.3
# A hash is compared with so many essays at most, which keeps the search linear.
MAX_POSTINGS = 20
AT_ONCE = 2000
FEWEST_WRITERS = 2
# A heading or a number that more texts have is the task's. A name that so large a share have is a placeholder.
MOST_WITH_A_CLUE, MOST_WITH_A_NAME, NAME_SHARE = 10, 20, 0.25
LONGEST_HEADING = 80

_LONG_NUMBER = re.compile(r"\d{5,}")


def repeats_itself(words: Words) -> np.ndarray:
    triples = words.triples
    return words.total(triples.owners, triples.times - 1) > REPEATED_FROM * words.counts


@dataclass(frozen=True)
class Given:
    """Hashes of the runs of words that a student did not have to think of."""

    source: Ints
    triples: Ints

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray, task: str, source: str) -> "Given":
        given, tally = Words([task, source]), Tally.of(pool.triples, counted)
        shared = tally.keys[tally.essays >= max(SHARED_BY, SHARED_SHARE * counted.sum())]
        return cls(np.unique(given.runs(RUN)[1]), np.union1d(given.triples.keys, shared))

    def is_copied(self, words: Words) -> np.ndarray:
        """By the share of words that lie in a run of the source, so changing the odd word is no way out."""
        _, keys = words.runs(RUN)
        is_given = look_up(self.source, np.ones(len(self.source)), keys) > 0
        starts = np.flatnonzero(words.symbols.owners[: 1 - RUN] == words.symbols.owners[RUN - 1 :])[is_given]
        covered = np.zeros(len(words.symbols.codes), bool)
        covered[starts[:, None] + np.arange(RUN)] = True
        return words.total(words.symbols.owners, covered) > COPIED_FROM * words.counts

    def sketches(self, words: Words) -> list[Ints]:
        """Empty for an essay with too little of its own to tell."""
        uses = words.triples
        own = np.flatnonzero(look_up(self.triples, np.ones(len(self.triples)), uses.keys) == 0)
        own = own[np.argsort(uses.owners[own], kind="stable")]
        each = np.split(uses.keys[own], np.searchsorted(uses.owners[own], np.arange(1, len(words))))
        return [keys[: SKETCH * (len(keys) >= MIN_SKETCH)].copy() for keys in each]


class Index:
    """Sketches that have been seen, each under a number. It grows in sorted parts, which merge as they double.

    `authors` has one for each number. Without it, every sketch has another.
    """

    def __init__(self, authors: Ints | None = None) -> None:
        self._authors = authors
        self._parts: list[Ints] = []

    def add(self, numbers: Sequence[int], sketches: Sequence[Ints]) -> None:
        rows, keys = _flat(sketches)
        part = keys << np.uint64(32) | np.array(numbers, np.uint64)[rows]
        while self._parts and len(self._parts[-1]) <= len(part):
            part = np.concatenate([self._parts.pop(), part])
        part.sort()
        self._parts.append(part)

    def nearest(self, numbers: Sequence[int], sketches: Sequence[Ints], only_earlier: bool = False) -> dict[int, int]:
        """For each place in the list that has a near copy: the other number with which it shares most."""
        rows, keys = _flat(sketches)
        own, found = np.array(numbers, int), [np.zeros(0, int)]
        for part in self._parts:
            starts = np.searchsorted(part, keys << np.uint64(32))
            ends = np.searchsorted(part, keys << np.uint64(32) | np.uint64(2**32 - 1), side="right")
            sizes = np.minimum(ends - starts, MAX_POSTINGS)
            places = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
            found.append(np.repeat(rows, sizes) << 32 | (part[places] & np.uint64(2**32 - 1)).astype(int))
        pairs, shared = np.unique(np.concatenate(found), return_counts=True)
        row, other = pairs >> 32, pairs & 2**32 - 1
        enough = shared >= NEAR_FROM * np.array([max(len(each), SKETCH * 3 // 4) for each in sketches])[row]
        if self._authors is not None:
            enough &= self._authors[other] != self._authors[own[row]]
        near = np.flatnonzero(enough & (other < own[row] if only_earlier else other != own[row]))
        near = near[np.argsort(shared[near], kind="stable")]
        return dict(zip(row[near].tolist(), other[near].tolist(), strict=True))


def near_copies(sketches: Sequence[Ints], authors: Ints | None = None) -> dict[int, int]:
    """By place: each near copy, and the essay that it is most like. Essays of one author are not compared."""
    index = Index(authors)
    found: dict[int, int] = {}
    index.add(range(len(sketches)), sketches)
    for start in range(0, len(sketches), AT_ONCE):
        some = sketches[start : start + AT_ONCE]
        found |= {start + row: like for row, like in index.nearest(range(start, start + len(some)), some).items()}
    return found


def _flat(sketches: Sequence[Ints]) -> tuple[Ints, Ints]:
    rows = np.repeat(np.arange(len(sketches)), [len(each) for each in sketches])
    return rows, np.concatenate([np.zeros(0, np.uint32), *sketches]).astype(np.uint64)


def writers_of(texts: Sequence[str], names: Sequence[Iterable[Hashable]] = ()) -> Ints:
    """A number for each text. To take two students for one only makes a model forget a little more.

    Texts are one student's if they are near copies, or share a rare heading, signature or long number, or one of
    their `names`, which are whatever the roster knows of each text's author.
    """
    words = Words(texts)
    given = Given.of(words, np.ones(len(texts), bool), "", "")
    links = [
        *near_copies(given.sketches(words)).items(),
        *_links(map(_clues, texts), MOST_WITH_A_CLUE),
        *_links(names, max(MOST_WITH_A_NAME, NAME_SHARE * len(texts))),
    ]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(links)), tuple(ends)), (len(texts), len(texts)))
    return connected_components(graph, directed=False)[1]


def in_common(items_by_text: Iterable[Iterable[str]], writers: Ints) -> set[str]:
    """The words, say, or the characters, that more than one writer has."""
    writers_by_item = defaultdict(set)
    for items, writer in zip(items_by_text, writers.tolist(), strict=True):
        for item in set(items):
            writers_by_item[item].add(writer)
    return {item for item, users in writers_by_item.items() if len(users) >= FEWEST_WRITERS}


def _clues(text: str) -> list[str]:
    lines = [" ".join(line.casefold().split()) for line in text.splitlines() if line.strip()]
    ends = [lines[0], lines[-1]] if len(lines) > 1 else []
    return [*(line for line in ends if len(line) <= LONGEST_HEADING), *_LONG_NUMBER.findall(text)]


def _links(marks: Iterable[Iterable[Hashable]], most: float) -> Iterator[tuple[int, int]]:
    rows_by_mark = defaultdict(list)
    for row, own in enumerate(marks):
        for mark in set(own):
            rows_by_mark[mark].append(row)
    for first, *others in rows_by_mark.values():
        if len(others) < most:
            yield from ((first, other) for other in others)
