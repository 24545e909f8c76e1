"""Everything that can be taken out of a project, by name. Downloads, commands and the API all go by this table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from annotate.files.rubrics import rubric_toml
from annotate.files.writing import Sheet
from annotate.project.checks import alerts
from annotate.project.delivering import review_queue
from annotate.project.intake import submitted, undoing
from annotate.project.modelling import saved
from annotate.project.outputs import feedback, feedback_pages, grades, history, reporting, rsmeval, travelling
from annotate.project.reads.ledger import Ledger
from annotate.project.scoring import adjudication, batches, examples
from annotate.project.signals import opinions
from annotate.store import uploads
from annotate.store.database import Database, Store
from annotate.store.projects import Project

# What must be up to date before an output is made.
NOTHING, ROUNDS, ALERTS, SCORES, ERRORS = "nothing", "rounds", "alerts", "scores", "errors"


class Table(NamedTuple):
    make: Callable[[Store, Project], Sheet]
    needs: str = NOTHING


class Document(NamedTuple):
    """`make` also takes the columns of any subgroups."""

    make: Callable[[Store, Project, Sequence[str]], bytes]
    needs: str = NOTHING


def _query(make: Callable[[Database, Project], Sheet]) -> Callable[[Store, Project], Sheet]:
    def run(store: Store, project: Project) -> Sheet:
        with store.reading() as db:
            return make(db, project)

    return run


def _batch(**options: Any) -> Table:
    return Table(_query(partial(batches.sheet, **options)), ROUNDS)


TABLES = {
    "scores": Table(grades.sheet, SCORES),
    "scores-with-essays": Table(partial(grades.sheet, with_text=True), SCORES),
    "feedback": Table(feedback.sheet, ERRORS),
    "reads": Table(_query(history.all_reads)),
    "log": Table(_query(history.log)),
    "uploads": Table(_query(lambda db, project: undoing.sheet(uploads.of_project(db, project.id)))),
    "unreadable": Table(_query(submitted.unreadable)),
    "flags": Table(_query(lambda db, project: review_queue.sheet(db, Ledger.load(db, project))), SCORES),
    "alerts": Table(_query(alerts.sheet), ALERTS),
    "replies": Table(_query(lambda db, project: opinions.sheet(db, Ledger.load(db, project)))),
    "disputes": Table(_query(lambda db, project: adjudication.sheet(db, Ledger.load(db, project)))),
    "examples": Table(_query(examples.sheet)),
    "batch": _batch(),
    "batch-blind": _batch(blind=True),
    "second-reads-blind": _batch(blind=True, second_reader=""),
    "queue-blind": _batch(blind=True, review=True),
}
DOCUMENTS = {
    "report.html": Document(lambda *given: reporting.report(*given).html(), SCORES),
    "rsmeval.zip": Document(rsmeval.archive, SCORES),
    "feedback.html": Document(lambda store, project, _: feedback.page(store, project), ERRORS),
    "feedback.zip": Document(lambda store, project, _: feedback_pages.archive(store, project), ERRORS),
    "marks.json": Document(lambda store, project, _: feedback.marks_file(store, project)),
    "saved.model": Document(lambda store, project, _: saved.dump([travelling.of_project(store, project)]), SCORES),
    "rubric.toml": Document(lambda _, project, __: rubric_toml(project.rubric).encode()),
}
