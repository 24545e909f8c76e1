"""After a restore: erase and remove again what was erased and removed since the backup."""

from collections.abc import Callable, Sequence

from annotate.files.wording import some
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.intake import erasing
from annotate.project.scoring import access
from annotate.store import backups, examples, projects, removals, resubmissions
from annotate.store.database import Store

ACTOR = "Restore"
UNKNOWN = (
    "The workspace that this backup came from was not found, nor any note of what was erased or removed since. "
    "So all is as it was at the time of the backup, and the links of that time work."
)


def finish(store: Store, score_first: Callable[[int], None] = lambda _: None) -> list[str]:
    """Returns what was done. It is due until it has ended, so the next opening takes it up after a kill.

    `score_first` gets each project that is about to lose essays, whose machine scores can never be made afterwards.
    """
    with store.reading() as db:
        due = backups.due_after_restore(store, db)
    if due is None or store.is_read_only:
        return []
    said = []
    with store.writing() as db:
        for name in removals.people_to_remove(db, due):
            access.remove(db, ACTOR, name)
            said.append(f"Removed {name} again.")
        if count := removals.end_links(db, due):
            said.append(f"Ended again the links that were replaced since the backup: {count:,}.")
        by_project = removals.essays_to_erase(db, due)
    for project_id in by_project:
        score_first(project_id)
        with erasing.removing(store, [project_id], ACTOR, "What was erased since the backup is erased") as (
            edit,
            texts,
        ):
            said += _erase(edit.items[0], removals.essays_to_erase(edit.db, due).get(project_id, []), texts)
    removals.note(store, due)
    with store.writing() as db:
        backups.end_restore(db)
    return said


def _erase(edit: Edit, names: Sequence[str], texts: list[str]) -> list[str]:
    """The essay that took one's place in the qualification set may be newer than the backup."""
    said = [f"Erased again in {edit.project.name!r}: {len(names):,} ({some(names)})."]
    qualifying = examples.of_project(edit.db, edit.project.id, examples.QUALIFICATION_SETS[0])
    students = (resubmissions.versions(edit.db, each.essay_id)[-1] for each in qualifying)
    if edit.project.policy.qualification and any(student.name in names for student in students):
        projects.update(edit.db, edit.project.id, qualification=False)
        edit.make(changes.RULES, action := "Turned qualification off, as an essay of its set is erased.")
        said.append(action)
    for name in names:
        erasing.erase(Edit(edit.db, edit.current, ACTOR), name, texts)
    return said
