import re
from collections import Counter

import pytest

from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def links(page):
    for target in re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8")):
        if "://" not in target:
            file, _, anchor = target.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def stem(term):
    return " ".join(term.lower().split()).removeprefix("the ").removesuffix("s")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_names_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}
    assert set((ROOT / "docs" / "images").iterdir()) <= {file for page in PAGES for file, _ in links(page)}


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) <= 24_000


def test_a_term_is_explained_once_and_is_in_the_glossary():
    """The place that explains a term has it in italics."""
    entries = re.findall(r"^\*\*(.*?)\.\*\*", (ROOT / "docs" / "glossary.md").read_text("utf-8"), re.MULTILINE)
    known = {stem(term) for entry in entries for term in entry.split(", ")}
    explained = Counter(
        stem(term)
        for page in PAGES
        for term in re.findall(r"(?<![*\w])\*(\w[\w\s-]*)\*(?!\*)", page.read_text("utf-8"))
    )
    assert explained and set(explained) - known == set()
    assert [term for term, times in explained.items() if times > 1] == []
