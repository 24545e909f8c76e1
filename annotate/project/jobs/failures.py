"""Two failures that are not the work's own: the disk let it down, or its project was deleted under it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from annotate.errors import AnnotateError
from annotate.store import jobs, projects
from annotate.store.database import StorageError, Store
from annotate.store.jobs import Job


class PutOff(StorageError):
    """Storage failed during a job, which will be tried again."""

    def __init__(self, store: Store, job: Job, fault: StorageError) -> None:
        super().__init__(f"Work on the essays is held up, and no score is lost. {fault}")
        self._store, self._job, self._is_recorded = store, job, False

    def record(self) -> bool:
        """False while even this cannot be written. Until it is, the attempt looks like one that killed its worker."""
        if not self._is_recorded:
            with suppress(StorageError):
                with self._store.writing() as db:
                    jobs.put_off(db, self._job, str(self))
                self._is_recorded = True
        return self._is_recorded


@contextmanager
def putting_off(store: Store, job: Job) -> Iterator[None]:
    try:
        yield
    except StorageError as fault:
        put_off = PutOff(store, job, fault)
        put_off.record()
        raise put_off from fault


def is_deleted(store: Store, project_id: int) -> bool:
    with store.reading() as db:
        return project_id not in (project.id for project in projects.ready(db))


@contextmanager
def unless_deleted(store: Store, project_id: int) -> Iterator[None]:
    """For work of several transactions. Once its project is gone, any step can fail in any way, for that one reason."""
    try:
        yield
    except StorageError:
        raise
    except Exception:
        if is_deleted(store, project_id):
            raise AnnotateError("That project was deleted meanwhile.") from None
        raise
