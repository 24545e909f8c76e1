"""An essay without the template that the class was given, and without its cover page."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile
from statistics import median

from annotate.files import text_tables

TEMPLATE, COVER = "the template", "a cover page"
SAMPLE = 300
# A line of so many letters is no coincidence, if so many students have it: half the class, or a whole class of many.
LONG_LINE, FEWEST, MANY = 36, 3, 15
NEARLY_ALL = 0.9
SHORTEST_TO_CUT, MOST_TRIED = 15, 20
LONGEST_FIELD, LONGEST_COVER = 14, 80  # Words.
# One line by itself may be the right answer, unless so much of the class has it.
ONE_LINE_FROM, SMALL_PART = 0.8, 4

_FIGURE, _FIELD = "#", ":"  # They begin the keys of a picture and of a field's label.
_WHOLE_WORDS = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_DATE = re.compile(r"\d\d?\W{1,2}(\w+\W{1,2}){0,3}(19|20)\d\d(?!\d)|(19|20)\d\d\D\d\d?\D\d")
_END_OF_PAGE = re.compile(r"\f|\n{12,}")
_LABEL = re.compile(r"\s*([^\W\d_][^\d:：]{0,30})[:：]")
_ABOUT_THE_STUDENT = re.compile(
    r"(student|candidate|full|your|first|last|course|submission)?"
    r"(name|id|number|no|student|class|period|section|teacher|instructor|tutor|course|module|date|wordcount|signed"
    r"|signature|submittedby|klasse|datum|nombre|fecha|curso|nom|classe|nome|naam|姓名|氏名|名前)"
)
_AN_ANSWER = re.compile(r"answer|response|title|hypothesis|claim|antwort|respuesta|réponse|^a$")
_DECLARATION = re.compile(r"(?i)own work|declare|certify|plagiari|cover ?sheet|selbstst?ändig|declaro|déclare")
_INSTRUCTS = re.compile(r"(?i)[?:？]$|^\W*(write|type|explain|describe|discuss|answer|read|use|compare)\b|\byour\b|请")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_SENTENCE = re.compile(r"(\S+ ){6}\S*[^\W\d_]{4}[.!](\s|$)|[^\x00-\u2fff]{12}[。！]")


def _key(line: str) -> str:
    """The same for a line in any format, and with or without its list's number."""
    return re.sub(r"[\W_]+", "", re.sub(r"^\s*\w{1,2}[.)]\s(?=.*[^\W_])", "", line)).casefold()


def _lines(text: str) -> list[str]:
    """With each paragraph of a table as one."""
    cells = (cell for line in re.split("[\n\f]", text) for cell in text_tables.cells_of(line) or [line])
    return [line.strip() for cell in cells for line in cell.split("\n") if _key(line)]


def _is_field(line: str) -> bool:
    label = _LABEL.match(line)
    return bool(label and _ABOUT_THE_STUDENT.fullmatch(_key(label[1]))) and _is_brief(line)


def _is_brief(line: str) -> bool:
    """As a field is, and a line of dialogue is not."""
    return len(line.split()) <= LONGEST_FIELD and not re.search(r"\w\w[.?!][\"”]?\s*$", line)


def _label_of(line: str) -> str:
    label = _LABEL.match(line)
    return _FIELD + _key(label[1]) if label and not _AN_ANSWER.search(_key(label[1])) else ""


def _size(key: str) -> int:
    """In letters, of which a Chinese character is worth three."""
    return len(key) + 2 * len(_WHOLE_WORDS.findall(key))


def _is_telling(line: str) -> bool:
    """A sentence that is no quotation, or a shorter question."""
    size = _size(_key(line))
    return (size >= LONG_LINE and line[0] not in '"“«„') or (
        size >= SHORTEST_TO_CUT and line.endswith(("?", ":", "？"))
    )


@dataclass(frozen=True)
class Template:
    """`keys` stand for its lines and its figures. A project stores them, for essays that come later."""

    keys: frozenset[str] = frozenset()

    @classmethod
    def of(cls, texts: Sequence[str], figures: Iterable[set[str]]) -> "Template":
        """From a class's texts, and the keys of each one's figures."""
        essays = [lines for text in texts if (lines := _lines(text))]
        keyed = [set(map(_key, lines)) for lines in essays]
        counts = Counter(key for lines in essays for key in {_key(line) for line in lines if _is_telling(line)})
        enough = min(max(FEWEST, len(essays) / 2), max(MANY, len(essays) / 10))
        found: set[str] = set()
        for key, count in counts.most_common(MOST_TRIED):
            if count >= enough and key not in found:
                holders = [lines for lines, keys in zip(essays, keyed, strict=True) if key in keys]
                found |= _shared(holders, may_be_one_line=count >= ONE_LINE_FROM * len(essays))
        by_text = dict(zip(texts, figures, strict=True))  # A group's members count once.
        pictured = Counter(key for keys in by_text.values() for key in keys if key)
        found |= {_FIGURE + key for key, count in pictured.items() if count >= max(FEWEST, len(by_text) / 5)}
        return cls(frozenset(found))

    def __or__(self, other: "Template") -> "Template":
        return Template(self.keys | other.keys)

    def only_figures(self) -> "Template":
        return Template(frozenset(key for key in self.keys if key.startswith(_FIGURE)))

    def has_figure(self, key: str) -> bool:
        return bool(key) and _FIGURE + key in self.keys

    @cached_property
    def _long(self) -> list[str]:
        keys = (key for key in self.keys if _size(key) >= SHORTEST_TO_CUT and not key.startswith((_FIGURE, _FIELD)))
        return sorted(keys, key=len, reverse=True)

    def removed_from(self, text: str, student: str) -> tuple[str, list[str]]:
        """The text without it, and what was taken out. A text that has next to none of it stays as it is."""
        letters = _key(text) if self._long else ""
        if sum(_size(key) for key in self._long if key in letters) < min(LONG_LINE, sum(map(_size, self._long)) or 1):
            return text, []
        own, taken, is_at_top, follows_it = [], [], True, False
        for line in self._without_forms(text):
            rest = self._rest_of(line)
            if rest != line:
                taken.append(line.removesuffix(rest).strip())
                follows_it = True
            is_heading = is_at_top and _is_brief(rest) and (_label_of(rest) in self.keys or _names(rest, student))
            if is_heading or ((is_at_top or follows_it) and _is_field(rest)):
                taken.append(rest)
            elif rest.strip() or rest == line:
                own.append(rest)
                is_at_top, follows_it = (is_at_top and not _key(rest)), (follows_it and not _key(rest))
        if all(_key(line) in self.keys or not _key(line) for line in own):
            return "", taken
        return re.sub(r"\n{3,}", "\n\n", "\n".join(own)).strip("\n"), taken

    def _without_forms(self, text: str) -> Iterator[str]:
        """A table in which no row has two cells of the student's is a form, and not their table."""
        for is_table, lines in groupby(
            re.sub("\f", "\n\f\n", text).split("\n"), lambda line: bool(text_tables.cells_of(line))
        ):
            rows = [(line, text_tables.cells_of(line)) for line in lines]
            if not is_table or any(sum(map(self._is_own, _without_fields(cells))) > 1 for _, cells in rows):
                yield from (line for line, _ in rows)
            else:
                yield from (line for _, cells in rows for cell in _without_fields(cells) for line in cell.split("\n"))

    def _is_own(self, cell: str) -> bool:
        return any(_key(line) and _key(line) not in self.keys for line in cell.split("\n"))

    def _rest_of(self, line: str) -> str:
        """A student may type on the template's last line, and a PDF may run two lines together."""
        if text_tables.cells_of(line) or line == "\f":
            return line
        if _key(line) in self.keys:
            return line if line.rstrip().endswith(",") else ""  # A letter keeps its greeting.
        if not _key(line):
            return "" if re.search("[_….-]{5}", line) else line
        start = next((key for key in self._long if _key(line).startswith(key)), None)
        if start is None:
            return line
        ends = [letter.end() for letter in re.finditer(r"[^\W_]", line)]
        cut = ends[max(len(ends) - len(_key(line)) + len(start), 1) - 1]
        ending = re.match(r"[^\w\s]+[\s_]*", line[cut:])
        return self._rest_of(line[cut + ending.end() :]) if ending else line


def _shared(essays: Sequence[Sequence[str]], may_be_one_line: bool) -> set[str]:
    """The template of essays that have a long line in common, or nothing if that is a quotation, or all they wrote."""
    counts = Counter(key for lines in essays for key in set(map(_key, lines)))
    spelled = {_key(line): line for lines in essays for line in lines}

    def needed(key: str) -> float:
        may_be_an_answer = _size(key) < LONG_LINE and not spelled[key].endswith((":", "?"))
        return len(essays) if may_be_an_answer else NEARLY_ALL * len(essays)

    shared = {key for key, count in counts.items() if count >= needed(key)}

    def is_filled_in(lines: Sequence[str]) -> bool:
        """A personal heading, which is no sentence, may stand above it."""
        long = [line for line in lines if _is_telling(line) and (_key(line) in shared or not _is_brief(line))]
        frames = _key(long[0]) in shared or (_key(long[-1]) in shared and not _YEAR.search(long[-1]))
        return frames and any(_key(line) not in shared and not _is_field(line) for line in lines)

    filled_in = sum(
        is_filled_in(lines) for lines in essays if any(_key(line) in shared and _is_telling(line) for line in lines)
    )
    has_several = sum(_is_telling(spelled[key]) for key in shared) > 1
    may_be_one_line = may_be_one_line and any(
        _is_set(spelled[key], essays) for key in shared if _is_telling(spelled[key])
    )
    if not ((has_several and filled_in > 1) or ((has_several or may_be_one_line) and 2 * filled_in > len(essays))):
        return set()
    above = (takewhile(lambda line: not (_key(line) in shared and _is_telling(line)), lines) for lines in essays)
    labels = Counter(label for lines in above for label in {_label_of(line) for line in lines if _is_brief(line)})
    return shared | {label for label, count in labels.items() if label and count >= NEARLY_ALL * len(essays)}


def _is_set(line: str, essays: Sequence[Sequence[str]]) -> bool:
    """Whether it asks or instructs, or is too small a part of what they wrote to be the answer."""
    is_small = median(sum(map(len, lines)) for lines in essays) > SMALL_PART * len(line)
    return is_small or bool(_INSTRUCTS.search(line) or _DECLARATION.search(line))


def _without_fields(cells: Sequence[str]) -> list[str]:
    """The cells `Name` and `Ann Lee` go together."""
    labels = {at for at, cell in enumerate(cells) if _ABOUT_THE_STUDENT.fullmatch(_key(cell))}
    return [cell for at, cell in enumerate(cells) if at not in labels and at - 1 not in labels]


def _names(line: str, student: str) -> bool:
    """Whether it has the student's whole name, or is nothing but parts of what they are known by."""
    words, known = (set(re.findall(r"[^\W\d_]+", text.casefold())) for text in (line, student))
    return min(len(words), len(known)) > 1 and (words <= known or known <= words)


def without_cover(text: str, student: str) -> tuple[str, str]:
    """The text, and its cover: a short first page with fields, or with no sentence and a name or a date."""
    page, rest = [*_END_OF_PAGE.split(text.lstrip("\n\f"), maxsplit=1), ""][:2]
    if len(page.split()) <= LONGEST_COVER and len(rest.strip()) > len(page) / 2:
        lines = _lines(page)
        fields = sum(map(_is_field, lines))
        is_signed = (
            fields or _DATE.search(page) or any(_names(re.sub(r"(?i)^by ", "", line), student) for line in lines)
        )
        is_declared = fields > 1 and _DECLARATION.search(page)
        if (is_signed and not _SENTENCE.search(page)) or is_declared:
            return _without_page_breaks(rest.strip("\n\f")), page.strip()
    return _without_page_breaks(text.lstrip("\f")), ""


def _without_page_breaks(text: str) -> str:
    return re.sub("(\n?)\f\n?", lambda before: "\n" + before[1], text)


def without_name_tables(text: str) -> str:
    """A small table of the student's name and class is no table of results."""
    lines: list[str] = []
    for is_table, same in groupby(text.split("\n"), lambda line: bool(text_tables.cells_of(line))):
        rows = list(same)
        is_about_them = is_table and not any(
            map(_key, (cell for row in rows for cell in _without_fields(text_tables.cells_of(row))))
        )
        lines += [" ".join(text_tables.cells_of(row)) for row in rows] if is_about_them else rows
    return "\n".join(lines)
