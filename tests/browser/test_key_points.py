"""A quiz is scored by key points and in groups, and the lead changes their mind."""

import io
import re
from collections import Counter

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.harness import (
    GUARD_SECONDS,
    PHONE,
    choose,
    download,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    press,
    settle,
)
from tests.browser.test_accessibility import FITS, OURS, serious
from tests.helpers import invite
from tests.services.exams import science
from tests.services.exams.science import ANSWERS, CHOICE, POINTS
from tests.services.scoring import ramp

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLASS = ANSWERS.head(7)


def has(student, item):
    return frozenset(map(int, POINTS.at[student, item].split())) - {0}


def tick(page, numbers):
    for number in numbers:
        page.keyboard.press("abc"[number - 1])
    page.keyboard.press("Enter")


def group_on(page):
    expect(page.locator("#answers button").first).to_be_visible()
    page.wait_for_timeout(GUARD_SECONDS * 1000)
    return page.locator("#answers span").all_text_contents()


def test_a_quiz_is_scored_by_points_and_groups_and_a_new_worth_reaches_the_totals(site):
    rubrics = {"Ramp": science.RUBRICS["Ramp"], "Plants": science.RUBRICS["Plants"]}
    science.create(
        site.store.folder, CLASS.drop(columns="Puddle"), scale=None, rubric=rubrics, text_columns=["Ramp", "Plants"]
    )
    ticks = {CLASS.at[row, item]: has(CLASS.at[row, "student_id"], item) for row in CLASS.index for item in rubrics}
    page = site.lead("score")
    for count in range(1, len(CLASS) + 1):
        expect(page.locator("#points")).to_contain_text("Repeat each run.")
        tick(page, ticks[essay_on(page)])
        expect_scored(page, count)

    choose(page, "Item", "Item: Plants")
    page.get_by_text("In groups").click()
    left = len(CLASS)
    while left:
        own = [ticks[text] for text in group_on(page)]
        [(usual, times)] = Counter(own).most_common(1)
        for place in (at for at, each in enumerate(own) if each != usual):
            page.locator("#answers button").nth(place).click()
        tick(page, usual)
        left -= times
        expect(page.locator("#count")).to_contain_text(f"{left} different answer")

    go_to(page, "Settings", "Key points")
    choose(page, "Item", "Item: Plants")
    choose(page, "Key point", "2. Uses the results, such as how much each plant grew.")
    expect(page.get_by_label("Wording", exact=True).last).to_have_value(re.compile("^Uses the results"))
    settle(page)
    fill(page, "Worth", "2")
    press(page, "Save key point")
    moving = [student for student in CLASS["student_id"] if has(student, "Plants") == {2}]
    expect(page.get_by_role("dialog").locator("td:first-child")).to_have_text(moving)
    press(page, "Go ahead")
    expect_said(page, "is now worth 2")

    go_to(page, "Results", "Scores")
    totals = pd.read_csv(io.StringIO(download(page, "Scores (CSV)")), index_col=0)["total"]
    for student, choice in zip(CLASS["student_id"], CLASS[CHOICE], strict=True):
        assert totals[student] == int(choice) + len(has(student, "Ramp")) + min(sum(has(student, "Plants")), 2)


def test_on_a_phone_a_group_is_saved_only_once_it_was_seen_and_one_press_undoes_it(site):
    project = ramp.create(site.store.folder, 240)
    page = site.visit(invite(site.store, "Grouper", project._handle.id))
    page.set_viewport_size(PHONE)
    page.get_by_text("In groups").click()
    first = group_on(page)
    assert serious(page, OURS) == [] and page.evaluate(FITS)
    page.locator("#scores button").nth(1).click()
    expect(page.locator("#message")).to_contain_text("Not saved yet")
    assert project.export(reads=True).empty
    for answer in page.locator("#answers button").all():
        answer.scroll_into_view_if_needed()
        page.wait_for_timeout(60)
    page.wait_for_timeout(GUARD_SECONDS * 1000)
    page.locator("#scores button").nth(1).dblclick()
    expect(page.locator("#message")).to_contain_text("Saved: 1")
    assert group_on(page) != first and len(project.export(reads=True)) == len(first)
    page.locator("#undo").click()
    expect(page.locator("#message")).to_contain_text("Undone")
    assert group_on(page) == first
    page.keyboard.type("+Measures the distance\n")
    expect(page.locator("#message")).to_contain_text("Your lead will decide")
    assert len(project.points(proposals=True)) == 1 and set(project.export(reads=True)["status"]) == {"undone"}


def test_a_scorer_proposes_a_point_and_the_lead_gives_it_to_an_earlier_answer(site):
    project = ramp.create(site.store.folder, 12)
    scorer = site.visit(invite(site.store, "Proposer", project._handle.id))
    essay_on(scorer)
    assert serious(scorer, OURS) == []
    tick(scorer, [1])
    expect_scored(scorer, 1)
    essay_on(scorer)
    scorer.keyboard.press("b")
    scorer.keyboard.press("+")
    scorer.keyboard.type("Measures the distance\n")
    expect(scorer.locator("#message")).to_contain_text("Your lead will decide")

    lead = site.lead("progress")
    press(lead, "Open the key points")
    press(lead, "Accept")
    expect_said(lead, "Key point 4 came after 1 of the answers")
    lead.get_by_text(" has it").first.click()
    press(lead, "Save: no other answer has it")
    expect_said(lead, "is in 1 of 1 earlier answers")

    scorer.keyboard.press("Enter")
    expect(scorer.locator("#points")).to_contain_text("Measures the distance")
    assert project.export(reads=True)[["score", "points"]].to_numpy().tolist() == [["2", "1 4"], ["1", "2"]]
    essay_on(scorer)
    scorer.keyboard.press("ArrowLeft")
    expect(scorer.locator("#points [aria-pressed=true]")).to_have_count(1)
    tick(scorer, [3])
    expect(scorer.locator("#message")).to_contain_text("Saved: 2")


def test_from_one_answer_the_lead_scores_the_like_ones_again(site):
    project = ramp.finish(ramp.create(site.store.folder))
    like, page = list(project.essays(like="s005")["essay_id"]), site.lead("essays?essay=s005")
    press(page, "Answers like this one")
    settle(page)
    page.get_by_text("Change your mind about all of these").click()
    choose(page, "Score", "3")
    press(page, "Score them again")
    expect(page.get_by_role("dialog")).to_contain_text(ramp.TEXTS["s005"])
    press(page, "Go ahead")
    expect_said(page, "Answers scored again")
    assert len(like) > 1 and {ramp.scores(project)[name] for name in like} == {3}
