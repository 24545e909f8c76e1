"""Run calls on this machine's cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, starmap
from typing import Any, TypeVar

import joblib

from annotate.errors import AnnotateError

# So few calls are done here sooner than processes can start.
FEW_CALLS = 3

Result = TypeVar("Result")
# Long work reports the share that is done, from 0 to 1.
Progress = Callable[[float], None]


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


HERE = Workers(jobs=1)


def _on_cluster(address: str, function: Callable[..., Result], calls: Iterator[tuple[Any, ...]]) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError:
        raise AnnotateError("--scheduler needs Dask. Install Annotate with its extra: pip install '.[dask]'.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise AnnotateError(f"No Dask scheduler answers at {address}.") from None
    with client:
        futures = (client.submit(function, *arguments, pure=False) for arguments in calls)
        ahead = deque(islice(futures, 4 * max(sum(client.nthreads().values()), 1)))
        while ahead:
            ahead.extend(islice(futures, 1))
            yield ahead.popleft().result()
