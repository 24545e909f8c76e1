import pytest

from tests.browser.harness import Server, chromium, find_chromium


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
