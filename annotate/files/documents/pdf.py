"""The lines that a PDF shows, through PDFium. `reflow` makes paragraphs of them."""

import ctypes
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from annotate.files.documents import reflow
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.documents.reflow import Line, Word
from annotate.files.source import MAX_TEXT_BYTES, Source
from annotate.files.table import MAX_ESSAY_CHARACTERS

MAX_PAGES = 500
SMALLEST_LEGIBLE = 2.0  # Points.
PALE = 235  # Of 255.

_ONE_AT_A_TIME = threading.Lock()  # PDFium must never run on two threads, and each of the server's pages has its own.
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_WORD = re.compile(r"[^\s\x02]+\x02?|\n")  # PDFium gives \x02 for a hyphen that ends a line, and no line break.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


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
    text = reflow.paragraphs(pages)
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
            if word and words and not reflow.are_level(words[-1], word):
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
