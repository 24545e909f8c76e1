"""The tables and documents that every item has, by name. A test's are its items' put together."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from annotate.domain import Project
from annotate.files import Sheet
from annotate.services.exports import evaluation, feedback, grades
from annotate.services.first_reader import findings
from annotate.services.intake import resubmissions
from annotate.services.reads import Ledger
from annotate.services.review import alerts, review_queue
from annotate.services.scoring import adjudication, by_file, examples, groups
from annotate.store import Database, Store

# What must be up to date before an output is made.
NOTHING, ROUNDS, ALERTS, SCORES, ERRORS = "nothing", "rounds", "alerts", "scores", "errors"


class Table(NamedTuple):
    make: Callable[[Store, Project], Sheet]
    needs: str = NOTHING


class Document(NamedTuple):
    """`make` takes one or more items, and the columns of any subgroups."""

    make: Callable[[Store, Sequence[Project], Sequence[str]], bytes]
    needs: str = NOTHING


def _query(make: Callable[[Database, Project], Sheet]) -> Callable[[Store, Project], Sheet]:
    def run(store: Store, project: Project) -> Sheet:
        with store.reading() as db:
            return make(db, project)

    return run


def _batch(**options: Any) -> Table:
    return Table(partial(by_file.batch, **options), ROUNDS)


TABLES = {
    "scores": Table(grades.sheet, SCORES),
    "scores-with-essays": Table(partial(grades.sheet, with_text=True), SCORES),
    "feedback": Table(feedback.sheet, ERRORS),
    "reads": Table(_query(grades.all_reads)),
    "log": Table(_query(grades.log)),
    "unreadable": Table(_query(resubmissions.unreadable)),
    "flags": Table(_query(lambda db, project: review_queue.sheet(db, Ledger.load(db, project))), SCORES),
    "alerts": Table(_query(alerts.sheet), ALERTS),
    "replies": Table(_query(lambda db, project: findings.sheet(db, Ledger.load(db, project)))),
    "differing": Table(_query(lambda db, project: findings.differing(db, Ledger.load(db, project)))),
    "disputes": Table(_query(lambda db, project: adjudication.sheet(db, Ledger.load(db, project)))),
    "examples": Table(_query(examples.sheet)),
    "batch": _batch(),
    "batch-blind": _batch(blind=True),
    "groups": Table(groups.batch, ROUNDS),
    "groups-blind": Table(partial(groups.batch, blind=True), ROUNDS),
    "second-reads-blind": _batch(blind=True, second_reader=""),
    "queue-blind": _batch(blind=True, review=True),
}


def _marks(store: Store, items: Sequence[Project], _: object) -> bytes:
    return b"".join(feedback.marks_file(store, item) for item in items)


DOCUMENTS = {
    "rsmeval.zip": Document(evaluation.for_rsmeval, SCORES),
    "marks.json": Document(_marks),
}
