"""Screen a project's essays, and keep the flags."""

from functools import lru_cache

from annotate.parallel import HERE, Progress, Workers
from annotate.screening.screen import SAMPLE, Finding, Screen, with_copies
from annotate.store import essays, flags, projects
from annotate.store.database import Database, Store
from annotate.store.flags import Flagged
from annotate.store.projects import Project

CHUNK = 1000


def screen_of(store: Store, project: Project) -> Screen:
    """It learns from the essays that the project began with, so late ones change nothing for the others."""
    return _fitted(store, project.id, min(project.pool_end, SAMPLE), project.rubric.task, project.rubric.source)


@lru_cache(maxsize=1)
def _fitted(store: Store, project_id: int, size: int, task: str, source: str) -> Screen:
    with store.reading() as db:
        texts = essays.texts_by_rank(db, project_id, range(size))
    return Screen.fit(texts, task, source)


def start_again(db: Database, project_id: int) -> None:
    flags.forget_sketches(db, project_id)
    projects.update(db, project_id, screened=0)


def screen_all(store: Store, project_id: int, progress: Progress = lambda _: None, workers: Workers = HERE) -> None:
    """Work that was interrupted goes on where it stopped. If the task or source changes, it is left to the next job."""
    with store.reading() as db:
        project, count = projects.get(db, project_id), essays.rank_count(db, project_id)
        missing = sorted(set(range(count)) - flags.sketched(db, project_id))

    def texts(ranks: list[int]) -> list[str]:
        with store.reading() as db:
            return essays.texts_by_rank(db, project_id, ranks)

    def is_outdated(db: Database) -> bool:
        now = projects.get(db, project_id).rubric
        return (now.task, now.source) != (project.rubric.task, project.rubric.source)

    parts = [missing[start : start + CHUNK] for start in range(0, len(missing), CHUNK)]
    calls = ((screen_of(store, project), texts(ranks)) for ranks in parts)
    for done, (ranks, findings) in enumerate(zip(parts, workers.map(Screen.check, calls), strict=True), 1):
        with store.writing() as db:
            if is_outdated(db):
                return
            flags.add_sketches(db, project_id, zip(ranks, findings, strict=True))
        progress(done / (len(parts) + 1))
    found = _with_copies(store, project_id, count)
    with store.writing() as db:
        if not is_outdated(db) and count == essays.rank_count(db, project_id):
            flags.replace_all(db, project_id, found)
            projects.update(db, project_id, screened=count)


def _with_copies(store: Store, project_id: int, count: int) -> dict[int, Flagged]:
    with store.reading() as db:
        own, students = flags.sketches(db, project_id)[:count], essays.students_by_rank(db, project_id)
    found = with_copies(list(map(Finding._make, own)), students)
    return {rank: Flagged(names, like) for rank, (names, like) in enumerate(found) if names}
