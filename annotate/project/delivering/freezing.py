"""Freeze a model, reopen a project, and give out the scores of a model that has learned since."""

from contextlib import nullcontext

from annotate.errors import AnnotateError
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.cycle import rounds
from annotate.project.jobs import lanes
from annotate.project.reads import moves
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import PENDING, Scorebook, owed_a_read
from annotate.store import deliveries, essays, exams, jobs, projects, rereads, versions
from annotate.store.database import Database
from annotate.store.essays import Entry

STAYING = "A score that is out changes only if a person reads that work, or if you agree to it."


def freeze(edit: Edit) -> None:
    """The open round closes, and nothing can set the model learning again but `reopen`."""
    db, project = edit.db, edit.project
    if project.is_frozen:
        raise AnnotateError("The project is frozen already.")
    version = versions.latest(db, project.id)
    if version is None:
        raise AnnotateError("There is no model to freeze yet. It is trained when the first round has been scored.")
    is_screened = project.screened == essays.rank_count(db, project.id)
    if not version.scored_all or not is_screened or jobs.unfinished(db, project.id, lanes.ADVANCE):
        raise AnnotateError("The essays are still being scored and checked. Try again in a moment.")
    rounds.close_open(db, project)
    projects.update(db, project.id, frozen_model=version.id, freezes=project.freezes + 1, is_out=True)
    edit.make(changes.FREEZE, f"Froze {version.name}.")


def reopen(edit: Edit) -> None:
    """Audit reads become ordinary hand scores, so another freeze needs a fresh audit."""
    db, project = edit.db, edit.project
    if project.is_learning:
        raise AnnotateError("The project is not frozen, and its model is still learning.")
    audit = " Its audit no longer counts." if deliveries.audit(db, project.id) else ""
    rounds.close_open(db, project)
    deliveries.drop_audit(db, project.id)
    with moves.asking(edit) if project.frozen_over else nullcontext():
        projects.update(db, project.id, frozen_model=None)
        _count_every_read(db, project.id)
    rereads.drop_unread(db, project.id)
    if project.item:
        exams.set_audit(db, project.item.exam_id, ())
    edit.make(changes.REOPEN, f"Reopened the project, so the model learns again.{audit}")
    if project.is_out:
        edit.tell(STAYING)


def outdated(db: Database, ledger: Ledger) -> list[Entry]:
    """Essays that have the score of an earlier model, to which the one that now meets the goal gives another."""
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    if version is None or not (project.is_settled and project.is_out and ledger.trusts_machine):
        return []
    entries = essays.by_id(db, deliveries.outdated(db, project.id, version))
    with_people = ledger.begun | owed_a_read(db, ledger) if entries else set()
    return [entry for entry in entries if entry.rank not in with_people and entry.id not in ledger.rulings]


def overruled(db: Database, ledger: Ledger) -> list[Entry]:
    """Essays that a person scored otherwise during a freeze before workspace format 8, which changed no score."""
    if not ledger.project.frozen_over:
        return []
    entries = [
        entry for entry in essays.with_ranks(db, ledger.project.id, ledger.begun) if entry.id not in ledger.rulings
    ]
    book = Scorebook.of_scores(db, ledger, entries)
    pairs = ((entry, book.by_hand(entry), book.score(entry)) for entry in entries)
    return [
        entry
        for entry, read, given in pairs
        if read != PENDING and (read.points, read.code) != (given.points, given.code)
    ]


def rescore(edit: Edit) -> None:
    """Change the scores of the `outdated` and the `overruled`."""
    db, project, ledger = edit.db, edit.project, Ledger.load(edit.db, edit.project)
    by_machine, version = outdated(db, ledger), versions.delivered(db, project.id)
    if version and (by_machine or overruled(db, ledger)):
        with moves.asking(edit):
            deliveries.put_predicted(db, project.id, version, [entry.id for entry in by_machine])
            _count_every_read(db, project.id)
        edit.make(changes.RESCORE, f"Brought the scores up to date with {version.name}, and with every read.")


def _count_every_read(db: Database, project_id: int) -> None:
    deliveries.drop_hand_scores(db, project_id)
    projects.update(db, project_id, frozen_over=0)
