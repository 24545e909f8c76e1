"""What a reader makes of formatted text, whatever the format: each reader says how a piece looks, and this decides."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotate.files import text_tables
from annotate.files.documents import symbols
from annotate.files.documents.base import Reading
from annotate.files.table import Figure

RAISED, LOWERED = 1, -1
STRUCK, INVISIBLE, COMMENTS = "struck-out text", "invisible text", "comments"
PAGE_BREAK = "\f"
SMALLEST_LEGIBLE = 3.0  # Points.
LARGEST_ICON, THICKEST_RULE = 24, 3  # Points.
FAINTEST = 20  # Of 255, between a colour and its ground.
LONGEST_SCRIPT = 20  # More raised characters than this are a matter of style.

Colour = tuple[int, ...]
WHITE: Colour = (255, 255, 255)

# Until the end, these enclose raised and lowered text, whose pieces may yet be joined.
_OPENS, _CLOSES = {RAISED: "\x03", LOWERED: "\x04"}, "\x05"
_MARKS = dict.fromkeys((3, 4, 5))
_SCRIPT = re.compile("(\\w?)(([\x03\x04])[^\x05]*\x05(?:\\3[^\x05]*\x05)*)")
_SMALL = {
    "\x03": ("^", dict(zip("0123456789+-−–=()no", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿᵒ", strict=True))),
    "\x04": ("_", dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))),
}
# Word raises these by itself, and they mean the same on the line.
_ABBREVIATION = re.compile(r"[\dIVX](st|nd|rd|th|er|re|ère|ème|º|ª)|M(me|lle)|\w?(TM|[™®©°*.,;]+)")
_ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Look(NamedTuple):
    """With no `colour`, the program picks one that shows. With no `ground`, it is not known what lies behind."""

    level: int = 0
    is_struck: bool = False
    is_hidden: bool = False
    size: float = 12
    colour: Colour | None = None
    ground: Colour | None = WHITE
    font: str = ""

    @property
    def is_invisible(self) -> bool:
        if self.is_hidden or self.size < SMALLEST_LEGIBLE:
            return True
        if self.colour is None or self.ground is None:
            return False
        return max(abs(ink - paper) for ink, paper in zip(self.colour, self.ground, strict=True)) <= FAINTEST


class Transcript:
    """Gathers what one document has besides its text."""

    def __init__(self) -> None:
        self.figures: list[Figure] = []
        self._left_out: dict[str, list[str]] = defaultdict(list)

    def shown(self, text: str, look: Look) -> str:
        if look.is_invisible or look.is_struck:
            self.leave_out(INVISIBLE if look.is_invisible else STRUCK, text)
            return text if text.isspace() and not (look.is_hidden or look.is_struck) else ""
        seen = symbols.as_shown(text.translate(_MARKS), look.font)
        if seen.count(symbols.UNKNOWN) > text.count(symbols.UNKNOWN):
            self.note("it has a symbol that cannot be read", look.font)
        return f"{_OPENS[look.level]}{seen}{_CLOSES}" if look.level and seen.strip() else seen

    def leave_out(self, kind: str, text: str) -> None:
        self._left_out[kind].append(text)

    def note(self, cause: str, key: str = "") -> None:
        self.figures.append(Figure(cause, key))

    def picture(self, key: str, size: Sequence[float] = (), cause: str = "it has a picture") -> None:
        """An emoji or a rule across the page says nothing that the words do not. `size` is in points, if known."""
        if not size or (max(size) > LARGEST_ICON and min(size) > THICKEST_RULE):
            self.note(cause, key)

    def include(self, reading: Reading) -> str:
        self.figures += reading.figures
        for kind, text in reading.left_out.items():
            self.leave_out(kind, text)
        return reading.text

    def reading(self, text: str) -> Reading:
        if any(mark in text for mark in _OPENS.values()):
            text = _SCRIPT.sub(_script, text).translate(_MARKS)
        left_out = {kind: "".join(pieces).strip() for kind, pieces in self._left_out.items()}
        return Reading(text, self.figures, {kind: words for kind, words in left_out.items() if words})


def _script(match: re.Match[str]) -> str:
    """10³ and H₂O, or where there are no such small characters, x^(a+b) and v_max."""
    before, spaced = match[1], match[2].translate(_MARKS)
    (sign, small), script = _SMALL[match[3]], spaced.strip()
    if len(script) > LONGEST_SCRIPT or (sign == "^" and _ABBREVIATION.fullmatch(before + script)):
        return before + spaced
    if all(character in small for character in script):
        return before + spaced.translate(str.maketrans(small))
    runs_on = spaced[-1] != " " and match.string[match.end() : match.end() + 1].isalnum()
    return before + spaced.replace(script, sign + (script if script.isalpha() and not runs_on else f"({script})"))


def colour_of(hexadecimal: str | None) -> Colour | None:
    digits = (hexadecimal or "").removeprefix("#")
    return tuple(bytes.fromhex(digits)) if re.fullmatch("[0-9a-fA-F]{6}", digits) else None


def number_in(text: str | None, otherwise: float = 0) -> float:
    digits = re.match(r"-?\d{1,12}(\.\d+)?", text or "")
    return float(digits[0]) if digits else otherwise


def numeral(number: int, first: str) -> str:
    """An item's number in a list that begins with 1, a, A, i or I."""
    if first not in ("a", "A", "i", "I") or not 0 < number < 400:
        return str(number)
    letters = chr(ord("a") + (number - 1) % 26)
    if first in "iI":
        letters = ""
        for sign, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            letters += sign * times
    return letters.upper() if first.isupper() else letters


def table(rows: Sequence[Sequence[str]]) -> str:
    """On lines of its own."""
    return text_tables.written(rows) + "\n"
