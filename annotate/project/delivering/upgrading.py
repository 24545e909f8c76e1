"""Before workspace format 8, machine scores were not stored. Those that may be out are, when it is first opened."""

from annotate.project.delivering import settling
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import owed_a_read
from annotate.store import deliveries, events, projects, rounds, uploads, versions
from annotate.store.database import Database, Store, get_value
from annotate.store.projects import Project
from annotate.store.versions import Version

# Set by that format's script.
UNSETTLED = "unsettled"
# Formats 4 to 7 keep the lead's choice nowhere but in their log, so this is stored data, whatever the log says today.
LOGGED_AS_NOT_HOLDING = "Set flagged essays to be scored as usual."


def store_scores(store: Store) -> None:
    with store.reading() as db:
        if get_value(db, UNSETTLED) is None:
            return
    with store.reading() if store.is_read_only else store.writing() as db:  # The first is of a private copy.
        for project in projects.ready(db):
            ledger, version = Ledger.load(db, project), versions.delivered(db, project.id)
            if version and (due := settling.find_due(db, ledger, version)):
                settling.keep(db, ledger, due)
                projects.update(db, project.id, is_out=True)
            elif version and not project.is_frozen and _was_ready_before_late_work(db, project):
                _keep_earlier_scores(db, ledger, version)
            if all(event.action != LOGGED_AS_NOT_HOLDING for event in events.of_project(db, project.id)):
                projects.update(db, project.id, holds_flagged=True)  # Format 4 left it off, as scores could be out.
        db.table("workspace").delete(UNSETTLED)


def _was_ready_before_late_work(db: Database, project: Project) -> bool:
    """Late essays used to withdraw the verdict. That no round was open when they came shows that there had been one."""
    late = (each for each in uploads.of_project(db, project.id) if each.kind == uploads.ESSAYS)
    return project.stops_at_goal and any(rounds.were_over_at(db, project.id, each.created_at) for each in late)


def _keep_earlier_scores(db: Database, ledger: Ledger, version: Version) -> None:
    project, taken = ledger.project, ledger.begun | owed_a_read(db, ledger)
    lacking = deliveries.lacking(db, project.id).tolist()
    first = [essay_id for essay_id, rank in lacking if rank < project.pool_end and rank not in taken]
    deliveries.put_predicted(db, project.id, version, first)
    projects.update(db, project.id, is_out=True)
