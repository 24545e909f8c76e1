"""An essay without the template that the class was given, and without its cover page."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from annotate.files import text_tables

TEMPLATE, COVER = "the template", "a cover page"
SAMPLE = 300
# A line of so many letters is no coincidence, if so many students have it: half the class, or a whole class of many.
LONG_LINE, FEWEST, MANY = 36, 3, 15
NEARLY_ALL = 0.9
SHORTEST_TO_CUT, MOST_TRIED = 15, 20
LONGEST_FIELD, LONGEST_COVER = 14, 80  # Words.

_FIGURE = "#"
_LABEL = re.compile(r"\s*([^\W\d_][^\d:：]{0,30})[:：]")
_ABOUT_THE_STUDENT = re.compile(
    r"(student|candidate|full|your|first|last|course|submission)?"
    r"(name|id|number|no|student|class|period|section|teacher|instructor|tutor|course|module|date|wordcount|signed"
    r"|signature|submittedby|klasse|datum|nombre|fecha|curso|nom|classe|nome|naam|姓名|氏名|名前)"
)
_AN_ANSWER = re.compile(r"answer|response|title|hypothesis|claim|antwort|respuesta|réponse|^a$")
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
    return bool(label and _ABOUT_THE_STUDENT.fullmatch(_key(label[1]))) and len(line.split()) <= LONGEST_FIELD


@dataclass(frozen=True)
class Template:
    """`keys` stand for its lines and its figures. A project stores them, for essays that come later."""

    keys: frozenset[str] = frozenset()

    @classmethod
    def of(cls, texts: Sequence[str], figures: Iterable[set[str]]) -> "Template":
        """From a class's texts, and the keys of each one's figures."""
        essays = [lines for text in texts if (lines := _lines(text))]
        keyed = [set(map(_key, lines)) for lines in essays]
        counts = Counter(key for keys in keyed for key in keys if len(key) >= LONG_LINE)
        enough = min(max(FEWEST, len(essays) / 2), max(MANY, len(essays) / 10))
        found: set[str] = set()
        for key, count in counts.most_common(MOST_TRIED):
            if count >= enough and key not in found:
                found |= _shared([lines for lines, keys in zip(essays, keyed, strict=True) if key in keys])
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
        keys = (key for key in self.keys if len(key) >= SHORTEST_TO_CUT and not key.startswith(_FIGURE))
        return sorted(keys, key=len, reverse=True)

    def removed_from(self, text: str, student: str) -> tuple[str, list[str]]:
        """The text without it, and what was taken out. A text that has no long line of it stays as it is."""
        letters = _key(text) if self._long else ""
        if not any(key in letters for key in self._long if len(key) >= LONG_LINE):
            return text, []
        own, taken, is_at_top, has_begun = [], [], True, False
        for line in self._without_forms(text):
            rest = self._rest_of(line)
            if rest != line:
                taken.append(line.removesuffix(rest).strip())
                has_begun = has_begun or len(_key(taken[-1])) >= LONG_LINE
            if _is_field(rest) or (is_at_top and _is_heading(rest, student, has_begun)):
                taken.append(rest)
            elif rest.strip() or rest == line:
                own.append(rest)
                is_at_top = is_at_top and not _key(rest)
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


def _shared(essays: Sequence[Sequence[str]]) -> set[str]:
    """The template of essays that have a long line in common, or nothing if that is a quotation, or all they wrote."""
    counts = Counter(key for lines in essays for key in set(map(_key, lines)))
    spelled = {_key(line): line for lines in essays for line in lines}

    def needed(key: str) -> float:
        may_be_an_answer = len(key) < LONG_LINE and not spelled[key].endswith((":", "?"))
        return len(essays) if may_be_an_answer else NEARLY_ALL * len(essays)

    shared = {key for key, count in counts.items() if count >= needed(key)}

    def is_filled_in(lines: Sequence[str]) -> bool:
        long = [line for line in lines if len(_key(line)) >= LONG_LINE]
        frames = long and (_key(long[0]) in shared or (_key(long[-1]) in shared and not _YEAR.search(long[-1])))
        return bool(frames) and any(_key(line) not in shared and not _is_field(line) for line in lines)

    return shared if 2 * sum(map(is_filled_in, essays)) > len(essays) else set()


def _without_fields(cells: Sequence[str]) -> list[str]:
    """The cells `Name` and `Ann Lee` go together."""
    labels = {at for at, cell in enumerate(cells) if _ABOUT_THE_STUDENT.fullmatch(_key(cell))}
    return [cell for at, cell in enumerate(cells) if at not in labels and at - 1 not in labels]


def _is_heading(line: str, student: str, has_begun: bool) -> bool:
    """Above the student's first words: their name, or in any language, a field before the template's first line."""
    label = _LABEL.match(line)
    is_labelled = bool(label and not has_begun and not _AN_ANSWER.search(_key(label[1])))
    return (is_labelled or _names(line, student)) and len(line.split()) <= LONGEST_FIELD


def _names(line: str, student: str) -> bool:
    words = set(re.findall(r"[^\W_]+", line.casefold()))
    return len(words) > 1 and words <= set(re.findall(r"[^\W_]+", student.casefold()))


def without_cover(text: str, student: str) -> tuple[str, str]:
    """The text, and its cover: a first page that has no sentence, and has a name, a field or a date."""
    page, page_break, rest = text.lstrip("\n\f").partition("\f")
    words, lines = len(page.split()), _lines(page)
    is_bare = page_break and words <= LONGEST_COVER and len(rest) > len(page) and not _SENTENCE.search(page)
    if is_bare and any(
        _is_field(line) or _YEAR.search(line) or _names(re.sub(r"(?i)^by ", "", line), student) for line in lines
    ):
        return re.sub("\n?\f\n?", "\n", rest.strip("\n\f")), page.strip()
    return re.sub("(\n?)\f\n?", lambda before: "\n" + before[1], text.lstrip("\f")), ""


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
