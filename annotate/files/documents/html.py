"""HTML as a browser shows it: a page, or what an editor stored in a cell. Nothing is fetched."""

import re

from lxml import etree

from annotate.files.documents import base
from annotate.files.documents.base import Element, Reading, Unreadable
from annotate.files.source import MAX_TEXT_BYTES, Source

_UNSEEN = {
    "head",
    "title",
    "script",
    "style",
    "template",
    "rt",
    "rp",
    "annotation",
    "select",
    "iframe",
    "video",
    "audio",
}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "ul", "ol", "dl", "table", "hr", "figure"}
_LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "aside", "main", "caption", "center"}
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(font-size|opacity)\s*:\s*0(\.0+)?[a-z%]*\s*(;|!|$)", re.IGNORECASE
)
_SIMPLE_SELECTOR = re.compile(r"\w*([.#][\w-]+)")
_SPACING = re.compile(r"[ \t\r\n\f]+")
_KEEPS_SPACING = re.compile(r"white-space\s*:\s*(pre|break-spaces)", re.IGNORECASE)

# Until the end, these stand for the edge of a line, the edge of a paragraph, and a space that is not collapsed.
_LINE, _PARAGRAPH, _SPACE = "\x01", "\x02", "\xa0"
_EDGES = re.compile(f"[ \n]*[{_LINE}{_PARAGRAPH}][{_LINE}{_PARAGRAPH} \n]*")


def read(source: Source) -> Reading:
    return text_of(source.text(MAX_TEXT_BYTES))


def text_of(markup: str) -> Reading:
    return _reading(_parse(markup))


def headed_text_of(markup: str) -> tuple[str, Reading]:
    """The heading that a system put above what the student typed, and all the rest."""
    page = _parse(markup)
    heading = page.find("body/h1")
    if heading is None:
        return "", _reading(page)
    words = " ".join("".join(map(str, heading.itertext())).split())
    heading.set("hidden", "")
    return words, _reading(page)


def _parse(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():
        # The parser gives what it had read until then.
        raise base.too_deep() if "depth" in error.message else Unreadable("it is damaged, or over a limit of size")
    return etree.Element("html") if page is None else page


def _reading(page: Element) -> Reading:
    text = _text(page, _hidden_selectors(page), False)
    text = _EDGES.sub(
        lambda edge: "\n\n" if _PARAGRAPH in edge[0] or "\n" in edge[0] else "\n", re.sub(" +", " ", text)
    )
    lines = [line.strip(" ").replace(_SPACE, " ").rstrip() for line in text.split("\n")]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
    links = ["".join(map(str, link.itertext())).split() for link in page.iterfind(".//a[@href]")]
    is_embedded = next(page.iter("iframe", "video", "audio"), None) is not None
    if (is_embedded and not text) or (text and links == [text.split()]):
        raise Unreadable("it is a link")
    return Reading(text, page.find(".//img") is not None)


def _hidden_selectors(page: Element) -> set[str]:
    """Classes and ids, as `.name` and `#name`, that the page's own styles hide. Those within `@media` do not count."""
    found = set()
    for sheet in page.iter("style"):
        depth = 0
        for rule in (sheet.text or "").split("}"):
            selectors, _, declarations = rule.rpartition("{")
            depth += rule.count("{") - 1
            if depth == 0 and _HIDING.search(declarations.strip()):
                simple = (_SIMPLE_SELECTOR.fullmatch(each.strip()) for each in selectors.split(","))
                found |= {match[1] for match in simple if match}
    return found


def _text(element: Element, hidden: set[str], keeps_spacing: bool) -> str:
    tag, style = element.tag, element.get("style", "")
    selectors = [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]
    if tag in _UNSEEN or "hidden" in element.attrib or _HIDING.search(style) or not hidden.isdisjoint(selectors):
        return ""
    if tag == "br":
        return "\n"
    if tag == "img":
        return element.get("data-equation-content", "")  # Canvas's equations are pictures.
    keeps_spacing = keeps_spacing or tag == "pre" or bool(_KEEPS_SPACING.search(style))

    def own(text: str | None) -> str:
        return (text or "").replace(" ", _SPACE) if keeps_spacing else _SPACING.sub(" ", text or "")

    inner = own(element.text) + "".join([_text(child, hidden, keeps_spacing) + own(child.tail) for child in element])
    if tag in _PARAGRAPHS or tag in _LINES:
        edge = _PARAGRAPH if tag in _PARAGRAPHS else _LINE
        return edge + inner + edge
    if tag == "sup" and inner.isdecimal():
        return inner.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return inner + "\t" if tag in ("td", "th") else inner
