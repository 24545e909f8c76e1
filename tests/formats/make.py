"""Keep a small workspace of the current format, and what it answers: python -m tests.formats.make

Run this once, in the commit that adds a format. The files of released formats never change.
"""

import json
import lzma
import tempfile
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

from annotate import Test, Workspace
from annotate.domain import Marked
from annotate.engine.neural.encoders import Pretrained
from annotate.files.essays import Essay
from annotate.services import lanes, worker, workspace
from annotate.services.exports import feedback, grades
from annotate.services.progress import status_json
from annotate.services.scoring import desk
from annotate.services.scoring.group_desk import GroupDesk
from annotate.store import Store, connection, projects
from tests.engine.llm.mock import mock_server
from tests.files.documents import SCAN, pdf, zipped
from tests.helpers import (
    DEMO,
    LABEL_OF_TEXT,
    LABELS,
    POINTS,
    TEXTS,
    add_late,
    batch_ids,
    desk_for,
    example_cases,
    find_project,
    handle_of,
    progress,
    record,
    score_round,
    screened,
    start_project,
    start_sealed,
)
from tests.networks import make_tiny_encoder, marks_of, small_networks
from tests.services.exams import science
from tests.services.reads.test_traits import RUBRIC, both
from tests.services.scoring import ramp

FOLDER = Path(__file__).parent
NEW = [*DEMO[200:210], Essay("other", "Größe zählt nicht. 我喜欢火车。 " * 9)]


def answers(store):
    with store.reading() as db:
        every = projects.ready(db)
    return {
        project.name: {
            "scores": [list(row) for row in grades.sheet(store, project, with_text=True).rows],
            "reads": [list(row) for row in handle_of(store, project).table("reads").rows],
            "feedback": [list(row) for row in feedback.sheet(store, project).rows],
            "predicted": [list(row[:3]) for row in handle_of(store, project).predict(NEW).rows],
            "curve": [
                round(point["qwk"] or 0, 6) for point in status_json.as_json(progress(store, project.id))["curve"]
            ],
        }
        for project in every
    }


def fill_with_networks(store):
    """A BiLSTM that trained on a scorer's marks, and a detector. They are tiny, and need no encoder to predict."""
    with tempfile.TemporaryDirectory() as folder:
        tiny = Pretrained.load(make_tiny_encoder(folder))
    with small_networks(), mock.patch.object(Pretrained, "load", return_value=tiny):
        project = start_sealed(store, DEMO[:36], "bilstm", model="bilstm", batch_size=16, holdout=8)
        ann = desk_for(store, project, "Ann")
        with mock.patch.object(desk, "MIN_READING_SECONDS", 0):
            while (view := ann.current()).text:
                ann.submit(view.ticket, [str(LABEL_OF_TEXT[view.text])], errors=marks_of(view.text))
        assert worker.work_alone(store, project.id) is None
        project = start_sealed(store, DEMO[:36], "detector", batch_size=16, holdout=8)
        marked = [Marked(text, marks_of(text)) for text in TEXTS[:40]]
        handle_of(store, project).train_detector("marked.csv", marked, "bilstm")
        while worker.run_next(store, lanes.LANES[lanes.DETECT]):
            pass
        score_round(store, project)
        assert worker.work_alone(store, project.id) is None


def fill_with_a_team(store):
    """Two traits, summed reads, a code, an adjudication, an anchor and a withdrawal."""
    project = start_sealed(store, DEMO[:36], "team", rubric=RUBRIC, batch_size=16, holdout=8)
    handle_of(store, project).set_rules(resolution="sum")
    project = find_project(store, "team")
    coded, disputed, *rest = batch_ids(store, project)
    for scorer, odd in (("Ann", (0, 0)), ("Bob", (4, 0))):
        given = {coded: "off topic", disputed: odd} | {name: both(name) for name in rest}
        record(store, project, given, scorer, given.get)
    record(store, project, rest, "Cy", both)
    handle_of(store, project).oversee("withdraw", "Cy")
    [case] = handle_of(store, project).second_looks().disputed
    handle_of(store, project).settle(case.first.essay, [3, None])
    handle_of(store, project).add_example(example_cases(store, project)[0].first.essay, "anchor", "Typical.")
    assert worker.work_alone(store, project.id) is None


def fill_with_a_delivery(store):
    """Frozen and audited, with flags, a release, a queue, an alert, a late essay and an erased one."""
    project = start_sealed(store, DEMO[:70], "delivered", holding=True, batch_size=16, holdout=8)
    scored = score_round(store, project)
    odd = [Essay("short", "No."), Essay("thrice", DEMO[90].text * 3), Essay("sad", "I want to die.")]
    project = screened(store, project, odd)
    handle_of(store, project).release(["short"])
    handle_of(store, project).fill_queue(flagged=True)
    record(store, project, ["thrice"], label=lambda _: 1)
    assert worker.work_alone(store, project.id) is None
    handle_of(store, project).freeze()
    handle_of(store, project).audit(10)
    record(
        store,
        project,
        [*batch_ids(store, project), scored[0]],
        label=lambda name: (len(name) + LABELS.get(name, 0)) % 5,
    )
    handle_of(store, project).erase(scored[1])


def fill_with_a_plan(store):
    """No sealed holdout, two rounds, an undone upload of each kind, a regrade and a score for the blanks."""
    project = start_project(store, [*DEMO[:120], Essay("blank", "")], "planned", batch_size=16)
    handle = handle_of(store, project)
    handle.set_goal(0.97, of="delivered")
    first = score_round(store, project)[0]
    score_round(store, project)
    record(store, project, batch_ids(store, project)[:3], "Mistaken", lambda _: 0)
    handle.undo(max(upload.id for upload in handle.uploads()))
    add_late(store, project, DEMO[150:153])
    handle.undo(max(upload.id for upload in handle.uploads()))
    handle.regrade(first, [str((LABELS[first] + 1) % 5)], "Lead", "An appeal.")
    handle.score_blanks("0")
    assert worker.work_alone(store, project.id) is None


def fill_with_a_class(store):
    """A download with a scan, struck-out text, a roster, an outside signal, and a language model's replies."""
    files = {f"pupil{at}_{4100 + at}_{9000 + at}_essay.txt": text for at, text in enumerate(TEXTS[:60])}
    files["pupil60_4160_9060_essay.html"] = f"<p>{TEXTS[60]}<s>Second thoughts.</s></p>"
    with (
        tempfile.TemporaryDirectory() as folder,
        mock_server() as llm,
        pytest.warns(UserWarning, match="cannot be read|left out"),
    ):
        (download := Path(folder, "class.zip")).write_bytes(zipped(files | {"scan_4200_9200_a.pdf": pdf(SCAN)}))
        project = Workspace(store.folder).create_project(download, scale="0-4", batch_size=16)
        vendor = pd.DataFrame({"id": range(4100, 4150), "vendor": [10 * points for points in POINTS[:50]]})
        project.signals(add="vendor", file=vendor)
        project.llm(llm.url, "small")
    batch = project.batch()[["essay_id"]]
    scores = [POINTS[int(each) - 4100] for each in batch["essay_id"]]
    project.record(batch.assign(score=scores, student_comment="Give a reason."), scorer="Ann")


def fill_with_a_test(store):
    """A goal on the total, a weight, an item scored elsewhere, a start from last term, and a project with prompts."""
    earlier = science.create(store.folder, science.ANSWERS.head(60), "Last term", text_columns="Ramp", scale="0-3")
    science.score_batch(earlier)
    earlier.save_model(file := store.folder / "earlier.model")
    earlier.delete()
    test = science.create(store.folder, science.ANSWERS.tail(80), weights={"Ramp": 2}, start_from=file)
    test.goal(qwk=0.99, of="total", budget=400)
    for _ in range(3):
        science.score_batch(test, science.NOISY)
    table = pd.DataFrame({"essay": TEXTS[:60], "prompt": ["A"] * 50 + ["B"] * 10})
    with pytest.warns(UserWarning, match="off-topic check"):
        project = Workspace(store.folder).create_project(table, name="prompts", scale="0-4", task_column="prompt")
    project.record({name: POINTS[int(name) - 1] for name in project.batch()["essay_id"]}, scorer="Ann")


def fill_with_the_standard(store):
    """One project under the default goal, with second reads, and one whose goal is in students."""
    for name, essays, goal in (("standard", DEMO[:130], {}), ("differ", DEMO[100:230], {"differ": 2})):
        project = start_project(store, essays, name, batch_size=5)
        handle_of(store, project).set_goal(**goal)
        record(store, project, score_round(store, project)[:5], "Second reader")
        assert worker.work_alone(store, project.id) is None


def fill_with_settled_scores(store):
    """At its goal, with scores that are out, an earlier version of an essay, and an audit that moved some."""
    project = Workspace(store.folder).create_project(
        pd.DataFrame({"id": range(130), "essay": TEXTS[60:190]}), name="settled", scale="0-4"
    )
    while len(batch := project.batch()):
        project.record(batch.assign(score=batch["essay"].map(LABEL_OF_TEXT)), scorer="Ann")
    by_machine = project.export().query("source == 'machine'")["essay_id"].iloc[0]
    project.add(pd.DataFrame({"id": [by_machine], "essay": [TEXTS[200]]}), resubmitted="replace")
    project.audit(5)
    project.record(project.batch().assign(score=2), scorer="Bob")


def fill_with_key_points(store):
    """Ticks, a group, one that was undone, a merge, a new worth, points that the machine found, and appeals."""
    project = ramp.create(store.folder, 240, name="key points")
    groups = ramp.desk_of(GroupDesk, store.folder, project="key points")
    with mock.patch.object(desk, "MIN_READING_SECONDS", 0):
        for _ in range(2):
            view = groups.current()
            score = len(ramp.has(ramp.TEXTS[view.answers[0][0] == ramp.TEXTS].index[0]))
            last = groups.submit(view.ticket, [str(score)], range(1, len(view.answers))).last
    groups.undo(last)
    ramp.finish(project)
    project.points(point=3, merge_into=2, confirm=True)
    project.points(point=1, worth=2, confirm=True)
    first, second = project.export().query("source == 'machine'")["essay_id"][:2]
    project.appeal([first, second], reason="Look again.")
    project.record({first: 3}, scorer="Bob")
    project.appeal(first, reply="You are right.")


def totals(store):
    tests = [Test(each) for each in workspace.Workspace(store, "Lead").exams()]
    return {each.status()["test"]: [each.status()["reads_needed"], science.export(each).to_csv()] for each in tests}


def fill(store):
    fill_with_a_test(store)
    fill_with_key_points(store)
    fill_with_a_plan(store)
    fill_with_the_standard(store)
    fill_with_settled_scores(store)
    fill_with_a_class(store)
    fill_with_a_delivery(store)
    fill_with_networks(store)
    fill_with_a_team(store)
    for model in ("gp", "naive-bayes", "logistic", "ensemble"):
        essays = [*DEMO[:36], Essay("copy", DEMO[0].text, {"class": "8b"}), Essay("blank", "")]
        project = start_sealed(store, essays, model, model=model, batch_size=16, holdout=8)
        first = score_round(store, project)[0]
        record(store, project, [first], label=lambda each: (LABELS[each] + 1) % 5)
        record(store, project, [first], "Second reader")
    ann = desk_for(store, project, "Ann")
    ann.skip(ann.current().ticket, "I know this student")
    return {"token": ann.token, "held": ann.current().text, "project": project.id}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = Store(scratch, create=True)
        expected = fill(made)
        answers(made)  # Predicting screens the essays, which changes the export.
        expected["answers"] = answers(made)
        expected["totals"] = totals(made)
        with made.reading() as database:
            pass
        database.execute("VACUUM INTO ?", [str(copy := Path(scratch, "copy.db"))])
        name = FOLDER / str(len(connection.SCRIPTS))
        name.with_suffix(".db.xz").write_bytes(lzma.compress(copy.read_bytes()))
        name.with_suffix(".json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))
