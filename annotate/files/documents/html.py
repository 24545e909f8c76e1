"""HTML as a browser shows it: a page, or what an editor stored in a cell. Nothing is fetched."""

import email
import email.policy
import re
import zlib
from typing import cast

from lxml import etree

from annotate.files.documents import base, css, equations, looks
from annotate.files.documents.base import Element, Reading, Unreadable
from annotate.files.documents.looks import PAGE_BREAK, Look, Transcript, number_in
from annotate.files.source import MAX_TEXT_BYTES, Source

_UNSEEN = {"head", "title", "script", "style", "template", "rt", "rp", "annotation", "select"}
_EMBEDDED = {"iframe", "video", "audio", "svg", "canvas", "object", "embed"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "ul", "ol", "dl", "table", "hr", "figure"}
_LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "aside", "main", "caption", "center"}
# Google Docs and Word put comments at the end of the page. Each links back to a mark in the text.
_COMMENT = etree.XPath("//div[p/a[starts-with(@href, '#cmnt_ref')] or contains(@style, 'mso-element:comment')]")
_COMMENT_MARK = etree.XPath("//a[starts-with(@id, 'cmnt_ref') or starts-with(@href, '#_msocom')]")
_EMOJI = re.compile("emoji|emoticon|smiley")
_SPACING = re.compile(r"[ \t\r\n\f]+")

# Until the end, these stand for the edge of a line, the edge of a paragraph, and a space that is not collapsed.
_LINE, _PARAGRAPH, _SPACE = "\x01", "\x02", "\xa0"
_EDGES = re.compile(f"[ \n]*[{_LINE}{_PARAGRAPH}][{_LINE}{_PARAGRAPH} \n]*")


def read(source: Source) -> Reading:
    if source.format != ".mht":
        return text_of(source.text(MAX_TEXT_BYTES))
    with source.open() as file:
        page = email.message_from_binary_file(file, policy=email.policy.default).get_body(("html",))
    if page is None:
        raise Unreadable("it has no web page in it")
    content = cast(bytes, page.get_payload(decode=True))
    return text_of(Source(source.name, content, page.get_content_charset()).text(MAX_TEXT_BYTES))


def text_of(markup: str) -> Reading:
    return _Walker(_parse(markup)).reading()


def headed_text_of(markup: str) -> tuple[str, Reading]:
    """The heading that a system put above what the student typed, and all the rest."""
    page = _parse(markup)
    heading = page.find("body/h1")
    words = "" if heading is None else " ".join(_all_text(heading).split())
    if heading is not None:
        heading.clear(keep_tail=True)
    return words, _Walker(page).reading()


def rows_of(markup: str) -> list[list[str]]:
    """Of the page's longest table."""
    walker = _Walker(_parse(markup))
    return max((walker.rows(table, Look()) for table in walker.page.iter("table")), key=len, default=[])


def _parse(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():
        # The parser gives what it had read until then.
        raise base.too_deep() if "depth" in error.message else Unreadable("it is damaged, or over a limit of size")
    return etree.Element("html") if page is None else page


class _Walker:
    def __init__(self, page: Element) -> None:
        self.page, self.styles, self.transcript = page, css.Styles(page), Transcript()

    def reading(self) -> Reading:
        for comment in _COMMENT(self.page):
            self.transcript.leave_out(looks.COMMENTS, _all_text(comment))
            comment.clear(keep_tail=True)
        for mark in _COMMENT_MARK(self.page):
            mark.clear(keep_tail=True)
        reading = self.transcript.reading(_laid_out(self._text(self.page, Look(), False)))
        links = [_all_text(link).split() for link in self.page.iterfind(".//a[@href]")]
        is_embedded = next(self.page.iter("iframe", "video", "audio"), None) is not None
        if (is_embedded and not reading.text) or (reading.text and links == [reading.text.split()]):
            raise Unreadable("it is a link")
        return reading

    def rows(self, table: Element, look: Look) -> list[list[str]]:
        def cells(row: Element) -> list[str]:
            of_row = css.applied(self.styles.of(row), look)
            return [_laid_out(self._text(cell, of_row, False)) for cell in row.iterchildren("td", "th")]

        return [cells(row) for row in table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")]

    def _text(self, element: Element, look: Look, keeps_spacing: bool) -> str:
        tag, style = element.tag, self.styles.of(element)
        if tag in _UNSEEN:
            return ""
        look = css.applied(style, look)
        starts_page = style.get("page-break-before") == "always" or style.get("break-before") == "page"
        if look.is_hidden:
            return self.transcript.shown(_all_text(element), look) + PAGE_BREAK * starts_page
        keeps_spacing = keeps_spacing or style.get("white-space", "").startswith(("pre", "break-spaces"))
        inner = PAGE_BREAK * starts_page + self._content(element, look, keeps_spacing)
        edge = _PARAGRAPH if tag in _PARAGRAPHS else _LINE if tag in _LINES else ""
        return edge + inner + edge

    def _content(self, element: Element, look: Look, keeps_spacing: bool) -> str:
        match element.tag:
            case "br":
                return "\n"
            case "img":
                return self._picture(element)
            case "math":
                return equations.linear(element)
            case "table" if element.find(".//td") is not None:
                caption = "".join(self._text(each, look, False) for each in element.iterchildren("caption"))
                return caption + looks.table(self.rows(element, look))
            case tag if tag in _EMBEDDED:
                self.transcript.picture("", _size(element, self.styles.of(element)), "it has a drawing or a recording")
                return ""

        def own(text: str | None) -> str:
            spaced = (text or "").replace(" ", _SPACE) if keeps_spacing else _SPACING.sub(" ", text or "")
            return self.transcript.shown(spaced, look) if spaced else ""

        pieces, number = [own(element.text)], int(number_in(element.get("start"), 1))
        for child in element:
            words = self._text(child, look, keeps_spacing)
            if element.tag == "ol" and child.tag == "li" and (item := words.lstrip(f"{_LINE}{_PARAGRAPH} ")):
                words, number = f"{_LINE}{looks.numeral(number, element.get('type', '1'))}. {item}", number + 1
            pieces += [words, own(child.tail)]
        return "".join(pieces)

    def _picture(self, image: Element) -> str:
        """Canvas's equations are pictures that carry their LaTeX, and an editor's emoji carry their names."""
        if equation := image.get("data-equation-content"):
            return equation
        if not _EMOJI.search(image.get("class", "")):
            address = image.get("src", "")
            # Every saved page has its own images/image1.png, so only an address on the web tells one picture.
            key = f"{zlib.crc32(address.encode()):x}" if address.startswith(("http", "data:")) else ""
            self.transcript.picture(key, _size(image, self.styles.of(image)))
        return ""


def _size(element: Element, style: css.Declarations) -> list[float]:
    lengths = [css.points(style.get(side) or element.get(side, ""), 0) for side in ("width", "height")]
    return [length for length in lengths if length is not None] if None not in lengths else []


def _all_text(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def _laid_out(text: str) -> str:
    text = _EDGES.sub(
        lambda edge: "\n\n" if _PARAGRAPH in edge[0] or "\n" in edge[0] else "\n", re.sub(" +", " ", text)
    )
    lines = [line.strip(" ").replace(_SPACE, " ").rstrip(" \t\r") for line in text.split("\n")]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
