"""One item of the demo's test as a project by itself, with its three key points."""

import annotate
from annotate.services.workspace import Workspace
from annotate.store import Store
from tests.helpers import invite
from tests.services.exams.science import ANSWERS, POINTS, RUBRICS

TEXTS = ANSWERS.set_index("student_id")["Ramp"].loc[lambda texts: texts != ""].rename_axis("essay_id").rename("essay")
TICKS = POINTS["Ramp"]


def create(folder, students=40, **options):
    options = {"rubric": RUBRICS["Ramp"], "name": "Ramp"} | options
    return annotate.Workspace(folder).create_project(TEXTS.head(students).reset_index(), **options)


def has(name):
    return {int(number) for number in TICKS[name].split()} - {0}


def tick_batch(project, **options):
    """Returns how many there were."""
    batch = project.batch(**options)
    project.record(batch.assign(points=TICKS[batch["essay_id"]].to_numpy()), scorer="Ann")
    return len(batch)


def finish(project):
    while tick_batch(project):
        pass
    return project


def scores(project):
    return project.export().set_index("essay_id")["score"].astype(float).to_dict()


def desk_of(kind, folder, name="Bob", project="Ramp"):
    store = Store(folder)
    project_id = Workspace(store, "Lead").project(project).id
    return kind(store, invite(store, name, project_id), project_id)
