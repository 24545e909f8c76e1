"""An .rtf file, with tracked changes accepted, and its notes at the end.

striprtf gives the characters, and knows nothing of how they look. So each piece of text is first tagged with its look.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from striprtf.striprtf import font_table_group, rtf_to_text

from annotate.files.documents import looks
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.documents.looks import LOWERED, PAGE_BREAK, RAISED, Colour, Look, Transcript
from annotate.files.source import MAX_TEXT_BYTES, Source

TWIPS_PER_POINT = 20

# striprtf takes a second for each megabyte, and pictures are spelled out in hexadecimal.
_PICTURE_DATA = re.compile(r"[0-9a-fA-F]{64}[0-9a-fA-F\r\n]*")
_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[\r\n]+|[^\\{}\r\n]+", re.DOTALL)
_SYMBOL_FIELD = re.compile(r"\{\\\*\\fldinst[^{}]*\{?[^{}]*SYMBOL (\d{2,3}) \\\\f \"([\w ]+)\"[^{}]*\}?\}")
# Groups that striprtf would drop, though their words are seen. A shape's result repeats its text for older programs.
_SEEN_GROUPS = re.compile(r"(?:\\\*)?\\(shp|shpinst|shptxt|footnote|pntext|annotation)(?![a-z])")
_TAG, _CELL, _ROW = "\x01", "\x02", "\x06"
_AS_TEXT = {"cell": _CELL, "nestcell": "\t", "row": _ROW, **dict.fromkeys(("page", "pagebb", "sect"), PAGE_BREAK)}
_CHARACTERS = {"u", "par", "line", "tab", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}
_LEVELS = {"super": RAISED, "up": RAISED, "sub": LOWERED, "dn": LOWERED, "nosupersub": 0}
_GROUNDS = {"highlight", "cb", "chcbpat"}
_FIGURES = {"object": "it has an embedded object, such as an old equation", "mmath": "it has an equation"}
_COMMENT = -1


class _State(NamedTuple):
    """`note` is the number of the footnote that the text is in. `paper` is the ground of its paragraph."""

    look: Look = Look()
    paper: Colour | None = looks.WHITE
    note: int = 0
    is_deleted: bool = False
    in_table: bool = False


def read(source: Source) -> Reading:
    with source.open() as file:
        markup = file.read().decode("cp1252", "replace").lstrip()
    if not markup.startswith("{\\rtf"):
        raise Unreadable("this is not an RTF document, or it is damaged")
    transcript = Transcript()
    markup = _without_pictures(markup, transcript)
    if len(markup) > MAX_TEXT_BYTES:
        raise Unreadable(f"its text is over the limit of {MAX_TEXT_BYTES // 10**6} MB")
    tagger = _Tagger(markup, transcript)
    try:
        tagged = rtf_to_text("".join(tagger.tagged()), errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError):
        raise Unreadable("it is damaged") from None
    whole_characters = tagged.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\xad", "")
    return transcript.reading(_text(whole_characters, list(tagger.states), transcript))


def _without_pictures(markup: str, transcript: Transcript) -> str:
    for picture in markup.split("\\pict")[1:]:
        data = _PICTURE_DATA.search(picture)
        size = [int(twips) / TWIPS_PER_POINT for twips in re.findall(r"\\pic[wh]goal(\d{1,9})", picture[:2000])]
        transcript.picture(f"{zlib.crc32(data[0].encode()):x}" if data else "", size)
    return _PICTURE_DATA.sub("", markup) if "\\pict" in markup or "\\objdata" in markup else markup


class _Tagger:
    def __init__(self, markup: str, transcript: Transcript) -> None:
        self.markup, self.transcript, self.notes = markup, transcript, 0
        self.states: dict[_State, int] = {}
        fonts = re.findall(r"\\f(\d+)([^;]*);", re.sub(r"\{\\\*[^{}]*\}", "", font_table_group(markup)))
        self.fonts = {int(number): re.sub(r"\\\w+", "", name).strip() for number, name in fonts}
        table = re.search(r"\\colortbl([^{}]*)", markup)
        channels = (
            re.findall(r"\\(?:red|green|blue)(\d{1,3})", entry) for entry in (table[1] if table else "").split(";")
        )
        self.colours = {at: tuple(map(int, colour)) for at, colour in enumerate(channels) if len(colour) == 3}
        self.has_shaded_cells = bool(re.search(r"\\clcbpat[1-9]", markup))

    def tagged(self) -> Iterator[str]:
        """The markup, with the number of its state before each piece of text that has another than the last."""
        markup = _SYMBOL_FIELD.sub(self._symbol, self.markup)
        markup = _SEEN_GROUPS.sub(r"\\seen\1", re.sub(r"\\fcharset2(?!\d)", r"\\fcharset0", markup))
        stack, last = [_State()], None
        # Under its own name, a link's address would be added to its words.
        for token in _TOKEN.finditer(markup.replace("\\fldinst", "\\*\\instruction").replace(_TAG, "")):
            word, piece = token[1], token[0]
            if piece == "{":
                stack.append(stack[-1])
            elif piece == "}":
                stack, last = stack[:-1] or stack, None  # The group may have been dropped, and its tags with it.
            elif word and word not in _CHARACTERS and word not in _AS_TEXT:
                if word == "seenfootnote":
                    self.notes += 1
                    yield f"{self._tag(stack[-1]._replace(look=Look()))}[{self.notes}]"
                stack[-1] = self._after(word, 1 if token[2] is None else int(token[2]), stack[-1])
            elif stack[-1] != last and piece != "\\*" and piece[0] not in "\r\n":
                last = stack[-1]
                yield self._tag(last)
            yield _AS_TEXT.get(word or "", piece)

    def _tag(self, state: _State) -> str:
        return f"{_TAG}{self.states.setdefault(state, len(self.states))}{_TAG}"

    def _symbol(self, field: re.Match[str]) -> str:
        self.fonts[number := len(self.fonts) + 10**6] = field[2]
        return f"{{\\f{number}\\uc0\\u{int(field[1]) + 0xF000} }}"

    def _after(self, word: str, number: int, state: _State) -> _State:
        look = state.look
        match word:
            case "plain":
                return state._replace(look=Look(ground=state.paper), is_deleted=False)
            case "pard":
                return _on_paper(state._replace(in_table=False), looks.WHITE)
            case "intbl":
                return _on_paper(state._replace(in_table=True), None if self.has_shaded_cells else state.paper)
            case "cbpat":
                return _on_paper(state, self.colours.get(number, state.paper))
            case "deleted":
                return state._replace(is_deleted=bool(number))
            case "seenfootnote":
                return _State(note=self.notes)
            case "seenannotation":
                return _State(note=_COMMENT)
            case "v":
                look = look._replace(is_hidden=bool(number))
            case "strike" | "striked":
                look = look._replace(is_struck=bool(number))
            case "fs" if number:
                look = look._replace(size=number / 2)
            case "cf":
                look = look._replace(colour=self.colours.get(number))
            case "f":
                look = look._replace(font=self.fonts.get(number, ""))
            case _ if word in _LEVELS:
                look = look._replace(level=_LEVELS[word] if number else 0)
            case _ if word in _GROUNDS:
                look = look._replace(ground=self.colours.get(number, state.paper) if number else state.paper)
            case _ if word in _FIGURES:
                self.transcript.note(_FIGURES[word])
        return state._replace(look=look)


def _on_paper(state: _State, paper: Colour | None) -> _State:
    return state._replace(paper=paper, look=state.look._replace(ground=paper))


def _text(tagged: str, states: list[_State], transcript: Transcript) -> str:
    pieces, by_note, in_row = tagged.split(_TAG), defaultdict[int, list[str]](list), False
    for number, words in zip(islice(pieces, 1, None, 2), islice(pieces, 2, None, 2), strict=False):
        state = states[int(number)]
        for part in filter(None, re.split(f"([\n{PAGE_BREAK}{_CELL}{_ROW}])", words)):
            if state.note == _COMMENT:
                transcript.leave_out(looks.COMMENTS, part)
            elif part in (_CELL, _ROW) or not state.is_deleted:
                if state.in_table and not in_row and part != _ROW:
                    by_note[state.note].append(_TAG)
                in_row = part != _ROW and (in_row or state.in_table)
                is_edge = part in ("\n", PAGE_BREAK, _CELL, _ROW)
                by_note[state.note].append(part if is_edge else transcript.shown(part, state.look))
    body = re.sub(f"(?:{_TAG}[^{_TAG}{_ROW}]*{_ROW})+", _table, "".join(by_note.pop(0, [])))
    notes = [f"[{number}] {''.join(words).strip()}" for number, words in by_note.items()]
    return "\n".join([body.strip("\n"), *notes]).translate({ord(_TAG): None, ord(_CELL): "\t", ord(_ROW): "\n"})


def _table(rows: re.Match[str]) -> str:
    return looks.table([row.removesuffix(_CELL).split(_CELL) for row in rows[0].replace(_TAG, "").split(_ROW)])
