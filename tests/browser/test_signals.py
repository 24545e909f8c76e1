"""Outside scores and a language model, from Settings."""

import zlib

from playwright.sync_api import expect

from tests.browser.harness import choose, download, essay_on, expect_said, fill, go_to, open_tab, press, upload
from tests.engine.llm.mock import fails, honest
from tests.helpers import DEMO, LABELS, batch_ids, find_project, handle_of, parse_csv, record, start_project, write_csv


def test_a_column_is_added_with_its_gaps_and_removed(site, tmp_path):
    project = handle_of(site.store, start_project(site.store))
    rows = [(each.id, 10 * LABELS[each.id] if at else "n/a") for at, each in enumerate(DEMO[:80])]
    page = site.lead("settings?tab=Signals")
    upload(page, write_csv(tmp_path / "vendor.csv", ["essay_id", "vendor"], rows))
    choose(page, "Signal column", "vendor")
    expect(page.get_by_text("gaps: 1")).to_be_visible()
    assert not project.signals().rows
    press(page, "Add the signal")
    expect(page.get_by_role("heading", name="vendor")).to_be_visible()
    press(page, "Remove this signal")
    expect_said(page, "vendor")
    assert not project.signals().rows


def test_a_language_model_is_previewed_fails_and_is_asked_again(site, llm):
    start_project(site.store)
    llm.answer = lambda _: fails(404, "No such model.")
    page = site.lead("settings?tab=Language+model")
    fill(page, "Address", llm.url)
    fill(page, "Model name", "small")
    expect(page.get_by_text("A trial needs 20 different essays")).to_be_visible()
    choose(page, "What it does", "Score every essay")
    expect(page.get_by_text(f"send: 80. They go to small at {llm.url}.")).to_be_visible()
    assert not llm.requests
    press(page, "Send the essays")
    expect(page.get_by_text("has no model 'small'")).to_be_visible()

    llm.answer = honest
    choose(page, "What it does", "Score every essay")
    press(page, "Send the essays")
    replies = parse_csv(download(page, "Its scores and reasons (CSV)"))
    shown = {row["essay_id"]: int(row["language_model"]) for row in replies if row["language_model"]}
    assert len(replies) == 80 and 0 < len(shown) < 80 and shown.items() <= LABELS.items()
    open_tab(page, "Advanced")
    open_tab(page, "Signals")
    expect(page.get_by_role("heading", name="language_model")).to_be_visible()


def test_progress_offers_the_reader_where_the_model_falls_short(site):
    project = start_project(site.store, DEMO[:200], batch_size=40)
    record(site.store, project, batch_ids(site.store, project), label=lambda name: zlib.crc32(name.encode()) % 5)
    page = site.lead("progress")
    page.get_by_text("How to need fewer reads").click()
    expect(page.get_by_text("It downloads 0.")).to_be_visible()
    press(page, "Use gp-reader")
    expect_said(page, "gp-reader")
    assert find_project(site.store, project.name).settings.model == "gp-reader"
    expect(page.get_by_role("button", name="Use gp-reader")).to_have_count(0)
    go_to(page, "Score")
    assert essay_on(page)
