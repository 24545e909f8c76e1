"""Who does the work that a change sets off: the server's workers, or the command or script itself."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial

from annotate.parallel import HERE, Progress, Workers
from annotate.services import lanes, worker
from annotate.services.exports.formats import ALERTS, ERRORS, NOTHING, ROUNDS, SCORES
from annotate.services.review import detecting
from annotate.services.training import designs
from annotate.store import StorageError, Store, essays, exams, jobs, projects, rounds

TITLES = {
    lanes.ADVANCE: "Training and picking the next batch",
    lanes.SETTLE: "Storing the scores",
    lanes.SCORE_ALL: "Scoring every essay",
    lanes.SCREEN: "Checking every essay",
    lanes.DRAFT_COMMENTS: "Finding comments that fit",
    lanes.BALANCE: "Sharing out the test's next reads",
}
# Checking so many essays for flags takes a few seconds.
QUICK_TO_CHECK = 5000


def no_bar(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda _: None)


@dataclass(frozen=True)
class InlineJobs:
    """The work is done at once, in this process, so that no server is needed."""

    warn: Callable[[str], None]
    bar: Callable[[str], AbstractContextManager[Progress]] = no_bar
    workers: Workers = HERE

    def after_change(self, store: Store, *project_ids: int, needs: str = ROUNDS) -> None:
        """The change is stored by now, so nothing that fails here is an error."""
        try:
            self.before_output(store, *project_ids, needs=needs)
        except StorageError as error:
            self.warn(f"{error} Your change is stored, and the next command does the work that follows from it.")

    def before_output(self, store: Store, *project_ids: int, needs: str) -> None:
        """For one project, or for all the items of a test."""
        if needs == NOTHING or store.is_read_only:
            return
        for project_id in project_ids:
            with lanes.unless_deleted(store, project_id):
                self._catch_up(store, project_id, needs)
                if project_id == project_ids[-1]:
                    self._balance(store, project_id)

    def _catch_up(self, store: Store, project_id: int, needs: str) -> None:
        do = partial(self._do, store, project_id)
        if _is_plan_due_flags(store, project_id):
            do(lanes.SCREEN)
        do(lanes.ADVANCE)
        if _is_plan_due_flags(store, project_id, between_rounds=True):
            do(lanes.SCREEN, lanes.ADVANCE)
        if needs == ALERTS and (failure := worker.catch_up(store, project_id, lanes.WATCH)):
            self.warn(failure)
        if needs in (SCORES, ERRORS):  # New flags and late essays can change the plan, and so can a new model.
            do(lanes.SCORE_ALL, lanes.SCREEN, lanes.ADVANCE, lanes.SCORE_ALL, lanes.ADVANCE)
        if needs == ERRORS:
            do(lanes.DRAFT_COMMENTS)
            with self.bar("Finding errors") as report:
                detecting.check_all(store, project_id, report)

    def _balance(self, store: Store, project_id: int) -> None:
        """Planning a test's total checks its items for flags, which can send them back to their own plans."""
        while waiting := _waiting_in_the_test(store, project_id):
            self._do(store, *waiting)

    def _do(self, store: Store, project_id: int, *kinds: str) -> None:
        for kind in kinds:
            with self.bar(TITLES[kind]) as report:
                work = worker.work_alone if kind == lanes.ADVANCE else partial(worker.catch_up, kind=kind)
                if kind in (lanes.SCORE_ALL, lanes.SCREEN):
                    worker.insist(store, project_id, kind, report, self.workers)
                elif failure := work(store, project_id, report=report):
                    self.warn(failure)


def _is_plan_due_flags(store: Store, project_id: int, between_rounds: bool = False) -> bool:
    """The plan counts flagged essays among its reads. A large pool is checked only when nothing else is left to do."""
    with store.reading() as db:
        project, latest = projects.get(db, project_id), rounds.latest(db, project_id)
        count = essays.rank_count(db, project_id)
    if not designs.of(project).plans_flagged or project.screened == count or latest is None or latest.is_open:
        return False
    return between_rounds or count <= QUICK_TO_CHECK


def _waiting_in_the_test(store: Store, project_id: int) -> tuple[int, str] | None:
    """An item of this project's test, and the kind of job that it waits for. Their own rounds come first."""
    with store.reading() as db:
        item = projects.get(db, project_id).item
        ids = exams.item_ids(db, item.exam_id) if item else []
        due = (
            (each, kind)
            for kind in (lanes.ADVANCE, lanes.BALANCE, lanes.SETTLE)
            for each in ids
            if jobs.unfinished(db, each, kind)
        )
        return next(due, None)
