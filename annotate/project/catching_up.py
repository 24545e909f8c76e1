"""Who does the work that a change sets off: the server's workers, or the command or script itself."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from annotate.parallel import HERE, Progress, Workers
from annotate.project import worker
from annotate.project.checks import detecting
from annotate.project.jobs import failures, lanes
from annotate.project.outputs.formats import ALERTS, ERRORS, NOTHING, ROUNDS, SCORES
from annotate.store.database import StorageError, Store


def no_bar(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda _: None)


@dataclass(frozen=True)
class Here:
    """The work is done at once, in this process, so that no server is needed."""

    warn: Callable[[str], None]
    bar: Callable[[str], AbstractContextManager[Progress]] = no_bar
    workers: Workers = HERE

    def after_change(self, store: Store, project_id: int, needs: str = ROUNDS) -> None:
        """The change is stored by now, so nothing that fails here is an error."""
        try:
            self.before_output(store, project_id, needs)
        except StorageError as error:
            self.warn(f"{error} Your change is stored, and the next command does the work that follows from it.")

    def before_output(self, store: Store, project_id: int, needs: str) -> None:
        if needs == NOTHING or store.is_read_only:
            return
        with failures.unless_deleted(store, project_id):
            self._catch_up(store, project_id, needs)

    def _catch_up(self, store: Store, project_id: int, needs: str) -> None:
        self._advance(store, project_id)
        if needs == ALERTS and (failure := worker.catch_up(store, project_id, lanes.WATCH)):
            self.warn(failure)
        if needs in (SCORES, ERRORS):
            for kind, title in ((lanes.SCORE_ALL, "Scoring every essay"), (lanes.SCREEN, "Checking every essay")):
                with self.bar(title) as report:
                    worker.insist(store, project_id, kind, report, self.workers)
        if needs == ERRORS:
            with self.bar("Finding errors") as report:
                detecting.check_all(store, project_id, report)

    def _advance(self, store: Store, project_id: int) -> None:
        with self.bar("Training and picking the next batch") as report:
            if failure := worker.work_alone(store, project_id, report):
                self.warn(failure)
