"""Work on essays a batch at a time, on this machine's cores or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, starmap
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import get_reusable_executor

from annotate.errors import AnnotateError, option

# So few calls are done here sooner than processes can start.
FEW_CALLS = 3
# How long a cluster may be without a worker.
PATIENCE_SECONDS = 10.0

Result = TypeVar("Result")
# Long work reports the share that is done, from 0 to 1.
Progress = Callable[[float], None]
MOST_ESSAYS, MOST_CHARACTERS = 1000, 1_000_000
# Even of the longest essays, so many take little memory.
FETCHED_AT_ONCE = 100
# So few essays are not worth the memory that each further process takes.
FEW_ESSAYS = 3000

Item = TypeVar("Item")
Fetch = Callable[[Sequence[int]], Sequence[str]]


@dataclass(frozen=True)
class Workers:
    """`jobs` processes here, by default one for each core; or the cluster at the address `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def map(self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """Results in order. Only a few calls are taken ahead, so a stream of any length takes little memory."""
        calls = iter(calls)
        if self.scheduler:
            return _on_cluster(self.scheduler, function, calls)
        first = list(islice(calls, FEW_CALLS + 1))
        jobs = 1 if len(first) <= FEW_CALLS else self.jobs or joblib.cpu_count()
        if jobs == 1:
            return starmap(function, chain(first, calls))
        parallel = joblib.Parallel(jobs, return_as="generator", batch_size=1, max_nbytes=None)
        return parallel(joblib.delayed(function)(*arguments) for arguments in chain(first, calls))

    def restart(self) -> None:
        """Processes are kept between calls, and would go on with a user's module as it was before an edit."""
        get_reusable_executor(reuse=True).shutdown()


HERE = Workers(jobs=1)


def _on_cluster(address: str, function: Callable[..., Result], calls: Iterator[tuple[Any, ...]]) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise AnnotateError(
            f"{option('scheduler')} needs Dask. Install Annotate with its extra: pip install '.[dask]'.", "scheduler"
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise AnnotateError(f"No Dask scheduler answers at {address}.") from None
    with client:
        try:
            yield from _in_order(client, address, function, calls)
        except KilledWorker:
            raise AnnotateError(
                f"Workers of the Dask cluster at {address} died during this work. Their logs will say why."
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise AnnotateError(
                f"The Dask cluster at {address} stopped answering. Start it again, and repeat the command."
            ) from None


def _in_order(
    client: Any, address: str, function: Callable[..., Result], calls: Iterator[tuple[Any, ...]]
) -> Iterator[Result]:
    _check(client, address, function)
    futures = (client.submit(function, *arguments, pure=False) for arguments in calls)
    ahead = deque(islice(futures, 4 * max(sum(client.nthreads().values()), 1)))
    while ahead:
        ahead.extend(islice(futures, 1))
        yield _result(ahead.popleft(), lambda: _check(client, address, function))


def _result(future: Any, check_cluster: Callable[[], None]) -> Any:
    """Even a finished call can keep us waiting, if its worker has left with the result."""
    patience = PATIENCE_SECONDS
    while True:
        try:
            return future.result(timeout=patience)
        except TimeoutError:
            if future.status == "error":
                raise
        check_cluster()
        patience += PATIENCE_SECONDS  # The wait includes fetching the result, which a slow network must finish too.


def _check(client: Any, address: str, function: Callable[..., object]) -> None:
    """Dask would wait for ever for a worker that can run the function. Its scheduler unpickles the function too."""
    _check_loads(f"The scheduler of the Dask cluster at {address}", client.run_on_scheduler, function)
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise AnnotateError(
            f"The Dask cluster at {address} has no workers. Start one with `dask worker {address}`, and try again."
        ) from None
    with suppress(OSError):  # A worker that has just left is Dask's to replace.
        _check_loads(f"A worker of the Dask cluster at {address}", client.run, function)


def _check_loads(who: str, run: Callable[..., object], function: Callable[..., object]) -> None:
    try:
        run(_receive, function)
    except OSError:
        raise
    except Exception as error:  # A worker's ImportError arrives as a bare Exception.
        raise AnnotateError(
            f"{who} cannot load Annotate ({error}). Install this release, with its extra `dask`, for the scheduler "
            "and for every worker."
        ) from None


def _receive(_function: object) -> None:
    """To get here, the function was unpickled, and so all that it needs was imported."""


def part_of(progress: Progress, done: int, count: int) -> Progress:
    """For the next of so many equal steps."""
    return lambda share: progress((done + share) / count)


def batches_by_size(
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


def fetched_batches(keys: Sequence[int], fetch: Fetch) -> Iterator[str]:
    """The text of each key, fetched only when it is nearly due."""
    for start in range(0, len(keys), FETCHED_AT_ONCE):
        yield from fetch(keys[start : start + FETCHED_AT_ONCE])


def batches_with_texts(keys: Sequence[int], fetch: Fetch) -> Iterator[tuple[list[int], list[str]]]:
    """Batches of ranks or ids, each with its texts."""
    pairs = zip(keys, fetched_batches(keys, fetch), strict=True)
    for batch in batches_by_size(pairs, lambda pair: len(pair[1]), MOST_ESSAYS, MOST_CHARACTERS):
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
