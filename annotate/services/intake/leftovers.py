"""Finish or undo what a kill or a full disk cut short.

An import is undone: its project stays unpublished until it is whole. A deletion or an erasure is finished: it takes
effect in one transaction, which also notes that the files still have traces.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from annotate.engine.features.texts import Texts
from annotate.engine.models import embeddings
from annotate.files import workspace_files
from annotate.files.partials import OWNER_ONLY
from annotate.services.lanes import ESSAYS_PER_PART, one_part
from annotate.store import Database, StorageError, Store, backups, erasures, essays, projects
from annotate.store.database import get_value, set_value

WAIT_SECONDS = 600
_TRACES = "traces"


@contextmanager
def alone(store: Store, seconds: float = WAIT_SECONDS) -> Iterator[None]:
    """Held by imports, erasures and deletions. A kill frees it, so its holder knows that no other is under way."""
    lock = FileLock(store.folder / workspace_files.INTAKE_LOCK, mode=OWNER_ONLY)
    try:
        lock.acquire(seconds)
    except Timeout:
        raise StorageError(
            "An import or a deletion is under way in this workspace. Try again when it is done."
        ) from None
    except OSError as error:
        raise StorageError(f"The workspace cannot be changed ({error.strerror}).") from None
    try:
        yield
    finally:
        lock.release()


def note_traces(db: Database) -> None:
    set_value(db, _TRACES, "yes")


def has_traces(store: Store) -> bool:
    with store.reading() as db:
        return bool(get_value(db, _TRACES))


def finish_if_possible(store: Store) -> list[str]:
    """At an opening. Returns the names of the projects whose deletion that finished."""
    backups.sweep(store)
    with store.reading() as db:
        unpublished = projects.unpublished(db)
    was_deleting = has_traces(store)
    if unpublished or was_deleting:
        with suppress(StorageError), alone(store, seconds=0):
            finish(store)
            return list(unpublished.values()) if was_deleting else []
    return []


def finish(store: Store) -> None:
    """Only while `alone`. It is no longer known whose texts left traces, so the whole cache of vectors goes."""
    is_due = has_traces(store)
    drop_unpublished(store)
    if is_due:
        shutil.rmtree(store.cache / "embeddings", ignore_errors=True)
        scrub(store, ())


def drop_unpublished(store: Store) -> list[int]:
    """Only while `alone`. Returns the digests of their texts."""
    with store.reading() as db:
        unpublished = projects.unpublished(db)
    digests: list[int] = []
    for project_id in unpublished:
        while texts := _drop_some_essays(store, project_id):
            digests += Texts(texts).digests.tolist()
        with store.writing() as db:
            projects.delete(db, project_id)
    return digests


def scrub(store: Store, digests: Iterable[int]) -> None:
    """Take the traces of deleted texts out of every file."""
    erasures.note_removals(store)
    backups.sweep(store)
    embeddings.forget(store.cache, set(digests))
    for checkpoint in store.cache.glob("*-checkpoint-*"):  # It has a network's vocabulary.
        checkpoint.unlink(missing_ok=True)
    shutil.rmtree(store.downloads, ignore_errors=True)  # A killed server can leave a backup there.
    store.scrub()
    with store.writing() as db:
        set_value(db, _TRACES, "")


@contextmanager
def owing_traces(done: str) -> Iterator[None]:
    """Around the part of a removal that comes after it has taken effect."""
    try:
        yield
    except StorageError as error:
        raise StorageError(
            f"{done}, but its text is not yet out of the workspace's files. {error} "
            "The next command on this workspace finishes that, as does the Home page."
        ) from error


def _drop_some_essays(store: Store, project_id: int) -> list[str]:
    with one_part(store) as db:
        some = erasures.some_essays(db, project_id, ESSAYS_PER_PART)
        texts = essays.texts(db, some)
        erasures.delete_essays(db, some)
    return texts
