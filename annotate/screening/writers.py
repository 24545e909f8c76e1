"""Which texts one student may have written. Their drafts must not vouch for each other's wording."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from annotate.arrays import Ints
from annotate.screening import copies
from annotate.screening.words import Words

FEWEST_WRITERS = 2
# A heading or a number that more texts have is the task's. A name that so large a share have is a placeholder.
MOST_WITH_A_CLUE, MOST_WITH_A_NAME, NAME_SHARE = 10, 20, 0.25
LONGEST_HEADING = 80

_LONG_NUMBER = re.compile(r"\d{5,}")


def writers_of(texts: Sequence[str], names: Sequence[Iterable[Hashable]] = ()) -> Ints:
    """A number for each text. To take two students for one only makes a model forget a little more.

    Texts are one student's if they are near copies, or share a rare heading, signature or long number, or one of
    their `names`, which are whatever the roster knows of each text's author.
    """
    words = Words(texts)
    given = copies.Given.of(words, np.ones(len(texts), bool), "", "")
    links = [
        *copies.near_copies(given.sketches(words)).items(),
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
