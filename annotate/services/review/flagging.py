"""Screen a project's essays, and keep the flags."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from annotate import parallel
from annotate.domain import Project
from annotate.engine.screening import GAMING, INFLATED
from annotate.engine.screening.screen import Finding, Screens, with_copies
from annotate.parallel import HERE, Progress, Workers
from annotate.services import changes
from annotate.services.reads import opinions, prompts
from annotate.store import Database, Store, essays, flags, projects, replies, resubmissions, versions
from annotate.store.flags import Flagged

# Of the progress shown. The rest is the search for copies.
CHECKING_SHARE = 0.95


def screens_of(store: Store, project: Project) -> Screens:
    """They learn from the essays that the project began with, so late ones change nothing for the others."""
    return _fitted(store, project.id, project.rubric.task, project.rubric.source)


@lru_cache(maxsize=1)
def _fitted(store: Store, project_id: int, task: str, source: str) -> Screens:
    with store.reading() as db:
        project = projects.get(db, project_id)
    named = _prompts(store, project, range(project.pool_end)) if project.task_column else None
    fetch = partial(_texts, store, project_id)
    return Screens.fit(project.pool_end, lambda ranks: parallel.fetched_batches(ranks, fetch), named, task, source)


def _texts(store: Store, project_id: int, ranks: Sequence[int]) -> list[str]:
    with store.reading() as db:
        return essays.texts_by_rank(db, project_id, ranks)


def _prompts(store: Store, project: Project, ranks: Sequence[int]) -> list[str]:
    with store.reading() as db:
        return prompts.of_stored(db, project, essays.ids_by_rank(db, project.id, ranks))


def start_again(db: Database, project_id: int) -> None:
    flags.forget_sketches(db, project_id)
    projects.update(db, project_id, screened=0)


def screen_all(store: Store, project_id: int, progress: Progress = lambda _: None, workers: Workers = HERE) -> None:
    """Work that was interrupted goes on where it stopped. If the task or source changes, it is left to the next job."""
    with store.reading() as db:
        project, count = projects.get(db, project_id), essays.rank_count(db, project_id)
        missing = sorted(set(range(count)) - flags.sketched(db, project_id))

    def is_outdated(db: Database) -> bool:
        now = projects.get(db, project_id).rubric
        return (now.task, now.source) != (project.rubric.task, project.rubric.source)

    def calls(some: Iterator[int]) -> Iterator[tuple[Screens, list[int], list[str], list[str]]]:
        for ranks, texts in parallel.batches_with_texts(list(some), partial(_texts, store, project_id)):
            yield screens_of(store, project), ranks, texts, _prompts(store, project, ranks)

    done = 0
    for findings in parallel.share_out(workers, _check, calls, missing):
        with store.writing() as db:
            if is_outdated(db):
                return
            flags.add_sketches(db, project_id, findings)
        done += len(findings)
        progress(CHECKING_SHARE * done / len(missing))
    found = _with_copies(store, project_id, count)
    with store.writing() as db:
        if not is_outdated(db) and count == essays.rank_count(db, project_id):
            flags.replace_all(db, project_id, _with_models(db, project_id, found))
            projects.update(db, project_id, screened=count)
            changes.set_off(db, project_id, changes.FLAGS)


def follow_model(db: Database, project_id: int) -> bool:
    """Flag what the model in use finds inflated, and what plays to a language model. True if a flag changed."""
    if not any(ranks or flags.any_with(db, project_id, flag) for flag, ranks in _by_models(db, project_id).items()):
        return False
    old = flags.of_project(db, project_id)
    others = {
        rank: each._replace(flags=tuple(flag for flag in each.flags if flag not in (INFLATED, GAMING)))
        for rank, each in old.items()
    }
    flags.replace_all(db, project_id, _with_models(db, project_id, others))
    return flags.of_project(db, project_id) != old


def _by_models(db: Database, project_id: int) -> dict[str, set[int]]:
    source = replies.in_use(db, project_id)
    gaming = opinions.gaming(db, projects.get(db, project_id), source.request) if source else set()
    return {INFLATED: versions.inflated(db, project_id), GAMING: gaming}


def _with_models(db: Database, project_id: int, others: dict[int, Flagged]) -> dict[int, Flagged]:
    """A released flag stays, or the next model could hold the same essay again."""
    old, erased = flags.of_project(db, project_id), essays.erased_ranks(db, project_id)
    found = {rank: each for rank, each in others.items() if each.flags}
    for flag, ranks in _by_models(db, project_id).items():
        released = {rank for rank, each in old.items() if each.released and flag in each.flags}
        for rank in (ranks | released) - erased:
            own = found.get(rank, Flagged(()))
            found[rank] = own._replace(flags=(*own.flags, flag))
    return found


def _check(screens: Screens, ranks: list[int], texts: list[str], named: list[str]) -> list[tuple[int, Finding]]:
    return list(zip(ranks, screens.check(texts, named), strict=True))


def _with_copies(store: Store, project_id: int, count: int) -> dict[int, Flagged]:
    with store.reading() as db:
        own, students = flags.sketches(db, project_id)[:count], essays.students_by_rank(db, project_id)
        resubmitted = resubmissions.authors_by_rank(db, project_id)
    authors = np.arange(len(students))
    for rank, writers in resubmitted.items():  # Nobody copies from their own earlier version.
        students[rank] = len(writers)
        if len(writers) == 1:
            authors[rank] = -min(writers)
    found = with_copies(list(map(Finding._make, own)), students, authors)
    return {rank: Flagged(names, like) for rank, (names, like) in enumerate(found) if names}
