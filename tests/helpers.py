"""Test data, which is the synthetic demo's, and short cuts through the workflow."""

import csv
import io
from pathlib import Path

import numpy as np

from annotate.domain import Rubric, Scale, Trait
from annotate.files import Source
from annotate.files.essay_file import EssayFile, read_essays
from annotate.files.essays import Essay
from annotate.files.scores import Mark, ScoreFile
from annotate.services import lanes, worker
from annotate.services.handle import Handle
from annotate.services.intake import importing
from annotate.services.scoring.desk import Desk
from annotate.services.workspace import Workspace
from annotate.store import essays as stored_essays
from annotate.store import projects

ROOT = Path(__file__).parents[1]
_LABELLED = read_essays(Source(str(ROOT / "data" / "essays.csv")))
DEMO = [Essay(essay.id, essay.text) for essay in _LABELLED]
LABELS = {essay.id: int(essay.other["model_label"]) for essay in _LABELLED}
TEXTS = [essay.text for essay in DEMO]
POINTS = [LABELS[essay.id] for essay in DEMO]
ID_OF = {essay.text: essay.id for essay in DEMO}
LABEL_OF_TEXT = dict(zip(TEXTS, POINTS, strict=True))


def write_csv(path, columns, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *rows])
    return path


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def handle_of(store, project):
    """The handle as a page has it: the work that a change sets off waits for a worker."""
    return Handle(store, getattr(project, "id", project), "Lead")


def find_project(store, name=None):
    return Workspace(store, "Lead").project(name).project


def progress(store, project_id):
    return handle_of(store, project_id).progress()


def invite(store, name, project_id=None, **options):
    """Returns their token."""
    return Workspace(store, "Lead").invite(name, project_id, **options).rpartition("/")[2]


def start_project(store, essays=DEMO[:80], name="Trail", scale="0-4", rubric=None, holding=True, **options):
    """As users get it, unless a `holdout` seals it, or `holding=False` lets the machine score flagged essays.

    Its lead has chosen to have no second reads, so several scorers get only what a test asks for.
    """
    rubric = rubric or Rubric((Trait(Scale.parse(scale)),), "The task.", "The source.")
    draft = importing.draft(name, EssayFile("essays.csv", essays), rubric, **options)
    project = Workspace(store, "Lead").create(draft, allow_same_essays=True)
    with store.writing() as db:
        projects.update(db, project.id, holds_flagged=holding, has_own_share=True)
    assert advance(store, project) is None
    return project.project


def start_sealed(store, *arguments, **options):
    """With a sealed holdout and small rounds, which go on to the last essay. Flags hold no essay."""
    return start_project(store, *arguments, **{"batch_size": 5, "holdout": 10, "holding": False} | options)


def add_late(store, project, essays):
    return handle_of(store, project).add_essays(EssayFile("late.csv", essays))


def screened(store, project, late_essays=()):
    """The project, with every machine score and flag up to date."""
    add_late(store, project, late_essays)
    for kind in (lanes.SCORE_ALL, lanes.SCREEN):
        worker.insist(store, project.id, kind)
    return settled(store, project)


def settled(store, project):
    """The project, with every score that is due."""
    assert worker.catch_up(store, project.id, lanes.SETTLE) is None
    return find_project(store, project.name)


def ranks(store, project):
    with store.reading() as db:
        return {entry.name: entry.rank for entry in stored_essays.entries(db, project.id)}


def advance(store, project):
    return worker.catch_up(store, project.id, lanes.ADVANCE) or worker.catch_up(store, project.id, lanes.SETTLE)


def batch_ids(store, project, **options):
    return [row[0] for row in handle_of(store, project).batch(**options).rows]


def record(store, project, ids, scorer="Vendor", label=LABELS.get):
    """`label` gives a point, a point for each trait, or a code."""

    def mark(name):
        given = label(name)
        points, code = ((), given) if isinstance(given, str) else (tuple(np.atleast_1d(given).tolist()), None)
        return Mark("test, row 1", name, points, code)

    return record_marks(store, project, list(map(mark, ids)), scorer)


def record_marks(store, project, marks, scorer):
    """Returns how many rows were of each kind."""
    return handle_of(store, project).record(ScoreFile("scores.csv", marks), scorer, confirmed=True).tally


def score_round(store, project, label=LABELS.get):
    ids = batch_ids(store, project)
    record(store, project, ids, label=label)
    assert advance(store, project) is None
    return ids


def reach_the_goal(store, project, label=LABELS.get):
    """Returns what was read."""
    read = []
    while batch_ids(store, screened(store, project)):
        read += score_round(store, project, label)
    assert find_project(store, project.name).is_settled
    return read


def desk_for(store, project, name):
    return Desk(store, invite(store, name, project.id), project.id)


def as_dicts(sheet):
    return [dict(zip(sheet.columns, row, strict=True)) for row in sheet.rows]


def example_cases(store, project):
    return [each.case for each in handle_of(store, project).example_candidates()]
