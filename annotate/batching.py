"""Work on essays a batch at a time. Memory follows their length, so a count alone does not bound it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from annotate.parallel import HERE, Result, Workers

MOST_ESSAYS, MOST_CHARACTERS = 1000, 1_000_000
# Even of the longest essays, so many take little memory.
FETCHED_AT_ONCE = 100
# So few essays are not worth the memory that each further process takes.
FEW_ESSAYS = 3000

Item = TypeVar("Item")
Fetch = Callable[[Sequence[int]], Sequence[str]]


def by_size(
    items: Iterable[Item], length: Callable[[Item], int], most_essays: int, most_characters: int
) -> Iterator[list[Item]]:
    """In order. A batch ends with the item that takes it to either limit."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += length(item)
        if len(batch) >= most_essays or characters >= most_characters:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def fetched(keys: Sequence[int], fetch: Fetch) -> Iterator[str]:
    """The text of each key, fetched only when it is nearly due."""
    for start in range(0, len(keys), FETCHED_AT_ONCE):
        yield from fetch(keys[start : start + FETCHED_AT_ONCE])


def with_texts(keys: Sequence[int], fetch: Fetch) -> Iterator[tuple[list[int], list[str]]]:
    """Batches of ranks or ids, each with its texts."""
    pairs = zip(keys, fetched(keys, fetch), strict=True)
    for batch in by_size(pairs, lambda pair: len(pair[1]), MOST_ESSAYS, MOST_CHARACTERS):
        yield [key for key, _ in batch], [text for _, text in batch]


def share_out(
    workers: Workers,
    function: Callable[..., Result],
    calls: Callable[[Iterator[Item]], Iterable[tuple[Any, ...]]],
    essays: Iterable[Item],
) -> Iterator[Result]:
    """`workers.map` over the calls made of these essays. Unless the user chose the workers, the first few stay here."""
    rest = iter(essays)
    if workers == Workers():
        yield from HERE.map(function, calls(islice(rest, FEW_ESSAYS)))
    yield from workers.map(function, calls(rest))
