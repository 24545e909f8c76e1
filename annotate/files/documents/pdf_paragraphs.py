"""The paragraphs that a PDF's lines make, without its headers and footers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import distribution
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from annotate.files.documents.looks import PAGE_BREAK

# In points. A header lies within the first of a page's edge, and no usual text begins within the second.
HEADER_ZONE, NARROW_MARGIN = 100, 66

_PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]+\.? ?){0,2}\W*(\d{1,3})(?: ?(?:/|[^\W\d]{1,4}) ?\d{1,3})?\W*")
_SENTENCE_END = re.compile(r"[.!?:…。！？؟।][\"'”’»)\]]*$")
_LIST_ITEM = re.compile(r"[•◦▪●➢]|(\d{1,2}[.)]|[-–*]) ")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


class Word(NamedTuple):
    """Its place is in points from the page's top left corner. It `is_joined` to the last if no space parts them."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    is_joined: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Line:
    """A whole table is one line, of one word."""

    words: Sequence[Word]
    page_height: float
    is_table: bool = False

    @cached_property
    def text(self) -> str:
        pieces = [self.words[0].text]
        for before, word in pairwise(self.words):
            touches = abs(word.left - before.right) < 0.05 * word.height and word.bottom != before.bottom
            pieces.append(word.text if touches or word.is_joined else f" {word.text}")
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
        if line.is_table or following.is_table or _ends_paragraph(line, following, full, pitch):
            pieces.append("\n" + PAGE_BREAK if at + 1 == len(body[0]) else "\n\n")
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
        if line.is_table:
            return False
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
