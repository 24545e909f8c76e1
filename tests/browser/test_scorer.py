import time

import pytest
from playwright.sync_api import expect

from annotate.files.essays import Essay
from annotate.project.outputs.history import all_reads
from annotate.project.scoring import access
from annotate.store import leases
from annotate.store.database import Store
from tests.browser.harness import Server, essay_on, expect_scored, open_page
from tests.helpers import DEMO, as_dicts, batch_ids, record, start_project


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("scorer") / "ws", create=True)


@pytest.fixture(scope="module")
def server(store):
    with Server(store.folder) as running:
        yield running


@pytest.fixture
def start(store, server, browser, request):
    """Give the test a project and a scorer of its own."""

    def start(**options):
        project = start_project(store, name=request.node.name, **options)
        token = access.invite(store, request.node.name, project_ids=[project.id])
        return project, open_page(browser, server.link(token))

    return start


def scores(store, project):
    return [row["score"] for row in as_dicts(all_reads(store, project))]


def test_an_essay_is_shown_exactly_as_written_and_nothing_is_fetched(start, server):
    text = f"  Indented *x* $5 and $10 <b>b</b>\n\n# no\n![a]({server.url}/leak) <img src='{server.url}/leak'>"
    _, page = start(essays=[Essay("student-77", text)], holdout=0)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    assert essay_on(page) == page.locator("#essay").inner_text() == text
    expect(page.locator("#task")).to_have_text("The task.")
    expect(page.locator("#source")).to_have_text("The source.")
    expect(page.get_by_text("student-77")).to_have_count(0)
    assert not any("leak" in url for url in requests)


def test_a_double_click_a_held_key_and_a_digit_in_the_comment(start, store):
    project, page = start()
    essay_on(page)
    page.get_by_role("button", name="2", exact=True).dblclick(delay=100)
    expect_scored(page, 1)
    essay_on(page)
    for _ in range(15):
        page.keyboard.down("3")
        page.wait_for_timeout(100)
    page.keyboard.up("3")
    page.keyboard.type("/a 4 maybe\n")
    assert scores(store, project) == ["2", "3"]
    page.keyboard.press("1")
    expect_scored(page, 3)
    assert as_dicts(all_reads(store, project))[-1]["comment"] == "a 4 maybe"


def test_going_back_correcting_refreshing_and_skipping(start, store):
    project, page = start()
    first = essay_on(page)
    page.keyboard.press("3")
    expect_scored(page, 1)
    second = essay_on(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#message")).to_contain_text("You gave this essay 3")
    assert essay_on(page) == first
    page.keyboard.press("4")
    expect(page.locator("#message")).to_have_text("Saved: 4.")
    page.reload()
    assert essay_on(page) == second
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#message")).to_contain_text("Skipped")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("button", name="4", pressed=True)).to_be_visible()
    assert scores(store, project) == ["3", "4"]


def test_a_long_scale_and_a_long_essay_on_a_laptop(start, store):
    project, page = start(
        essays=[Essay(each.id, each.text + " word" * 1500) for each in DEMO[:4]], scale="0-12", holdout=0
    )
    for count, keys in enumerate(["1\n", "12", "7"], 1):
        essay_on(page)
        for target in ("#scores", "#task", "#skip"):
            expect(page.locator(target)).to_be_in_viewport(ratio=1)
        page.keyboard.type(keys, delay=300)
        expect_scored(page, count)
    assert scores(store, project) == ["1", "12", "7"]


def test_leaving_soon_frees_the_essay_and_a_draft_comment_survives(start, store, server):
    project, page = start()
    first = essay_on(page)
    page.keyboard.type("/half a thought")
    page.goto(f"{server.url}/_stcore/health")
    page.wait_for_timeout(500)
    with store.reading() as db:
        assert leases.running(db, project.id, time.time() + 60) == []
    page.goto(server.url)
    assert essay_on(page) == first
    expect(page.locator("#comment")).to_have_value("half a thought")
    with store.reading() as db:
        assert len(leases.running(db, project.id, time.time() + 60)) == 1


def test_the_next_round_arrives_with_no_reload(start, store):
    project, page = start()
    last = essay_on(page)
    record(store, project, batch_ids(store, project)[1:])
    page.keyboard.press("2")
    expect_scored(page, 1)
    assert essay_on(page) != last


def test_a_killed_server_loses_no_score_and_signs_nobody_out(start, store, server):
    project, page = start()
    essay_on(page)
    page.keyboard.press("1")
    expect_scored(page, 1)
    essay_on(page)
    server.kill()
    page.keyboard.press("4")
    expect(page.locator("#message")).to_contain_text("not saved yet")
    server.start()
    expect_scored(page, 2)
    page.wait_for_timeout(3000)
    essay_on(page)
    page.keyboard.press("0")
    expect_scored(page, 3)
    assert scores(store, project) == ["1", "4", "0"]
