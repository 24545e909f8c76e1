"""Freeze a model and its scores, and reopen."""

from collections.abc import Sequence

from annotate.errors import AnnotateError
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.cycle import rounds
from annotate.project.jobs import lanes
from annotate.project.reads import scorebook
from annotate.project.reads.ledger import Ledger
from annotate.store import deliveries, essays, exams, jobs, projects, rereads, versions
from annotate.store.database import Database, StorageError, Store


def freeze(edit: Edit) -> None:
    """The open round closes. Scores that are pending are sealed when they come."""
    db, project = edit.db, edit.project
    changes.check(project, changes.FREEZE)
    version = versions.latest(db, project.id)
    if version is None:
        raise AnnotateError("There is no model to freeze yet. It is trained when the first round has been scored.")
    is_screened = project.screened == essays.rank_count(db, project.id)
    if not version.scored_all or not is_screened or jobs.unfinished(db, project.id, lanes.ADVANCE):
        raise AnnotateError("The essays are still being scored and checked. Try again in a moment.")
    rounds.close_open(db, project)
    projects.update(db, project.id, frozen_model=version.id, freezes=project.freezes + 1)
    edit.make(changes.FREEZE, f"Froze {version.name}.")


def seal(store: Store, project_ids: Sequence[int]) -> str:
    """After a freeze, which stands whatever fails here. Returns what to add to its outcome."""
    try:
        for project_id in project_ids:
            scorebook.seal_all(store, project_id)
    except StorageError as error:
        return f" It is frozen, but its scores are not all stored yet, which the next export finishes. {error}"
    return ""


def reopen(edit: Edit) -> None:
    """Audit reads become ordinary hand scores, so another freeze needs a fresh audit."""
    db, project = edit.db, edit.project
    rounds.close_open(db, project)
    deliveries.unseal(db, project.id)
    projects.update(db, project.id, frozen_model=None)
    rereads.drop_unread(db, project.id)
    if project.item:
        exams.set_audit(db, project.item.exam_id, ())
    edit.make(changes.REOPEN, "Reopened the project. Its scores may change again.")


def differing(db: Database, ledger: Ledger) -> list[str]:
    """Essays outside the audit whose hand score is not the one that was delivered."""
    if not ledger.project.is_frozen:
        return []
    audit, sealed = set(ledger.audit), deliveries.sealed(db, ledger.project.id, ledger.cases)
    found = []
    for entry in essays.by_id(db, sorted(sealed.keys() - ledger.rulings.keys())):
        case, delivered = ledger.case_of(entry), sealed[entry.id]
        is_scored = entry.rank not in audit and case is not None and case.is_final
        if is_scored and case and (case.outcome.points, case.outcome.code) != (delivered.points, delivered.code):
            found.append(entry.name)
    return found
