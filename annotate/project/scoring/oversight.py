"""What a lead can do about a scorer: pause them, withdraw their reads, undo that, or waive qualification."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotate.errors import AnnotateError
from annotate.project.cycle import rounds, second_reads
from annotate.project.jobs import lanes
from annotate.project.scoring.access import clean_name
from annotate.store import events, examples, leases, people, projects, reads, standings, versions
from annotate.store.database import Database, Store
from annotate.store.people import Person
from annotate.store.reads import FIRST, SECOND


def pause(store: Store, project_id: int, actor: str, name: str) -> str:
    with _acting_on(store, name) as (db, person):
        _pause(db, project_id, person)
        return _logged(db, project_id, actor, f"Paused {person.name}.")


def resume(store: Store, project_id: int, actor: str, name: str) -> str:
    with _acting_on(store, name) as (db, person):
        standings.change(db, project_id, person.id, paused=False)
        return _logged(db, project_id, actor, f"Resumed {person.name}.")


def waive(store: Store, project_id: int, actor: str, name: str) -> str:
    with _acting_on(store, name) as (db, person):
        standings.change(db, project_id, person.id, qualified=True)
        leases.release(db, person.id, project_id)
        return _logged(db, project_id, actor, f"Let {person.name} score without qualifying.")


def withdraw(store: Store, project_id: int, actor: str, name: str) -> str:
    with _acting_on(store, name) as (db, person):
        if not (count := reads.withdraw(db, project_id, person.id)):
            raise AnnotateError(f"{person.name} has no reads to withdraw in this project.")
        _pause(db, project_id, person)
        _after_change(db, project_id)
        action = f"Withdrew {count:,} of {person.name}'s reads, and paused them."
        own = (read for read in reads.history(db, project_id) if read.person_id == person.id)
        scored = {read.essay_id for read in own if read.purpose in (FIRST, SECOND)}
        keyed = [example.essay for example in examples.of_project(db, project_id) if example.essay_id in scored]
        check = f" Check the scores of these examples, which they had read: {', '.join(keyed)}." if keyed else ""
        return _logged(db, project_id, actor, action + check)


def restore(store: Store, project_id: int, actor: str, name: str) -> str:
    """Reads that others made meanwhile become second reads."""
    with _acting_on(store, name) as (db, person):
        if not reads.restore(db, project_id, person.id):
            raise AnnotateError(f"{person.name} has no withdrawn reads in this project.")
        standings.change(db, project_id, person.id, paused=False)
        _after_change(db, project_id)
        return _logged(db, project_id, actor, f"Restored {person.name}'s withdrawn reads, and resumed them.")


@contextmanager
def _acting_on(store: Store, name: str) -> Iterator[tuple[Database, Person]]:
    with store.writing() as db:
        if (person := people.named(db, clean_name(name, "scorer"))) is None:
            raise AnnotateError(f"There is nobody named {name!r} in this workspace.")
        yield db, person


def _pause(db: Database, project_id: int, person: Person) -> None:
    standings.change(db, project_id, person.id, paused=True)
    leases.release(db, person.id, project_id)


def _after_change(db: Database, project_id: int) -> None:
    project = projects.get(db, project_id)
    project.check_not_frozen("withdraw or restore reads")
    versions.retire(db, project_id, reads.withdrawn_ids(db, project_id))
    rounds.requeue(db, project)
    second_reads.redraw(db, project)
    rounds.after_reads(db, project)
    lanes.retrain(db, project_id)


def _logged(db: Database, project_id: int, actor: str, action: str) -> str:
    events.add(db, project_id, actor, action)
    return action
