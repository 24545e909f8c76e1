"""Keep each result as it comes, so that an interrupted simulation resumes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from annotate.errors import AnnotateError
from annotate.files.partials import OWNER_ONLY
from annotate.parallel import Progress

FILE = "finished.jsonl"

Task = TypeVar("Task")


def resume(
    folder: Path,
    tasks: Sequence[Task],
    key: Callable[[Task], str],
    run: Callable[[list[Task]], Iterable[Any]],
    progress: Progress,
) -> list[Any]:
    """Each task's result, in order. `run` gets the tasks that have none yet, and yields what JSON can hold."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / FILE).touch(OWNER_ONLY)
        journal = (folder / FILE).open("a+", encoding="utf-8", errors="replace")
    except OSError as error:
        raise AnnotateError(f"{folder}: cannot be written ({error.strerror}).") from None
    with journal:
        journal.seek(0)
        finished: dict[str, Any] = {}
        for line in journal:
            with suppress(ValueError):  # A line that a crash cut short.
                finished |= json.loads(line)
        waiting = [task for task in tasks if key(task) not in finished]
        done = len(tasks) - len(waiting)
        for result, task in zip(run(waiting), waiting, strict=True):
            finished[key(task)] = result
            journal.write("\n" + json.dumps({key(task): result}))
            journal.flush()
            done += 1
            progress(done / len(tasks))
    return [finished[key(task)] for task in tasks]


@cache
def code_digest(*patterns: str) -> str:
    """Of the package's files that a result depends on."""
    package = Path(__file__).parents[1]
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
