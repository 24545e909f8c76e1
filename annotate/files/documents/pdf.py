"""The words and figures that a PDF shows, through PDFium."""

import ctypes
import math
import re
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import groupby, islice

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from annotate.files.documents import looks, symbols
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.documents.looks import LOWERED, RAISED, Look, Transcript
from annotate.files.documents.pdf_paragraphs import Line, Word, are_level, paragraphs
from annotate.files.documents.pdf_tables import NEAR, Box, with_tables
from annotate.files.source import MAX_TEXT_BYTES, Source
from annotate.files.table import MAX_ESSAY_CHARACTERS

MAX_PAGES, MOST_BARS = 500, 200
PALE = 255 - looks.FAINTEST
# So many shapes with no words in them are a drawing. Handwriting on a tablet is many strokes.
FEWEST_SHAPES, SMALLEST_SHAPE = 3, 6
# Raised or lowered characters are at most this share of their neighbour's size, and are off its line by this share.
SCRIPT_SIZE, SCRIPT_SHIFT = 0.87, 0.06

_ONE_AT_A_TIME = threading.Lock()  # PDFium must never run on two threads, and each of the server's pages has its own.
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_WORD = re.compile(r"[^\s\x02]+\x02?")  # PDFium gives \x02 for a hyphen that ends a line, and no line break.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_FEW_LETTERS = re.compile("[A-Za-z]{1,2}")
_BALLOON = re.compile(r"\w+ \[[A-Z]{1,4}\d{1,3}(R\d+)?\]:")  # Word prints a comment as `Commented [AB1]:`.
_WRITTEN_ON = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_STAMP)


def read(source: Source) -> Reading:
    with source.open() as file:
        content = file.read()
    _check_unpacked_size(content)
    transcript = Transcript()
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(content)) as document:
            text = paragraphs(list(_pages(document, transcript)))
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable("it has a password" if is_locked else "this is not a PDF, or it is damaged") from None
    if _BALLOON.search(text):
        transcript.note("it has comments in its margin")
    reading = transcript.reading(text)
    if len(_NO_LETTER.findall(reading.text)) > len(reading.text) / 5:
        raise Unreadable("its fonts do not say which letters they show")
    return reading._replace(text=_NO_LETTER.sub("", reading.text))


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


def _pages(document: pdfium.PdfDocument, transcript: Transcript) -> Iterator[list[Line]]:
    if len(document) > MAX_PAGES:
        raise Unreadable(f"it has more pages than the limit of {MAX_PAGES}")
    characters = 0
    for index in range(len(document)):
        with closing(document[index]) as page:  # What was typed into a form or a box becomes part of the page.
            if kinds := set(_annotations(page)):
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            if not kinds.isdisjoint(_WRITTEN_ON):  # Where the whole class has some, they are the students' answers.
                transcript.note("someone has written on it, who may not be the student", "written on")
        with closing(document[index]) as page:
            reader = _Page(page, transcript)
            characters += reader.text.count_chars()
            if characters > 2 * MAX_ESSAY_CHARACTERS:
                raise Unreadable(f"its text is over the limit of {MAX_ESSAY_CHARACTERS:,} characters")
            lines = reader.lines()
            reader.note_figures(index + 1, lines)
            yield with_tables(lines, reader.rules)


def _annotations(page: pdfium.PdfPage) -> Iterator[int]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        yield raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)


class _Page:
    def __init__(self, page: pdfium.PdfPage, transcript: Transcript) -> None:
        self.page, self.text, self.transcript = page, page.get_textpage(), transcript
        self.left, self.bottom, self.right, self.top = page.get_bbox()
        self.images: list[tuple[pdfium.PdfImage, Box]] = []
        self.shapes: list[Box] = []
        self.rules: list[Box] = []
        for drawn in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
            self._take(drawn)
        self.flat_rules = [rule for rule in self.rules if rule.size[1] <= NEAR < rule.size[0]]

    def _take(self, drawn: pdfium.PdfObject) -> None:
        bounds, container = drawn.get_bounds(), drawn.container
        while container:
            bounds, container = container.get_matrix().on_rect(*bounds), container.container
        box, fills, is_outlined = self._box(*bounds), ctypes.c_int(), ctypes.c_int()
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            self.images.append((drawn, box))
        elif min(box.size) <= NEAR:
            self.rules.append(box)
        elif raw.FPDFPath_GetDrawMode(drawn, fills, is_outlined):
            is_frame = is_outlined.value and raw.FPDFPath_CountSegments(drawn) == 5
            self.rules += box.edges() if is_frame else []
            if min(box.size) > SMALLEST_SHAPE and (
                is_outlined.value or not _is_pale(raw.FPDFPageObj_GetFillColor, drawn)
            ):
                self.shapes.append(box)

    def _box(self, left: float, bottom: float, right: float, top: float) -> Box:
        return Box(left - self.left, right - self.left, self.top - top, self.top - bottom)

    def lines(self) -> list[Line]:
        handle, count = self.text.raw, self.text.count_chars()
        characters = "".join([chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count)])
        lines: list[list[Word]] = []
        base = None  # The last piece that stood on the line itself.
        for match in _WORD.finditer(characters):
            is_joined = False
            for start, end in self._pieces(*match.span()):
                word = self._word(characters, start, end)
                # PDFium also ends a line before a raised or lowered character, so only the places count.
                goes_on = bool(lines) and (are_level(lines[-1][-1], word) or bool(base and are_level(base[1], word)))
                level = self._level(start, word, *base) if base and goes_on else 0
                look = self._look(start, word)._replace(level=level)
                if not (text := self.transcript.shown(word.text, look)):
                    self.transcript.shown(" ", look)
                    continue
                if not goes_on:
                    lines.append([])
                lines[-1].append(word._replace(text=text, is_joined=is_joined))
                base, is_joined = base if level else (start, word), True
        return [Line(words, self.top - self.bottom) for words in lines]

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """A word in the parts that were drawn apart, as a change of font or size makes them."""
        for _, same in groupby(range(start, end), key=self._drawn_with):
            places = list(same)
            yield places[0], places[-1] + 1

    def _drawn_with(self, at: int) -> int | None:
        return ctypes.cast(raw.FPDFText_GetTextObject(self.text.raw, at), ctypes.c_void_p).value

    def _word(self, characters: str, start: int, end: int) -> Word:
        first, last = (self._box(*self.text.get_charbox(at, loose=True)) for at in (start, end - 1))
        text = characters[start:end].replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Word(text, min(first.left, last.left), max(first.right, last.right), first.top, first.bottom)

    def _level(self, at: int, word: Word, base_at: int, base: Word) -> int:
        size, base_size = self._size(at), self._size(base_at)
        if size > SCRIPT_SIZE * base_size or word.left - base.right > 3 * base.height:
            return 0
        shift = self._baseline(at) - self._baseline(base_at)
        return 0 if abs(shift) < SCRIPT_SHIFT * base_size else RAISED if shift > 0 else LOWERED

    def _size(self, at: int) -> float:
        """In points on the page. A program may draw at size 1 and scale it up."""
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self.text.raw, at, matrix)
        return abs(raw.FPDFText_GetFontSize(self.text.raw, at)) * math.hypot(matrix.c, matrix.d)

    def _baseline(self, at: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self.text.raw, at, x, y)
        return y.value

    def _look(self, at: int, word: Word) -> Look:
        is_on_page = self._box(self.left, self.bottom, self.right, self.top).holds(word)
        # A shape may have the words' own colour, or cover them. A comma or an i is too slight to look for.
        is_in_doubt = self._is_unpainted(at) or (
            len(word.text) > 1 and word.text[0].isalnum() and any(shape.holds(word) for shape in self.shapes)
        )
        is_hidden = not is_on_page or (is_in_doubt and self._is_empty_there(word))
        font = self._font(at) if symbols.PRIVATE.search(word.text) else ""
        if _FEW_LETTERS.fullmatch(word.text) and self._font(at) in ("Symbol", "SymbolMT", "OpenSymbol"):
            font = "Symbol"  # It has no Latin letters, so these are the codes of Greek ones.
        # Some programs give a font no size of its own, and scale its letters instead.
        size = max(self._size(at), word.height)
        return Look(is_struck=self._is_struck(at, word), is_hidden=is_hidden, size=size, font=font)

    def _font(self, at: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.text.raw, at, name, len(name), None)
        return name.value.decode(errors="replace").rpartition("+")[2]

    def _is_struck(self, at: int, word: Word) -> bool:
        """By a rule along most of it, above its baseline and below the top of its small letters."""
        along = [rule for rule in self.flat_rules if word.top < rule.bottom and rule.top < word.bottom]
        if not along:
            return False
        baseline, size = self.top - self._baseline(at), self._size(at)
        through = (rule for rule in along if 0.12 * size < baseline - (rule.top + rule.bottom) / 2 < 0.5 * size)
        covered = sum(max(min(rule.right, word.right) - max(rule.left, word.left), 0) for rule in through)
        return covered > 0.7 * (word.right - word.left)

    def _is_unpainted(self, at: int) -> bool:
        drawn = raw.FPDFText_GetTextObject(self.text.raw, at)
        if drawn and raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return True
        return _is_pale(raw.FPDFText_GetFillColor, self.text.raw, at)

    def _is_empty_there(self, word: Word) -> bool:
        """White words on a dark ground are seen, and so are the unpainted words that lie over a scan of them."""
        scale = len(self._picture) / (self.top - self.bottom)
        top, bottom, left, right = (max(int(scale * at), 0) for at in (word.top, word.bottom, word.left, word.right))
        margin = (bottom - top) // 4  # The lines above and below reach into it.
        shades = self._picture[top + margin : bottom - margin + 1, left + 1 : right]
        return shades.size == 0 or int(np.ptp(shades)) <= looks.FAINTEST

    @cached_property
    def _picture(self) -> np.ndarray:
        self.page.set_rotation(0)
        with closing(self.page.render(1200 / max(self.page.get_size()), grayscale=True)) as bitmap:
            return bitmap.to_numpy().copy()

    def _is_a_border(self, rule: Box) -> bool:
        upright = (other for other in self.rules if other.size[1] > NEAR)
        return any(other.top - NEAR < rule.top < other.bottom + NEAR for other in upright)

    def note_figures(self, number: int, lines: Sequence[Line]) -> None:
        """A page with few words may be a scan on which an app has stamped its name."""
        is_wordless = sum(len(line.text) for line in lines) <= 60
        for image, box in self.images:
            cause = f"page {number} {'is' if is_wordless else 'has'} a picture"
            self.transcript.picture(f"{zlib.crc32(bytes(image.get_data())):x}", box.size, cause)
        words = [word for line in lines for word in line.words]
        if any(_is_a_fraction(rule, words) for rule in self.flat_rules[:MOST_BARS] if not self._is_a_border(rule)):
            self.transcript.note(f"page {number} has an equation")
        empty = list(islice((shape for shape in self.shapes if not any(map(shape.holds, words))), 50))
        if len(empty) >= FEWEST_SHAPES:
            sizes = [round(side) for shape in empty for side in shape.size]
            self.transcript.note(f"page {number} has a chart or a drawing", f"{zlib.crc32(str(sizes).encode()):x}")


def _is_a_fraction(rule: Box, words: Sequence[Word]) -> bool:
    """Whether words lie close above and below it, and are centred on it. An underline is within its words' boxes."""
    along = [word for word in words if word.left < rule.right and word.right > rule.left]
    above = [word for word in along if -0.5 < rule.top - word.bottom < word.height / 2]
    below = [word for word in along if -word.height / 4 < word.top - rule.bottom < word.height / 2]

    def is_centred(side: Sequence[Word]) -> bool:
        left, right = min(word.left for word in side) - rule.left, rule.right - max(word.right for word in side)
        return min(left, right) > -1 and abs(left - right) < NEAR

    return bool(above and below) and is_centred(above) and is_centred(below)


def _is_pale(get_colour: Callable[..., int], *of: object) -> bool:
    *colour, opacity = channels = [ctypes.c_uint() for _ in range(4)]
    return bool(get_colour(*of, *channels)) and (min(each.value for each in colour) >= PALE or opacity.value == 0)
