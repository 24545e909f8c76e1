"""Keep a project's reads between one look and the next, so that a page fetches only those that are new.

Reads are only ever added. What else can change one (a withdrawal, an undone upload, an erasure, another rule) is rare,
and makes the next look start afresh.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from annotate.domain import Case, Project, Read
from annotate.domain.case import cases_from
from annotate.services.reads.ledger import Ledger
from annotate.store import Database, Store, projects, reads

PROJECTS_KEPT = 16


@dataclass(frozen=True)
class _Look:
    """It is never changed, so threads can share it."""

    basis: object
    history: dict[int, Read]
    cases: dict[int, Case]


def ledger(store: Store, db: Database, project: Project) -> Ledger:
    """Never after the transaction has written, since that may yet be rolled back."""
    shelf, basis = _shelf(store, project.id), (project.policy, reads.circumstances(db, project.id))
    last = shelf[0]
    newest = next(reversed(last.history), 0)
    is_ahead = newest > reads.newest_id(db, project.id)  # Another thread has seen a later state than this one sees.
    if last.basis != basis or is_ahead:
        last, newest = _Look(basis, {}, {}), 0
    history = reads.history_after(db, project.id, last.history)
    touched = {read.essay_id for read in history.values() if read.id > newest}
    cases = last.cases
    if touched:
        fresh = cases_from(
            project.policy, reads.standing([each for each in history.values() if each.essay_id in touched])
        )
        cases = dict(sorted(({key: case for key, case in cases.items() if key not in touched} | fresh).items()))
    shelf[0] = _Look(basis, history, cases)
    return Ledger.of(db, project, list(history.values()), cases)


@contextmanager
def writing(store: Store, project_id: int) -> Iterator[tuple[Database, Ledger]]:
    """A write that needs the ledger. Scorers wait only while the last moment's reads are fetched."""
    with store.reading() as db:
        ledger(store, db, projects.get(db, project_id))
    with store.writing() as db:
        yield db, ledger(store, db, projects.get(db, project_id))


@lru_cache(maxsize=PROJECTS_KEPT)
def _shelf(_store: Store, _project_id: int) -> list[_Look]:
    return [_Look(None, {}, {})]
