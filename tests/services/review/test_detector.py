"""A detector of the lead's own. In these tests, the word `the` is an error."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from annotate.domain import Marked
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.metrics import qwk
from annotate.engine.models.signals.attached import ErrorRate
from annotate.engine.neural.packed import for_detector
from annotate.engine.neural.tasks import train_detector
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.corpora import read_marked
from annotate.services import lanes, worker
from annotate.services.exports import feedback
from annotate.services.review import detecting
from annotate.store import versions
from tests.helpers import DEMO, TEXTS, advance, as_dicts, batch_ids, handle_of, progress, score_round, write_csv
from tests.networks import bracketed, marks_of, small_networks

MARKED = [Marked(text[:300], marks_of(text[:300])) for text in TEXTS[100:180]]
LANE = lanes.LANES[lanes.DETECT]


@pytest.fixture(scope="module")
def detector(tiny_encoder):
    with small_networks(epochs=8):
        return train_detector(MARKED, for_detector("bilstm", tiny_encoder), None, lambda _: None)


def test_its_error_rate_helps_gp_where_errors_decide_the_score(detector):
    rates = np.array([len(marks_of(text)) / len(text.split()) for text in TEXTS])
    points = np.digitize(rates, np.quantile(rates, [0.2, 0.4, 0.6, 0.8]))
    learner, scores = Learner.over(TEXTS[:150], 5, 0), dict(enumerate(points[:40].tolist()))
    without, with_it = (
        qwk(points[150:], learner.with_signals(each).fit("gp", scores).predict(Texts(TEXTS[150:])).points)
        for each in ([], [ErrorRate(detector)])
    )
    assert with_it > without + 0.1


def test_attach_highlight_and_detach(store, project, detector):
    def used():
        with store.reading() as db:
            return versions.latest(db, project.id).detector_id

    scored = score_round(store, project)[0]
    handle_of(store, project).attach_detector("mine", detector)
    assert advance(store, project) is None and used() is None and progress(store, project.id).embedding == 0
    assert worker.work_alone(store, project.id) is None and used() and worker.run_next(store, LANE)
    view = handle_of(store, project).essay(scored)
    assert (view.essay.marked_by, view.essay.errors) == ("detector", marks_of(view.essay.text))
    waiting = handle_of(store, project).essay(batch_ids(store, project)[0])
    assert waiting.awaited and not waiting.essay.errors and waiting.machine is None
    rows = as_dicts(feedback.sheet(store, project))
    shown = [(row["essay"], text) for row, text in zip(rows, TEXTS, strict=False) if row["marked_by"]]
    assert (
        len(shown) == 80 - len(batch_ids(store, project))
        and np.mean([marked == bracketed(text) for marked, text in shown]) > 0.7
    )

    before = list(handle_of(store, project).predict(DEMO[200:]).rows)
    shutil.rmtree(store.cache)
    handle_of(store, project).detach_detector()
    assert list(handle_of(store, project).predict(DEMO[200:]).rows) == before
    assert advance(store, project) is None and used() is None
    assert not handle_of(store, project).essay(scored).essay.errors


def test_training_in_the_worker_can_be_stopped(store, project, tiny_encoder):
    with pytest.raises(AnnotateError, match="at least 20 essays"):
        handle_of(store, project).train_detector("few", MARKED[:5], "bilstm")
    handle_of(store, project).train_detector("first", MARKED, f"bilstm:{tiny_encoder}")
    detecting.train(store, project.id, lambda _: handle_of(store, project).stop_detector_training())
    assert detecting.state(store, project.id) == detecting.State(None, None, None, None)
    handle_of(store, project).train_detector("second", MARKED, f"transformer:{tiny_encoder}")
    handle_of(store, project).detach_detector()
    assert worker.run_next(store, LANE)
    assert detecting.state(store, project.id).attached.name == "second"


def test_the_commands(cli, tiny_encoder):
    write_csv("marked.csv", ["essay"], [[bracketed(essay.text)] for essay in MARKED])
    cli("train-detector", "marked.csv", "--out", "mine.detector", "--model", f"bilstm:{tiny_encoder}")
    write_csv("essays.csv", ["id", "essay"], [("<i>", "the <script> & co"), ("b", ""), ("c", "Trains")])
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    assert "not a detector" in cli("detector", "ws", "--attach", "marked.csv", fails=True).err
    assert "Trained on 59" in cli("detector", "ws", "--attach", "mine.detector").out
    assert [row["marked_by"] for row in cli("export", "ws", "--feedback").rows] == ["", "detector", ""]
    cli.score_round(lambda _: 2)
    assert {row["marked_by"] for row in cli("export", "ws", "--feedback").rows} == {"detector"}
    cli("export", "ws", "--feedback", "--out", "feedback.html")
    assert "<bdi>&lt;i&gt;</bdi>" in (page := Path("feedback.html").read_text()) and "<script" not in page
    assert "no detector" in cli("detector", "ws", "--detach").out


def test_files_of_marked_essays():
    table = b"Class 8b\n\nid;Essay\n1;She [[go]] to [[]]school [1].\n2;Nobody looked at this.\n"
    essays, found = read_marked(Source("marked.csv", table))
    assert essays == [Marked("She go to school [1].", [(4, 6), (10, 10)])] and "no [[mark]]: 1" in found
    lines = [{"text": "She go", "edits": [[0, [[4, 6, "goes"]]]]}, {"text": "Fine.", "edits": []}]
    essays, _ = read_marked(Source("bea.json", "\n".join(map(json.dumps, lines)).encode()))
    assert essays == [Marked("She go", [(4, 6)]), Marked("Fine.", [])]
    with pytest.raises(AnnotateError, match="feedback export"):
        read_marked(Source("feedback.csv", b"marked_by,essay\ndetector,She [[go]]\n"))
    with pytest.raises(AnnotateError, match="row 2: a mark must"):
        read_marked(Source("marked.csv", b"essay\nShe [[go to [[scool]]\n"))
