import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from annotate.domain import Rubric, Scale, Trait
from annotate.files.essays import Essay
from annotate.store import Store, leases
from tests.browser.harness import Server, essay_on, expect_scored, go_to, open_page, settle
from tests.browser.test_errors import drag_over
from tests.helpers import DEMO, as_dicts, batch_ids, handle_of, invite, record, start_project

TWO_TRAITS = Rubric((Trait(Scale.parse("1-6"), "Ideas"), Trait(Scale.parse("1-6"), "Conventions")))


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

    def start(lead=False, marking=False, suffix="", **options):
        project = start_project(store, name=request.node.name + suffix, **options)
        handle_of(store, project).configure(marking=marking)
        token = invite(store, request.node.name + suffix, project.id, lead=lead)
        return project, open_page(browser, server.link(token))

    return start


def scores(store, project):
    return [row["score"] for row in as_dicts(handle_of(store, project).table("reads"))]


def test_an_essay_is_shown_exactly_as_written_and_nothing_is_fetched(start, server):
    text = f"  Indented *x* $5 and $10 <b>b</b>\n\n# no\n![a]({server.url}/leak) <img src='{server.url}/leak'>"
    _, page = start(essays=[Essay("student-77", text)])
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
    assert as_dicts(handle_of(store, project).table("reads"))[-1]["comment"] == "a 4 maybe"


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
    project, page = start(essays=[Essay(each.id, each.text + " word" * 1500) for each in DEMO[:4]], scale="0-12")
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


@pytest.mark.parametrize("reloading", [False, True])
def test_traits_reordered_under_an_open_screen(start, store, reloading):
    project, page = start(rubric=TWO_TRAITS)
    first = essay_on(page)
    page.keyboard.type("/well argued\n6")
    reordered = replace(TWO_TRAITS, traits=TWO_TRAITS.traits[::-1])
    handle_of(store, project).configure(rubric=reordered)
    if reloading:
        page.reload()
    else:
        page.keyboard.press("1")
    expect(page.locator("#traits button")).to_have_text(["Conventions –", "Ideas –"])
    expect(page.locator("#message")).to_contain_text("Your lead changed the rubric")
    assert essay_on(page) == first
    page.keyboard.type("16")
    expect_scored(page, 1)
    [read] = as_dicts(handle_of(store, replace(project, rubric=reordered)).table("reads"))
    assert (read["Ideas"], read["Conventions"], read["comment"]) == ("6", "1", "well argued")


def score_and_go_back(page, keys):
    essay_on(page)
    page.keyboard.type(keys)
    expect_scored(page, 1)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#message")).to_contain_text("You gave this essay")


def test_a_number_typed_over_a_code_is_a_score(start, store):
    project, page = start()
    score_and_go_back(page, "!4")
    expect(page.locator("#message")).to_contain_text("off topic")
    page.keyboard.press("1")
    expect(page.locator("#message")).to_have_text("Saved: 1.")
    assert scores(store, project)[-1] == "1"


def test_a_code_stays_until_every_trait_has_a_score_and_the_scorer_is_told(start, store):
    project, page = start(rubric=TWO_TRAITS)
    score_and_go_back(page, "!4")
    page.keyboard.type("/not sure\n3")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#message")).to_contain_text("stays off topic")
    assert as_dicts(handle_of(store, project).table("reads"))[-1]["comment"] == "not sure"


@pytest.mark.parametrize("way_out", ["menu", "address"])
def test_a_comment_and_a_mark_added_later_are_saved_on_leaving(start, store, server, way_out):
    essays = [Essay(name, f"{name}: She go to school.") for name in ("one", "two")]
    project, page = start(lead=True, marking=True, essays=essays)
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    go_to(page, "Score")
    score_and_go_back(page, "3")
    drag_over(page, "go")
    page.keyboard.type("/on second thoughts")
    expect(page.locator("#message")).to_contain_text("not saved yet")
    expect(page.locator("#save")).to_be_visible()
    if way_out == "menu":
        go_to(page, "Results")
    else:
        page.goto(f"{server.url}/_stcore/health")
    for _ in range(100):
        with store.reading() as db:
            held = leases.running(db, project.id, time.time() + 60)
        if not held and len(scores(store, project)) == 2:
            break
        page.wait_for_timeout(100)
    assert (held, scores(store, project)) == ([], ["3", "3"])
    assert dialogs == ([] if way_out == "menu" else ["beforeunload"])

    page = open_page(page.context.browser, server.link(invite(store, project.name, lead=True)))
    go_to(page, "Score")
    essay_on(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#comment")).to_have_value("on second thoughts")
    expect(page.locator("#essay mark")).to_have_text(["go"])


def test_a_change_that_cannot_be_saved_on_leaving_is_told_and_kept(start):
    _, page = start(lead=True)
    go_to(page, "Score")
    score_and_go_back(page, "3")
    page.keyboard.type("/on second thoughts")
    page.route("**/submit-and-leave", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())  # At once, since an open one stops the page.
    with page.expect_event("dialog") as shown:
        go_to(page, "Results")
    assert "was not saved" in shown.value.message
    go_to(page, "Score")
    essay_on(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#comment")).to_have_value("on second thoughts")


def test_keys_typed_in_the_project_box_give_no_score(start, store):
    start_project(store, name="Year 3")
    project, page = start(lead=True)
    go_to(page, "Score")
    essay_on(page)
    box = page.get_by_role("combobox", name="Project")
    box.focus()
    box.select_text()
    page.keyboard.type("3")
    expect(box).to_have_value("3")
    page.get_by_role("option", name="Year 3", exact=True).click()
    settle(page)  # Until the page is redrawn, the other project's screen is there too.
    expect(page.locator("#paper")).to_be_focused()
    essay_on(page)
    page.keyboard.press("2")
    expect_scored(page, 1)
    assert scores(store, project) == []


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


def test_a_score_whose_answer_was_lost_with_the_server_is_sent_again_and_counts_once(start, store, server):
    project, page = start()
    scored = essay_on(page)

    def store_it_and_die(route):
        assert route.fetch().ok
        server.kill()
        route.abort()

    page.route("**/submit", store_it_and_die, times=1)
    page.keyboard.press("4")
    expect(page.locator("#message")).to_contain_text("not saved yet")
    assert scores(store, project) == ["4"]
    server.start()
    expect_scored(page, 1)
    assert essay_on(page) != scored and scores(store, project) == ["4"]


def test_a_lead_is_not_asked_to_write_to_their_lead(start):
    for is_lead, box in {False: "A comment for your lead (press /)", True: "A note for yourself (press /)"}.items():
        _, page = start(lead=is_lead, suffix=str(is_lead))
        if is_lead:
            go_to(page, "Score")
        essay_on(page)
        expect(page.locator("#comment")).to_have_attribute("placeholder", box)
        assert ("lead" in page.locator("#keys").text_content()) != is_lead


def test_one_essay_in_two_tabs_loses_nothing(start, store, server):
    project, one = start(marking=True, essays=[Essay(name, f"{name}: She go to school.") for name in "ab"])
    other = one.context.new_page()
    other.goto(server.url)
    assert essay_on(other) == essay_on(one)
    drag_over(one, "go")
    one.keyboard.type(";Check your verbs.\n3")
    expect_scored(one, 1)
    other.keyboard.type(";Say more.\n1")
    expect(other.locator("#message")).to_contain_text("You have scored this essay in another tab")
    expect(other.locator("#message")).to_contain_text("You gave this essay 3")
    expect(other.locator("#student-comment")).to_have_value("“go”: Check your verbs.\nSay more.")
    assert scores(store, project) == ["3"]
    essay_on(other)
    other.keyboard.press("1")
    expect(other.locator("#message")).to_have_text("Saved: 1.")
    other.keyboard.press("ArrowLeft")
    expect(other.locator("#student-comment")).to_have_value("“go”: Check your verbs.\nSay more.")
    expect(other.locator("#essay mark")).to_have_text(["go"])


def test_a_paused_scorer_is_told_the_truth_and_keeps_their_feedback(start, store):
    project, page = start(essays=DEMO[:1])
    essay_on(page)
    handle_of(store, project).oversee("pause", project.name)
    page.keyboard.type(";Good start.\n3")
    for _ in range(2):
        with page.expect_response("**/current"):
            pass
    expect(page.locator("#message")).to_contain_text("that score does not count")
    handle_of(store, project).oversee("resume", project.name)
    expect(page.locator("#student-comment")).to_have_value("Good start.")
    expect(page.locator("#message")).to_be_empty()
