"""Read in another process, under a limit of time and memory, so that one file can only make itself unreadable.

The process is watched from outside, which works alike on every system, and inside a library's own code too.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

import psutil

from annotate.errors import AnnotateError
from annotate.files import documents
from annotate.files.documents.base import Unreadable

# Of the processor's time, so that a busy computer reads what an idle one does.
MAX_SECONDS = 5
# By the clock, for a reader that waits and does no work.
MAX_WAIT_SECONDS = 300
MAX_MEMORY_BYTES = 500_000_000
# Beside that, a file may be in memory so many times over.
COPIES = 3
POLL_SECONDS = 0.02

_BROKEN = "it is damaged, or needs more memory than there is"

Result = TypeVar("Result")


class LimitedReader:
    """Its process starts with the first call, and again after one that had to be stopped."""

    def __init__(self) -> None:
        self._child: _Child | None = None

    def call(self, size: int, read: Callable[..., Result], *arguments: object) -> Result:
        """`read` is a module's function, and `size` that of its file. Raises Unreadable."""
        self._child = self._child or _Child()
        try:
            result = self._child.ask((read, arguments), MAX_MEMORY_BYTES + COPIES * size)
        except Unreadable:
            self.close()
            raise
        if isinstance(result, Unreadable):
            raise result
        return result

    def close(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None


class _Child:
    def __init__(self) -> None:
        # It imports what this process does. Without -P, a file in the current folder could be taken for a module.
        command = [sys.executable, "-P", "-m", __name__]
        paths = [each for each in sys.path if each]
        if (root := str(Path(__file__).parents[3])) not in paths:
            paths.insert(0, root)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
        pipe = subprocess.PIPE
        try:
            self._started = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
            )
            assert self._started.stdin and self._started.stdout
            self._requests, self._replies = self._started.stdin, self._started.stdout
            # On Windows, a virtual environment's python.exe only starts the process that does the work.
            self._process = psutil.Process(int(self._replies.readline()))
        except (OSError, ValueError, psutil.Error):
            raise AnnotateError(
                "The process that reads documents did not start. Close other programs and try again, or else install "
                "Annotate again."
            ) from None
        self._thread = ThreadPoolExecutor(1)

    def ask(self, request: object, memory: int) -> Any:
        try:
            seconds, bytes_used = self._usage()
            reply = self._thread.submit(self._exchange, request)
            self._watch(reply, seconds + MAX_SECONDS, bytes_used + memory)
            return reply.result()
        except (OSError, EOFError, pickle.UnpicklingError, psutil.Error):
            raise Unreadable(_BROKEN) from None

    def stop(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()
        self._thread.shutdown()
        with suppress(OSError), self._started:
            pass  # Leaving closes its pipes, and waits for it.

    def _exchange(self, request: object) -> Any:
        pickle.dump(request, self._requests)
        self._requests.flush()
        return pickle.load(self._replies)

    def _watch(self, reply: Future[Any], most_seconds: float, most_bytes: int) -> None:
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        while not wait([reply], POLL_SECONDS).done:
            seconds, bytes_used = self._usage()
            if bytes_used > most_bytes:
                raise Unreadable(f"it takes more memory to read than the limit of {MAX_MEMORY_BYTES // 10**6} MB")
            if seconds > most_seconds or time.monotonic() > deadline:
                raise Unreadable(f"it takes longer to read than the limit of {MAX_SECONDS} seconds")

    def _usage(self) -> tuple[float, int]:
        times = self._process.cpu_times()
        return times.user + times.system, self._process.memory_info().rss


def _serve() -> NoReturn:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    for name in set(documents.FORMATS.values()):  # Their loading is not counted against the first file.
        import_module(f"{documents.__name__}.{name}")
    import_module("annotate.files.submissions.opening")
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    replies.write(b"%d\n" % os.getpid())
    while True:
        replies.flush()
        pickle.dump(_answer(*requests.get()), replies)


def _listen(requests: SimpleQueue[Any]) -> NoReturn:
    """The pipe closes if the watcher is killed, and no file is read on without one."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def _answer(read: Callable[..., object], arguments: tuple[object, ...]) -> object:
    try:
        return read(*arguments)
    except Unreadable as fault:
        return fault
    except Exception:  # Whatever a library makes of a strange file, the others are still to be read.
        return Unreadable(_BROKEN)


if __name__ == "__main__":
    _serve()
