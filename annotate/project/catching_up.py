"""Who does the work that a change sets off: the server's workers, or the command or script itself."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from annotate.parallel import HERE, Progress, Workers
from annotate.project import worker
from annotate.project.checks import detecting
from annotate.project.jobs import failures, lanes
from annotate.project.outputs.formats import ALERTS, ERRORS, NOTHING, ROUNDS, SCORES
from annotate.store import essays, projects, rounds
from annotate.store.database import StorageError, Store

TITLES = {lanes.SCORE_ALL: "Scoring every essay", lanes.SCREEN: "Checking every essay"}
# Checking so many essays for flags takes a few seconds.
QUICK_TO_CHECK = 5000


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
        if _is_plan_due_flags(store, project_id):
            self._insist(store, project_id, lanes.SCREEN)
        self._advance(store, project_id)
        if _is_plan_due_flags(store, project_id, between_rounds=True):
            self._insist(store, project_id, lanes.SCREEN)
            self._advance(store, project_id)
        if needs == ALERTS and (failure := worker.catch_up(store, project_id, lanes.WATCH)):
            self.warn(failure)
        if needs in (SCORES, ERRORS):
            self._insist(store, project_id, lanes.SCORE_ALL)
            self._insist(store, project_id, lanes.SCREEN)
            self._advance(store, project_id)  # New flags and late essays can change the plan, and so can a new model.
            self._insist(store, project_id, lanes.SCORE_ALL)
        if needs == ERRORS:
            with self.bar("Finding errors") as report:
                detecting.check_all(store, project_id, report)

    def _insist(self, store: Store, project_id: int, kind: str) -> None:
        with self.bar(TITLES[kind]) as report:
            worker.insist(store, project_id, kind, report, self.workers)

    def _advance(self, store: Store, project_id: int) -> None:
        with self.bar("Training and picking the next batch") as report:
            if failure := worker.work_alone(store, project_id, report):
                self.warn(failure)


def _is_plan_due_flags(store: Store, project_id: int, between_rounds: bool = False) -> bool:
    """The plan counts flagged essays among its reads. A large pool is checked only when nothing else is left to do."""
    with store.reading() as db:
        project, count, latest = (
            projects.get(db, project_id),
            essays.rank_count(db, project_id),
            rounds.latest(db, project_id),
        )
    if not project.is_planned or project.screened == count or latest is None or latest.is_open:
        return False
    return between_rounds or count <= QUICK_TO_CHECK
