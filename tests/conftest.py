import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from annotate.engine.models import MODELS
from annotate.services.scoring import desk
from annotate.store import Store
from tests.command_line import run
from tests.engine.llm.mock import mock_server
from tests.helpers import DEMO, LABELS, start_project, start_sealed, write_csv
from tests.networks import make_tiny_encoder, small_networks

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ANNOTATE_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("ANNOTATE_CORPORA"):
        pytest.skip("ANNOTATE_CORPORA does not name a folder of corpora")
    return Path(os.environ["ANNOTATE_CORPORA"])


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return make_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session", autouse=True)
def _small_networks():
    with small_networks():
        yield


@pytest.fixture
def recipe(request, tiny_encoder):
    """The model's name as a user gives it, with the tiny encoder where it takes one."""
    return f"{request.param}:{tiny_encoder}" if MODELS[request.param].takes_encoder else request.param


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "ws", create=True)


@pytest.fixture
def project(store):
    """80 essays, with the default settings. Round 1 is open, with 50 of them."""
    return start_project(store)


@pytest.fixture
def sealed(store):
    """80 essays. Round 1 is open, with 5 training essays and 5 of the 10 in a sealed holdout."""
    return start_sealed(store)


@pytest.fixture
def no_minimum_time(monkeypatch):
    monkeypatch.setattr(desk, "MIN_READING_SECONDS", 0)


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("annotate.engine.llm.client.FIRST_PAUSE", 0)
    with mock_server() as server:
        yield server


class CommandLine:
    """Runs `annotate` in this process, in a folder that holds essays.csv."""

    __call__ = staticmethod(run)

    def init(self, *arguments):
        """A project with the default settings. Round 1 is open, with 50 of its 100 essays."""
        return self("init", "ws", "--essays", "essays.csv", "--scale", "0-4", *arguments)

    def status(self):
        return json.loads(self("status", "ws", "--json").out)

    def record(self, rows, scorer="Ann", **options):
        return self("record", "ws", write_csv("scores.csv", ["essay_id", "score"], rows), "--scorer", scorer, **options)

    def score_round(self, label=LABELS.get):
        ids = [row["essay_id"] for row in self("batch", "ws").rows]
        self.record([(each, label(each)) for each in ids])
        return ids

    def init_and_finish(self, *arguments):
        """A project that is scored until the machine has given its scores. Returns the ids that were read."""
        self.init(*arguments)
        self("goal", "ws", "--of", "machine", "--qwk", 0.1)
        return [name for ids in iter(self.score_round, []) for name in ids]


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv("essays.csv", ["essay_id", "essay"], [(essay.id, essay.text) for essay in DEMO[:100]])
    return CommandLine()
