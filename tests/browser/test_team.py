from playwright.sync_api import expect

from annotate.services.exports import grades
from tests.browser.harness import (
    choose,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    open_figures,
    open_tab,
    press,
)
from tests.helpers import (
    DEMO,
    ID_OF,
    as_dicts,
    example_cases,
    find_project,
    handle_of,
    invite,
    record,
    score_round,
    start_sealed,
    write_csv,
)
from tests.services.reads.test_traits import RUBRIC, TOML, both


def type_scores(page, points):
    ideas, brevity = RUBRIC.labels(points)
    page.keyboard.type(ideas + brevity + "\n" * (brevity in ("1", "2")), delay=40)


def test_a_new_scorer_qualifies_scores_traits_and_disagrees_and_the_lead_adjudicates(site):
    store = site.store
    project = start_sealed(store, rubric=RUBRIC, batch_size=10)
    score_round(store, project, both)
    for case in example_cases(store, project)[:5]:
        handle_of(store, project).add_example(case.first.essay, "qualification", "It <b>argues</b> so far.")
    lead = site.lead()
    go_to(lead, "Team", "Examples")
    fill(lead, "Rationale", "A typical essay.")
    lead.get_by_role("button", name="Add example").click()
    expect(lead.get_by_role("cell", name="A typical essay.")).to_be_visible()
    open_tab(lead, "Rules")
    fill(lead, "Second reads, %", "50")
    lead.get_by_text("New scorers must qualify").click()
    lead.get_by_text("Serve waiting second reads").click()
    press(lead, "Save rules")
    expect_said(lead, "second")

    page = site.visit(invite(store, "Ann", project.id))
    for number in range(1, 6):
        expect(page.locator("#practice")).to_have_text(f"Qualification: essay {number} of 5.")
        type_scores(page, both(ID_OF[essay_on(page)]))
        expect(page.locator("#practice")).to_contain_text("It <b>argues</b> so far.")
        essay_on(page)
        page.keyboard.press("Enter")
    expect(page.locator("#practice")).to_be_hidden()
    page.locator("#anchors summary").click()
    expect(page.get_by_text("A typical essay.")).to_be_visible()

    disputed = ID_OF[essay_on(page)]
    ideas, brevity = both(disputed)
    page.keyboard.type(str(ideas))
    page.keyboard.press("Backspace")
    type_scores(page, (other := (ideas + 2) % 5, brevity))
    expect_scored(page, 1)
    coded = ID_OF[essay_on(page)]
    page.keyboard.type("!4")
    expect(page.locator("#message")).to_have_text("Saved: off topic.")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#message")).to_contain_text("You gave this essay off topic")
    type_scores(page, both(coded))
    expect(page.locator("#message")).to_contain_text("Saved: ")

    go_to(lead, "Team", "Disputes")
    expect(lead.get_by_text("Essays to settle: 1")).to_be_visible()
    expect(lead.get_by_role("row", name="Ideas (far")).to_have_text(f"Ideas (far apart){ideas}{other}")
    choose(lead, "Ideas", str(other))
    choose(lead, "Or a condition code", "off topic")
    press(lead, "Settle")
    expect_said(lead, "?")
    lead.get_by_role("button", name="Clear value").last.click()
    press(lead, "Settle")
    expect_said(lead, disputed)
    expect(lead.get_by_text("Nothing waits to be settled")).to_be_visible()
    rows = {row["essay_id"]: row for row in as_dicts(grades.sheet(store, project))}
    assert [rows[disputed][name] for name in RUBRIC.columns] == RUBRIC.labels((other, brevity))

    open_tab(lead, "Scorers")
    choose(lead, "Scorer", "Ann")
    lead.get_by_role("button", name="Withdraw reads").click()
    press(lead, "Withdraw all 7")  # Two reads, and five of qualification.
    expect(lead.get_by_role("row", name="Ann paused")).to_contain_text("withdrawn")
    lead.get_by_role("button", name="Undo the withdrawal").click()
    expect(lead.get_by_role("row", name="Ann scoring")).to_be_visible()
    record(store, project, [name for name, row in rows.items() if row["source"] == "human"], "Basil", both)
    lead.reload()
    expect(lead.get_by_role("row", name="Basil scoring")).to_be_visible()
    go_to(lead, "Progress")
    open_figures(lead)
    expect(lead.locator(".mark-rule line[aria-label*='Scorer with scorer']")).to_have_count(1)


def test_a_rubric_is_loaded_edited_and_saved_and_earlier_scores_come_along(site, tmp_path):
    store = site.store
    rows = [
        (each.id, each.text, *RUBRIC.labels(both(each.id) if place < 50 else ()))
        for place, each in enumerate(DEMO[:99])
    ]
    lead = site.lead()
    lead.locator("input[type=file]").set_input_files(
        write_csv(tmp_path / "Class.csv", ["id", "essay", *RUBRIC.columns], rows)
    )
    lead.get_by_text("Load a rubric file").click()
    (file := tmp_path / "rubric.toml").write_text(TOML, "utf-8")
    lead.locator("input[type=file]").last.set_input_files(file)
    expect(lead.get_by_label("Trait 2", exact=True)).to_have_value("Brevity")
    fill(lead, "Weight 2", "3")
    lead.get_by_text("have scores already").click()
    expect(lead.get_by_label("Who gave them?")).to_be_visible()
    press(lead, "Create project")
    expect_said(lead, "Earlier scores: 50")
    assert [trait.weight for trait in find_project(store).rubric.traits] == [2, 3]

    go_to(lead, "Team", "Disputes")
    expect(lead.get_by_text("None stands out").or_(lead.get_by_text("Have another scorer"))).to_be_visible(
        timeout=90_000
    )
    go_to(lead, "Settings", "Rubric")
    fill(lead, "Trait 1", "Content")
    lead.get_by_role("button", name="Save rubric").click()
    expect_said(lead, "rubric")
    assert 'name = "Content"' in lead.request.get(f"/download/{find_project(store).id}/rubric.toml").text()
