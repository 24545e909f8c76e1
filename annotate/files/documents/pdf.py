"""The lines that a PDF shows, through PDFium, and the paragraphs that they make without headers and footers."""

import ctypes
import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import distribution
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from annotate.files.documents.base import Reading, Unreadable
from annotate.files.source import MAX_TEXT_BYTES, Source
from annotate.files.table import MAX_ESSAY_CHARACTERS

# In points. A header lies within the first of a page's edge, and no usual text begins within the second.
HEADER_ZONE, NARROW_MARGIN = 100, 66

_PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]+\.? ?){0,2}\W*(\d{1,3})(?: ?(?:/|[^\W\d]{1,4}) ?\d{1,3})?\W*")
_SENTENCE_END = re.compile(r"[.!?:…。！？؟।][\"'”’»)\]]*$")
_LIST_ITEM = re.compile(r"[•◦▪●\uf0b7\uf0a7]|(\d{1,2}[.)]|[-–*]) ")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
MAX_PAGES = 500
SMALLEST_LEGIBLE = 2.0  # Points.
PALE = 235  # Of 255.

_ONE_AT_A_TIME = threading.Lock()  # PDFium must never run on two threads, and each of the server's pages has its own.
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_WORD = re.compile(r"[^\s\x02]+\x02?|\n")  # PDFium gives \x02 for a hyphen that ends a line, and no line break.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class Word(NamedTuple):
    """Its place is in points from the page's top left corner."""

    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Line:
    words: Sequence[Word]
    page_height: float

    @cached_property
    def text(self) -> str:
        pieces = [self.words[0].text]
        for before, word in pairwise(self.words):
            touches = abs(word.left - before.right) < 0.05 * word.height and word.bottom != before.bottom
            pieces.append(word.text if touches else f" {word.text}")
        return "".join(pieces)

    @cached_property
    def left(self) -> float:
        return min(word.left for word in self.words)

    @cached_property
    def width(self) -> float:
        return max(word.right for word in self.words) - self.left

    @cached_property
    def height(self) -> float:
        return median(word.height for word in self.words)

    @cached_property
    def bottom(self) -> float:
        return median(word.bottom for word in self.words)

    @property
    def depth(self) -> float:
        """How far it reaches into the page, from the nearer of top and bottom."""
        return min(self.bottom, self.page_height - self.bottom + self.height)


def are_level(one: Word, other: Word) -> bool:
    return min(one.bottom, other.bottom) - max(one.top, other.top) > 0.45 * min(one.height, other.height)


def paragraphs(pages: Sequence[Sequence[Line]]) -> str:
    if not any(pages):
        return ""
    body = _without_furniture(pages)
    lines = [line for page in body for line in page]
    pitch = _pitch(body)
    seen = {word.casefold() for line in lines for word in _LETTERS.findall(_whole_words(line.text))}
    pieces = [lines[0].text]
    for at, (line, following) in enumerate(pairwise(lines)):
        full = max(each.width for each in lines[max(at - 8, 0) : at + 8])
        if _ends_paragraph(line, following, full, pitch):
            pieces.append("\n\n")
        elif line.text.endswith("\xad") or _is_hyphenated(line.text, following.text, seen):
            pieces[-1] = pieces[-1][:-1]
        elif not _joins_directly(line.text, following.text):
            pieces.append(" ")
        pieces.append(following.text)
    return "".join(pieces).replace("\xad", "")


def _pitch(pages: Sequence[Sequence[Line]]) -> float:
    """The distance between the lines of one paragraph: the least that is usual."""
    steps = [
        below.bottom - line.bottom
        for page in pages
        for line, below in pairwise(page)
        if below.bottom - line.bottom > 0.6 * line.height and not _SENTENCE_END.search(line.text)
    ]
    return median(steps) if steps else 1.3 * median(line.height for page in pages for line in page)


def _without_furniture(pages: Sequence[Sequence[Line]]) -> list[list[Line]]:
    """Without running heads, feet and page numbers, unless there is nothing else."""
    margin, pitch = min(line.left for page in pages for line in page), _pitch(pages)
    edges = [_edge_lines(page) for page in pages]
    repeats = Counter(key for lines in edges for key in {_likeness(line) for line in lines})

    def is_furniture(line: Line, page: Sequence[Line], number: int) -> bool:
        if repeats[_likeness(line)] > max(1, len(pages) // 3):
            return True
        gaps = [abs(line.bottom - other.bottom) for other in page if other.depth > line.depth + line.height / 2]
        is_apart = min(gaps, default=line.page_height) > 1.2 * pitch
        numbered = _PAGE_NUMBER.fullmatch(line.text)
        is_page_number = numbered and int(numbered[1]) in (number, number - 1)
        if is_page_number and (line.left > margin + 100 or not _LETTERS.search(line.text)):
            return True
        is_in_margin = line.depth < min(margin, NARROW_MARGIN)
        return is_apart and is_in_margin and not _SENTENCE_END.search(line.text) and line.height < 16

    body = [
        [line for line in page if not (line in edge and is_furniture(line, page, number))]
        for number, (page, edge) in enumerate(zip(pages, edges, strict=True), 1)
    ]
    return body if any(body) else [list(page) for page in pages]


def _edge_lines(page: Sequence[Line]) -> list[Line]:
    ordered = sorted(page, key=lambda line: line.bottom)
    top = [line for line in ordered[:2] if line.depth < HEADER_ZONE]
    # TeX sets its page numbers far above the edge.
    foot = [line for line in ordered[-2:] if line.depth < HEADER_ZONE * (1.6 if line.text.isdecimal() else 1)]
    return top + foot


def _likeness(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.bottom / 4)


def _ends_paragraph(line: Line, following: Line, full: float, pitch: float) -> bool:
    ends_sentence, step = bool(_SENTENCE_END.search(line.text)), following.bottom - line.bottom
    if not ends_sentence and following.text[0].islower() and line.width > 0.6 * full:
        return False
    if step > 1.25 * pitch or abs(following.height - line.height) > 0.2 * line.height:
        return True
    if _LIST_ITEM.match(following.text) and (ends_sentence or not following.text[0].isascii()):
        return True
    is_indented = line.height < following.left - line.left < 5 * line.height
    next_word = following.words[0]
    needed = line.height if _UNSPACED.match(next_word.text) else next_word.right - next_word.left + line.height / 2
    had_room = line.width + needed < full and line.width < (0.85 if ends_sentence else 0.6) * full
    return had_room or (ends_sentence and is_indented)


def _joins_directly(line: str, following: str) -> bool:
    ends_in_dash = line[-1] in "-‐—" and line[-2:-1].strip() != ""
    return ends_in_dash or bool(_UNSPACED.match(line[-1]) and _UNSPACED.match(following))


def _whole_words(line: str) -> str:
    """Without its first and last, which may be halves."""
    return " ".join(line.split()[1:-1])


def _is_hyphenated(line: str, following: str, seen: set[str]) -> bool:
    """`exam-ple` is, and `well-known` is not. The document's own spelling decides, and then English's."""
    start, end = re.search(r"([^\W\d_]+)[-‐]$", line[-60:]), re.match(r"[^\W\d_]+", following)
    if not start or not end or (end[0][0].isupper() and not start[1].isupper()):
        return False
    first, second = start[1].casefold(), end[0].casefold()
    if first + second in seen or f"{first}-{second}" in seen:
        return first + second in seen
    english = _english()
    is_english = sum(word in english for word in seen) > len(seen) / 2
    known = seen | english if is_english else seen
    return first + second in known or not (len(first) > 2 and first in known and second in known)


@cache
def _english() -> set[str]:
    """TextBlob's list, read without the second that importing it takes."""
    listing = distribution("textblob").locate_file("textblob/en/en-spelling.txt").read_text()
    return {line.partition(" ")[0] for line in listing.splitlines()}


def read(source: Source) -> Reading:
    with source.open() as file:
        content = file.read()
    _check_unpacked_size(content)
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(content)) as document:
            pages, pictured = _pages(document)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable("it has a password" if is_locked else "this is not a PDF, or it is damaged") from None
    text = paragraphs(pages)
    if len(_NO_LETTER.findall(text)) > len(text) / 5:
        raise Unreadable("its fonts do not say which letters they show")
    missed = f"page {pictured[0]} is a picture" if pictured else ""
    return Reading(_NO_LETTER.sub("", text), bool(pictured), missed)


def _check_unpacked_size(content: bytes) -> None:
    """PDFium unpacks a page whole, and has no limit of its own. Pictures and fonts are not text."""
    left = MAX_TEXT_BYTES
    for start in _STREAM.finditer(content):
        about = content[max(start.start() - 1000, 0) : start.start()].rpartition(b" obj")[2]
        if b"/Image" in about or b"/Length1" in about:
            continue
        packed = memoryview(content)[start.end() : content.find(b"endstream", start.end())]
        with suppress(zlib.error):
            left -= len(zlib.decompressobj().decompress(packed, left + 1))
        if left < 0:
            raise Unreadable(f"it unpacks to more than the limit of {MAX_TEXT_BYTES // 10**6} MB")


def _pages(document: pdfium.PdfDocument) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the numbers of the pages that are pictures."""
    if len(document) > MAX_PAGES:
        raise Unreadable(f"it has more pages than the limit of {MAX_PAGES}")
    pages, pictured, characters = [], [], 0
    for index in range(len(document)):
        with closing(document[index]) as page:  # What was typed into a form or a box becomes part of the page.
            if raw.FPDFPage_GetAnnotCount(page):
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(document[index]) as page:
            reader = _Page(page)
            characters += reader.text.count_chars()
            if characters > 2 * MAX_ESSAY_CHARACTERS:
                raise Unreadable(f"its text is over the limit of {MAX_ESSAY_CHARACTERS:,} characters")
            pages.append(list(reader.lines()))
            if reader.is_a_picture(pages[-1]):
                pictured.append(index + 1)
    return pages, pictured


class _Page:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page, self.text = page, page.get_textpage()
        self.left, self.bottom, self.right, self.top = page.get_bbox()

    def lines(self) -> Iterator[Line]:
        handle = self.text.raw
        characters = "".join(
            [chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(self.text.count_chars())]
        )
        words: list[Word] = []
        for match in _WORD.finditer(characters):
            word = None if match[0] == "\n" else self._word(match)
            # PDFium also ends a line before a raised or lowered character, so only the places count.
            if word and words and not are_level(words[-1], word):
                yield Line(words, self.top - self.bottom)
                words = []
            if word:
                words.append(word)
        if words:
            yield Line(words, self.top - self.bottom)

    def is_a_picture(self, lines: list[Line]) -> bool:
        """A scanner's app may stamp its name on it. Handwriting on a tablet is many strokes."""
        if sum(len(line.text) for line in lines) > 60:
            return False
        area, strokes = (self.right - self.left) * (self.top - self.bottom), 0
        for each in self.page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
            left, bottom, right, top = each.get_bounds()
            if each.type == raw.FPDF_PAGEOBJ_IMAGE and (not lines or (right - left) * (top - bottom) > area / 5):
                return True
            strokes += 1
        return strokes > 50

    def _word(self, match: re.Match[str]) -> Word | None:
        first, last = (self.text.get_charbox(at, loose=True) for at in (match.start(), match.end() - 1))
        left, right = min(first[0], last[0]), max(first[2], last[2])
        text = match[0].replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        word = Word(text, left - self.left, right - self.left, self.top - first[3], self.top - first[1])
        is_on_page = right > self.left and left < self.right and first[3] > self.bottom and first[1] < self.top
        if not is_on_page or word.height < SMALLEST_LEGIBLE:
            return None
        return None if self._is_pale(match.start()) and self._is_empty_there(word) else word

    def _is_pale(self, at: int) -> bool:
        drawn = raw.FPDFText_GetTextObject(self.text.raw, at)
        if drawn and raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return True
        *colour, opacity = channels = [ctypes.c_uint() for _ in range(4)]
        is_known = raw.FPDFText_GetFillColor(self.text.raw, at, *channels)
        return bool(is_known) and (min(each.value for each in colour) >= PALE or opacity.value == 0)

    def _is_empty_there(self, word: Word) -> bool:
        """White words on a dark ground are seen, and so are the unpainted words that lie over a scan of them."""
        scale = len(self._picture) / (self.top - self.bottom)
        top, bottom, left, right = (max(int(scale * at), 0) for at in (word.top, word.bottom, word.left, word.right))
        margin = (bottom - top) // 4  # The lines above and below reach into it.
        shades = self._picture[top + margin : bottom - margin + 1, left + 1 : right]
        return shades.size == 0 or int(np.ptp(shades)) <= 255 - PALE

    @cached_property
    def _picture(self) -> np.ndarray:
        self.page.set_rotation(0)
        with closing(self.page.render(1200 / max(self.page.get_size()), grayscale=True)) as bitmap:
            return bitmap.to_numpy().copy()
