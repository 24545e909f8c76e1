"""The whole way: a download in, a round scored, the gradebook and the feedback out."""

import zipfile

from playwright.sync_api import expect

from tests.browser.harness import choose, download, essay_on, expect_said, expect_scored, fill, go_to, press, upload
from tests.files.documents import PICTURE, SCAN, docx, line, odt, paragraph, pdf, table, zipped
from tests.helpers import ROOT

GRADEBOOK = ROOT / "tests" / "cases" / "canvas-gradebook-scores" / "gradebook.csv"
SUBMISSIONS = {
    "okoromira_4100_90001_essay.pdf": pdf(line("Mira Okoro") + line("The town should build the trail.", 690)),
    "valetobin_LATE_4101_90002_my essay.odt": odt("<t:p>A train serves old people in winter.</t:p>"),
    "harlansuki_4102_90003_scan.pdf": pdf(SCAN),
}
COMMENT = "Add a <b>second</b> reason."


def test_a_class_goes_from_canvas_and_back(site, tmp_path):
    (tmp_path / "submissions.zip").write_bytes(zipped(SUBMISSIONS))
    page = site.lead()
    upload(page, tmp_path / "submissions.zip")
    fill(page, "Scale", "0-4")
    expect(page.get_by_text("it has only pictures, as a scan has")).to_be_visible()
    press(page, "Create project")
    expect_said(page, "Created")

    go_to(page, "Score")
    for count, keys in enumerate([f";{COMMENT}\n", "=1"], 1):
        essay = essay_on(page)
        assert "Okoro" not in essay
        page.keyboard.type(keys, delay=20)
        page.keyboard.press("4" if "trail" in essay else "3")
        expect_scored(page, count)

    go_to(page, "Results", "Gradebook")
    upload(page, GRADEBOOK)
    expect(page.get_by_text("left as they were (1): Harlan, Suki")).to_be_visible()
    filled = download(page, "Gradebook with the grades").splitlines()
    assert filled[3:] == ['"Okoro, Mira",4100,S0,okoro,Year 9,4.00', '"Vale, Tobin",4101,S1,vale,Year 9,3.00']

    with page.expect_download() as started:
        page.get_by_role("link", name="Feedback pages").click()
    with zipfile.ZipFile(started.value.path()) as archive:
        pages = {name.split("_")[0]: archive.read(name).decode() for name in archive.namelist()}
    for student, own, other in (("okoromira", "the trail", "A train"), ("valetobin", "A train", "the trail")):
        page.set_content(pages[student])
        assert (
            all(words in page.inner_text("body") for words in (own, COMMENT, "in the gradebook"))
            and other not in pages[student]
        )

    page.goto(f"{site.server.url}/essays?essay=4102")
    with page.expect_download() as started:
        page.get_by_role("link", name="Open harlansuki").click()
    assert started.value.path().read_bytes() == SUBMISSIONS["harlansuki_4102_90003_scan.pdf"]
    choose(page, "Score", "2")
    fill(page, "Comment for the student", "Neat hand")
    press(page, "Save my score")
    expect_said(page, "Saved your score for 4102")
    expect(page.get_by_role("cell", name="Neat hand")).to_be_visible()


def test_a_lead_chooses_an_assignment_and_a_scorer_sees_a_table_with_names_masked(site, tmp_path):
    results = table([["Who", "Mass"], ["Nora Vale", "20 g"], ["", "21 g"]])
    trail = {
        "Nora Vale": docx(paragraph("We weighed it."), results, paragraph("It grew.")),
        "Omar Reed": docx(paragraph("See my chart."), PICTURE),
        "Pia Lund": docx(
            "<p><r><rPr><strike/></rPr><t>Second thoughts.</t></r></p>",
            PICTURE.replace("logo", "own"),
            paragraph("Mine."),
        ),
    }
    files = {f"{name}/Trail/Version 1/a.docx": content for name, content in trail.items()}
    (tmp_path / "files.zip").write_bytes(zipped(files | {f"{name}/Ice/Version 1/a.txt": name for name in trail}))
    page = site.lead()
    upload(page, tmp_path / "files.zip")
    expect(page.get_by_text("it has 2 assignments")).to_be_visible()
    choose(page, "Question", "Trail")
    fill(page, "Scale", "0-4")
    expect(page.get_by_text("For scorers and the machine: 1. For you to score: 2.")).to_be_visible()
    expect(page.get_by_text("Pia Lund: Second thoughts.")).to_be_visible()
    press(page, "Create project")
    expect_said(page, "Created")

    go_to(page, "Score")
    assert essay_on(page).endswith("|  | 21 g |\nIt grew.")
    cells = page.locator("#essay td:visible").all_inner_texts()
    assert cells[:2] + cells[3:] == ["Who", "Mass", "20 g", "", "21 g"] and "Nora" not in cells[2]

    page.goto(f"{site.server.url}/essays?essay=Pia Lund")
    expect(page.get_by_text("Left out, as struck-out text: Second thoughts.")).to_be_visible()
    expect(page.get_by_text("a.docx: it has a picture.")).to_be_visible()
