"""An upload shows what was understood, stores nothing until it is confirmed, and can be undone."""

from dataclasses import replace

from playwright.sync_api import expect

from tests.browser.harness import PHONE, choose, download, expect_said, fill, go_to, press, upload
from tests.helpers import (
    DEMO,
    LABEL_OF_TEXT,
    as_dicts,
    batch_ids,
    find_project,
    handle_of,
    parse_csv,
    progress,
    start_sealed,
    write_csv,
)
from tests.services.exams import science


def name_the_scorer(page, name):
    box = page.get_by_role("combobox", name="Who scored these?")
    box.click()
    box.fill(name)
    page.get_by_role("option", name=name).first.click()


def test_scores_are_previewed_confirmed_and_undone(site, tmp_path):
    project = start_sealed(site.store)

    def reads():
        return progress(site.store, project.id).outlook.made

    outside = next(each.id for each in DEMO if each.id not in batch_ids(site.store, project))
    page = site.lead("score?tab=By+file")
    rows = [(row["essay_id"], LABEL_OF_TEXT[row["essay"]]) for row in parse_csv(download(page, "Batch (CSV)"))]
    upload(page, write_csv(tmp_path / "back.csv", ["essay_id", "period"], [*rows, (outside, 1)]))
    expect(page.get_by_role("alert")).to_contain_text("say so with “Score column”")
    choose(page, "Score column", "period")
    name_the_scorer(page, "Acme")
    expect(page.get_by_text("New scores: 11.")).to_be_visible()
    expect(page.get_by_text(f"not in the open batch: 1 of 11 ('{outside}')")).to_be_visible()
    press(page, "Record scores")
    expect_said(page, "Nothing was stored")
    assert reads() == 0

    page.get_by_text("I have checked").click()
    press(page, "Record scores")
    expect_said(page, "New scores: 11.")
    expect(page.get_by_role("button", name="Record scores")).to_have_count(0)
    expect(page.get_by_text("Round 2: 0 of")).to_be_visible()
    assert reads() == 11

    [made] = handle_of(site.store, project).uploads()
    choose(page, "Upload to undo", f"{made.id}: back.csv")
    press(page, f"Undo upload {made.id}")
    expect_said(page, "Scores taken back: 11.")
    assert not any(row["source"] == "human" for row in as_dicts(handle_of(site.store, project).table("scores")))


def test_late_essays_take_the_id_column_that_the_project_began_with(site, tmp_path):
    def file(name, essays):
        rows = [(number, each.id, each.text) for number, each in enumerate(essays, 1)]
        return write_csv(tmp_path / name, ["No", "Candidate", "essay"], rows)

    page = site.lead()
    upload(page, file("first.csv", DEMO[:20]))
    choose(page, "Id column", "Candidate")
    fill(page, "Scale", "0-4")
    press(page, "Create project")
    expect_said(page, "Created 'first'")
    project = handle_of(site.store, find_project(site.store))

    def ids():
        return [row[0] for row in project.table("scores").rows]

    go_to(page, "Essays", "Add essays")
    upload(page, file("late.csv", DEMO[20:23]))
    expect(page.get_by_role("cell", name=DEMO[20].id)).to_be_visible()
    assert len(ids()) == 20
    press(page, "Add the essays")
    expect_said(page, "New essays: 3.")
    assert ids() == [each.id for each in DEMO[:23]]
    number = project.uploads()[-1].id

    project.regrade(DEMO[0].id, ["3"], "Lead", "Read on paper")
    page.set_viewport_size(PHONE)
    upload(page, file("again.csv", [replace(each, text=f"{each.text} Afterthought.") for each in DEMO[:2]]))
    expect(page.get_by_text("Earlier work, with the score 3, from a person")).to_be_visible()
    expect(page.locator(".annotate-essay mark", has_text="Afterthought.")).to_have_count(2)
    press(page, "Keep all the earlier work")
    expect(page.get_by_text("Resubmissions left out: 2.")).to_be_visible()
    page.get_by_text("Take the new work").first.click()
    expect(page.get_by_text("Resubmissions taken: 1. Resubmissions left out: 1.")).to_be_visible()
    press(page, "Add the essays")
    expect_said(page, "Resubmissions taken: 1.")
    assert [row[0] for row in project.versions().rows] == [f"{DEMO[0].id} (version 1)", DEMO[0].id]
    page.get_by_label("Close", exact=True).click()

    choose(page, "Upload to undo", f"{number}: late.csv")
    press(page, f"Undo upload {number}")
    expect_said(page, "Essays taken out: 3.")
    assert len(ids()) == 20


def test_a_test_from_last_term_keeps_its_weights_and_its_multiple_choice(site, tmp_path):
    science.ANSWERS.tail(30).to_csv(tmp_path / "spring.csv", index=False)
    page = site.lead("new_test")
    expect(page.get_by_role("heading", name="New test")).to_be_visible()
    upload(page, tmp_path / "spring.csv")
    page.get_by_text("Start from last term", exact=True).click()
    upload(page, science.save_last_term(tmp_path))
    expect(page.get_by_role("row", name="Ramp 0-3 3")).to_be_visible()
    expect(page.get_by_role("row", name="Multiple choice scored elsewhere")).to_contain_text("0.5")
    press(page, "Create test")
    expect_said(page, "Created 'spring'")
    go_to(page, "Settings", "Total")
    expect(page.get_by_label("Ramp", exact=True)).to_have_value("3")
