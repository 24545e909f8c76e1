"""A form keeps what was typed, writes only what changed, and says what it did."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.harness import another_tab, expect_said, fill, go_to, open_tab, press, settle, upload
from tests.helpers import DEMO, find_project, handle_of, screened, start_project, start_sealed, write_csv


def test_typed_text_stays_through_a_mistyped_scale_an_added_trait_and_another_page(site, tmp_path):
    page = site.lead()
    upload(page, write_csv(tmp_path / "Class.csv", ["id", "essay"], [(each.id, each.text) for each in DEMO[:80]]))
    page.get_by_text("How essays are picked").click()
    typed = {"Scale": "0-4", "Task that the students were given": "Argue.", "Score 4": "Convincing.", "Batch size": "7"}
    for label, text in typed.items():
        fill(page, label, text)
    fill(page, "Scale", "0 to")
    expect(page.get_by_role("alert")).to_be_visible()
    fill(page, "Scale", "0-4")
    expect(page.get_by_label("Score 4", exact=True)).to_have_value("Convincing.")
    page.get_by_text("Score several traits").click()
    fill(page, "Scale 2", "1-3")
    go_to(page, "Home")
    press(page, "New project")
    expect(page.get_by_text("Using Class.csv")).to_be_visible()
    press(page, "Create project")
    expect_said(page, "Created 'Class'")
    project = find_project(site.store)
    first, second = project.rubric.traits
    assert (project.rubric.task, first.descriptors, str(second.scale)) == ("Argue.", {"4": "Convincing."}, "1-3")
    assert project.settings.batch_size == 7


@pytest.mark.parametrize(("place", "name"), [("new_project", "Project name"), ("new_test", "Test name")])
def test_typed_text_stays_when_another_file_is_given(site, tmp_path, place, name):
    columns = ["id", "essay"] if place == "new_project" else ["id", "Q1", "Q2"]
    page, typed = site.lead(place), {name: "Mine", "Scale": "0-4"}
    for count in range(20, 26):
        rows = [(each.id, each.text, each.text[::-1])[: len(columns)] for each in DEMO[:count]]
        page.locator("input[type=file]").first.set_input_files(write_csv(tmp_path / f"{count}.csv", columns, rows))
        if count == 20:
            for label, text in typed.items():
                fill(page, label, text)
        expect(page.get_by_text(re.compile(f"(Essays|Students): {count}"))).to_be_visible()
        settle(page)
        assert {label: page.get_by_label(label, exact=True).input_value() for label in typed} == typed


def test_two_tabs_write_only_what_each_changed(site):
    start_project(site.store)
    one = site.lead("settings?tab=Rounds")
    other = another_tab(one.context, "settings?tab=Rounds")

    def save(page, label, text, button):
        fill(page, label, text)
        press(page, button)
        expect_said(page, text)

    save(one, "Holdout size", "12", "Save settings")
    save(other, "Batch size", "7", "Save settings")
    expect(other.get_by_label("Holdout size", exact=True)).to_have_value("12")
    for page in (one, other):
        go_to(page, "Team", "Rules")
    save(one, "Second reads, %", "20", "Save rules")
    save(other, "Validity papers, %", "9", "Save rules")
    project = find_project(site.store)
    assert (project.settings.holdout, project.settings.batch_size) == (12, 7)
    assert (project.policy.second_share, project.policy.validity_share) == (0.2, 0.09)


def test_a_bad_number_is_refused_and_stays_in_its_box(site):
    project = handle_of(site.store, screened(site.store, start_sealed(site.store)))
    project.set_goal(budget=50)
    before, page = project.project, site.lead("settings?tab=Rounds")

    def expect_refused(label, text, button, reason):
        box = page.get_by_label(label, exact=True)
        stored = box.input_value()
        fill(page, label, text)
        press(page, button)
        expect_said(page, reason)
        expect(page.locator(".annotate-outcome.error")).to_be_visible()
        expect(box).to_have_value(text)
        assert project.project == before
        fill(page, label, stored)

    expect_refused("Holdout size", "5000", "Save settings", "The holdout can grow to")
    expect_refused("Batch size", "0", "Save settings", "batch size")
    expect_refused("Batch size", "ten", "Save settings", "needs a whole number, not 'ten'")
    open_tab(page, "Goal")
    expect_refused("QWK to show", "80", "Save goal", "between 0 and 1")
    fill(page, "Budget of reads", "")
    press(page, "Save goal")
    expect_said(page, "the budget to none")
    assert project.project.budget is None
