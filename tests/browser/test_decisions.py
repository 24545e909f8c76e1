"""A pass mark, a weak trait and a harsh scorer, as a lead meets them."""

import pytest
from playwright.sync_api import expect

import annotate
from tests.browser.harness import GUARD_SECONDS, essay_on, expect_said, expect_scored, fill, go_to, press
from tests.services.decisions import CLASS, RUBRIC, score

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRAITS = ("Ideas", "Style", "Voice")


def create(site, **scale):
    project = annotate.Workspace(site.store.folder).create_project(CLASS[["essay"]].reset_index(), **scale)
    project.flags(hold=False)
    return project


def test_a_lead_sets_a_pass_mark_and_adjusts_a_harsh_scorer(site):
    project, harsh = create(site, scale="0-4"), CLASS.assign(score=(CLASS["score"] - 1).clip(lower=0))
    project.configure(batch_size=100)
    for _ in range(2):
        ids = project.batch()["essay_id"]
        for at, name in enumerate(("Ann", "Bob", "Ed")):
            score(project, ids[at::3], name, table=harsh if name == "Ed" else CLASS)
    page = site.lead("progress")
    go_to(page, "Settings", "Goal")
    fill(page, "Pass mark", "2; 3")
    press(page, "Save goal")
    expect_said(page, "wrong side of a cut score (2, 3)")
    go_to(page, "Progress")
    expect(page.get_by_text("Ed scores more harshly than the others").first).to_be_visible()
    press(page, "See the scorers")
    press(page, "See how their scores would be adjusted")
    expect(page.get_by_text("To make up for it")).to_be_visible()
    assert project.status()["scorers_off"] == ["Ed"]
    press(page, "Go ahead")
    expect_said(page, "Adjusted")
    assert project.status()["scorers_off"] == []


def test_a_weak_trait_is_read_alone_on_the_scoring_screen(site, tmp_path):
    (tmp_path / "rubric.toml").write_text(RUBRIC)
    project = create(site, rubric=tmp_path / "rubric.toml")
    score(project, project.batch()["essay_id"], columns=TRAITS)
    page = site.lead("progress")
    expect(page.get_by_text("The machine cannot score Voice")).to_be_visible()
    press(page, "Have it read alone")
    expect_said(page, "but Voice, which people score")
    while "score_only" not in (batch := project.batch()):
        score(project, batch["essay_id"], columns=TRAITS)
    go_to(page, "Score")
    essay_on(page)
    expect(page.locator("#traits button:visible")).to_have_text(["Voice –"])
    page.wait_for_timeout(1000 * GUARD_SECONDS)
    page.keyboard.press("4")
    expect_scored(page, 1)
    assert project.export(reads=True).iloc[-1][["purpose", "Voice"]].tolist() == ["trait", "4"]
