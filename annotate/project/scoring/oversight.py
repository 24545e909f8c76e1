"""What a lead can do about a scorer: pause them, withdraw their reads, undo that, or waive qualification."""

from annotate.errors import NotInItem
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.cycle import rounds
from annotate.project.reads import moves
from annotate.project.scoring.access import person_named, set_member
from annotate.store import examples, leases, reads, standings
from annotate.store.people import Person


def pause(edit: Edit, name: str) -> None:
    person = person_named(edit.db, name)
    _pause(edit, person)
    edit.make(changes.STANDING, f"Paused {person.name}.")


def resume(edit: Edit, name: str) -> None:
    person = person_named(edit.db, name)
    standings.change(edit.db, edit.project.id, person.id, paused=False)
    edit.make(changes.STANDING, f"Resumed {person.name}.")


def waive(edit: Edit, name: str) -> None:
    person = person_named(edit.db, name)
    standings.change(edit.db, edit.project.id, person.id, qualified=True)
    leases.release(edit.db, person.id, edit.project.id)
    edit.make(changes.STANDING, f"Let {person.name} score without qualifying.")


def withdraw(edit: Edit, name: str) -> None:
    db, project_id, person = edit.db, edit.project.id, person_named(edit.db, name)
    changes.check(edit.project, changes.WITHDRAW)
    with moves.asking(edit):
        count = reads.withdraw(db, project_id, person.id)
    _pause(edit, person)  # In every item of a test, whether or not they have read any of it.
    if not count:
        raise NotInItem(f"{person.name} has no reads to withdraw here.")
    action = f"Withdrew {count:,} of {person.name}'s reads, and paused them."
    keyed = [each.essay for each in examples.of_project(db, project_id) if _has_read(edit, person, each.essay_id)]
    if keyed:
        action += (
            f" Check the scores of these examples, which they had read: {', '.join(keyed)}. An example is not read "
            "again, so regrade it if its student should have a person's score."
        )
    edit.make(changes.WITHDRAW, action)
    rounds.after_taking_back(db, edit.project)


def restore(edit: Edit, name: str) -> None:
    """Reads that others made meanwhile become second reads."""
    person = person_named(edit.db, name)
    changes.check(edit.project, changes.WITHDRAW)
    with moves.asking(edit):
        count = reads.restore(edit.db, edit.project.id, person.id)
    standings.change(edit.db, edit.project.id, person.id, paused=False)
    if not count:
        raise NotInItem(f"{person.name} has no withdrawn reads here.")
    edit.make(changes.WITHDRAW, f"Restored {person.name}'s withdrawn reads, and resumed them.")
    rounds.after_taking_back(edit.db, edit.project)


def take_off(edit: Edit, name: str) -> None:
    set_member(edit, name, False)


ACTIONS = {each.__name__: each for each in (pause, resume, withdraw, restore, waive, take_off)}


def _pause(edit: Edit, person: Person) -> None:
    standings.change(edit.db, edit.project.id, person.id, paused=True)
    leases.release(edit.db, person.id, edit.project.id)


def _has_read(edit: Edit, person: Person, essay_id: int) -> bool:
    every = reads.history_of_essay(edit.db, essay_id)
    return any(read.person_id == person.id and read.purpose.is_sampled for read in every)
