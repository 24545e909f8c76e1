import pytest

from annotate.services.workspace import Workspace
from annotate.store import Store
from tests.browser.harness import Server, Site, chromium, find_chromium


@pytest.fixture(scope="session")
def _browser():
    if find_chromium() is None:
        pytest.skip("Chromium is not on the PATH, and ANNOTATE_CHROMIUM does not name it")
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(_browser):
    yield _browser
    for context in _browser.contexts:
        context.close()


@pytest.fixture
def server(store):
    with Server(store.folder) as running:
        yield running


@pytest.fixture(scope="package")
def _shared(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("shared") / "ws", create=True)
    with Server(store.folder) as running:
        yield store, running


@pytest.fixture
def site(_shared, browser):
    """Each test finds it with no project. People stay, so a test that invites someone new needs a name of its own."""
    store, server = _shared
    logged = len(server.log.read_text())
    yield Site(store, server, browser)
    for context in browser.contexts:
        context.close()
    log = server.log.read_text()[logged:]
    for exam in Workspace(store, "Lead").exams():
        exam.delete(len(exam.open_alerts()))
    for project in Workspace(store, "Lead").projects():
        project.delete(len(project.open_alerts()))
    assert "Traceback" not in log, log
