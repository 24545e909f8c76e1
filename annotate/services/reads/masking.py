"""Hide the roster's names, ids and e-mail addresses in an essay.

Each hidden character becomes one block, so offsets into the masked text are offsets into the essay.
The less a word says by itself (Will, 7), and the larger the roster, the more its place must say.

- A full name, in either order, and an e-mail address are hidden anywhere.
- One part of a name, or an id of four characters or more, is hidden in that student's own essay, and with up to 300
  students in everyone's. So is an id that is long or has letters.
- A name that is also a word is hidden as a signature, after words such as "Name:", and where its owner gives it a
  capital in mid-sentence. The months stay.
- A name that is in the task, the source or many essays, such as Juliet, is hidden as a signature or in a full name.
- A shorter id, or one that looks like a year, is hidden after words such as "ID".
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from annotate.domain import Project, Span
from annotate.errors import AnnotateError
from annotate.services.reads.roster import ADDRESS, CALENDAR, SHORTEST_PIECE, WORD, Roster, Vocabulary, folded
from annotate.store import Database, Store, essays, leases, projects
from annotate.store import roster as stored
from annotate.store.roster import Student

BLOCK = "█"
# In a larger roster, nearly every name in any essay is also some stranger's.
CLASS_SIZE = 300
SAMPLE_ESSAYS = 100
PROJECTS_KEPT = 8
MAX_WORDS = 5
MAX_LINE = 60

_JOINS = regex.compile(r"[ \t\xa0]{1,2}|[-'’_./]|, ?")
_SIGNS = regex.compile(
    r"(?:\b(?:name|student|author)\s?:|\bmy name(?: is|'s|’s)|(?:^|\n)(?:written )?by:?|\b(?:sincerely|regards),?)"
    r"\s{1,4}\Z",
    regex.IGNORECASE,
)
_NUMBERS = regex.compile(
    r"\b(?:id|(?:student|candidate|id) (?:number|no\.?|#)|participant)(?: is)?[ :#]{1,3}\Z", regex.IGNORECASE
)
_ONLY_PUNCTUATION = regex.compile(r"[\s\-–—~,.!]*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]{2,}")
_PAGE_NUMBER = regex.compile(r" \d{1,2} *\n")
_YEAR_OR_ROUND = regex.compile(r"1\d{3}|20\d\d|\d+000")


class _Word(NamedTuple):
    start: int
    end: int
    written: str
    key: str

    @classmethod
    def of(cls, found: regex.Match[str]) -> "_Word":
        return cls(found.start(), found.end(), found[0], folded(found[0]))

    @property
    def is_capital(self) -> bool:
        """Scripts without capitals count as having them."""
        return not self.written[0].islower()


@dataclass(frozen=True)
class _Known:
    roster: Roster
    authors: dict[int | None, list[Student]]
    vocabulary: Vocabulary
    are_numbered: bool
    is_class: bool


@dataclass(frozen=True)
class Mask:
    """It needs no database once it is made. Where the lead has turned masking off, it changes nothing."""

    known: _Known | None

    @classmethod
    def of(cls, db: Database, project: Project) -> "Mask":
        """The roster is read once, and then kept until it changes."""
        if not project.masking:
            return cls(None)
        wording = f"{project.rubric.task}\n{project.rubric.source}"
        shelf, basis = _shelf(project.id), (stored.edition(db, project.id), wording)
        known = shelf.get(basis)
        if known is None:
            known = _load(db, project, wording)
            shelf.clear()
            shelf[basis] = known
        return cls(known)

    def __call__(self, text: str, rank: int | None = None) -> str:
        """Give the essay's rank where there is one: more is hidden of its own author than of other students."""
        if self.known is None:
            return text
        authors = [] if rank is None else self.known.authors.get(rank, [])
        own = Roster.of(authors[:CLASS_SIZE], self.known.are_numbered)
        characters = list(text)
        for start, end in _Search(self.known, own, text).spans():
            characters[start:end] = BLOCK * (end - start)
        return "".join(characters)


def masked_texts(db: Database, project: Project, essay_ids: Sequence[int]) -> list[str]:
    mask, entries = Mask.of(db, project), essays.by_id(db, essay_ids)
    return [mask(text, entry.rank) for entry, text in zip(entries, essays.texts(db, essay_ids), strict=True)]


def warm_up(store: Store) -> None:
    """A large roster takes seconds to read, for which the first scorer would keep all the others waiting."""
    with suppress(AnnotateError), store.reading() as db:
        if every := projects.ready(db):
            last_served = leases.busiest_project(db)
            Mask.of(db, next((each for each in every if each.id == last_served), every[-1]))


@lru_cache(maxsize=PROJECTS_KEPT)
def _shelf(_project_id: int) -> dict[object, _Known]:
    return {}


def _load(db: Database, project: Project, wording: str) -> _Known:
    students = list(stored.students(db, project.id, with_earlier=True))
    authors: dict[int | None, list[Student]] = defaultdict(list)
    for student in students:
        authors[student.rank].append(student)
    are_numbered = project.is_numbered
    vocabulary = Vocabulary.of(wording, essays.texts_by_rank(db, project.id, range(SAMPLE_ESSAYS)))
    return _Known(Roster.of(students, are_numbered), authors, vocabulary, are_numbered, len(students) <= CLASS_SIZE)


class _Search:
    """Through one essay. `own` is the roster of its authors."""

    def __init__(self, known: _Known, own: Roster, text: str) -> None:
        self.roster, self.vocabulary, self.is_class = known.roster, known.vocabulary, known.is_class
        self.own, self.text = own, text
        self._found = list(WORD.finditer(text))

    @cached_property
    def words(self) -> list[_Word]:
        return list(map(_Word.of, self._found))

    def spans(self) -> Iterator[Span]:
        for found in ADDRESS.finditer(self.text) if "@" in self.text else ():
            if found[0].casefold() in self.roster.addresses:
                yield found.span()
        yield from self._unspaced_names()
        named: set[str] = set()
        has_names = self.roster.wholes or self.roster.parts
        for run in self._runs(self.words if has_names else self._near_digits()):
            if self._is_id(run) or self._is_whole_name(run):
                named.update(word.key for word in run if len(word.key) > 1 and word.key.isalpha())
                yield run[0].start, run[-1].end
        for place, word in enumerate(self.words if has_names or named else ()):
            if self._is_single_name(place, named):
                yield word.start, word.end

    def _near_digits(self) -> list[_Word]:
        """Every id has a digit, so where there are no names to find, the other words need no look."""
        digits = (at for at, each in enumerate(self._found) if not each[0].isalpha())
        near = {at + step for at in digits for step in range(1 - MAX_WORDS, MAX_WORDS)}
        return [_Word.of(self._found[at]) for at in sorted(near) if 0 <= at < len(self._found)]

    def _runs(self, words: Sequence[_Word]) -> Iterator[list[_Word]]:
        """Every few words in a row that could be one name or id."""
        for first, word in enumerate(words):
            if not self._stands_out(word):
                continue
            run = [word]
            yield run
            for following in words[first + 1 : first + MAX_WORDS]:
                gap = self.text[run[-1].end : following.start]
                follows_initial = len(run[-1].key) == 1 and gap == ". "
                if not (follows_initial or _JOINS.fullmatch(gap)):
                    break
                run = [*run, following]
                if self._stands_out(following):
                    yield run

    def _stands_out(self, word: _Word) -> bool:
        may_begin_own_id = any(each.startswith(word.key) for each in self.own.ids)
        return word.is_capital or may_begin_own_id or self._is_own(word.key) or not self.vocabulary.has(word.key)

    def _is_own(self, key: str) -> bool:
        return key in self.own.parts or self.own.begins_or_ends_a_name(key) or self.own.is_inside_a_name(key)

    def _is_id(self, run: Sequence[_Word]) -> bool:
        key = "".join(word.key for word in run)
        if key not in self.roster.ids:
            return False
        if _NUMBERS.search(self._before(run[0])):
            return True
        if len(key) < 4 or key in self.vocabulary.subject:
            return False
        is_near = self.is_class or key in self.own.ids
        if not key.isdigit():
            return is_near or " " not in self.text[run[0].start : run[-1].end]
        if len(run) > 1:  # 41.00 and 4,100 are not the id 4100, but 123-45-6789 is an id.
            return len(key) >= 7 and "-" in self.text[run[0].start : run[-1].end]
        if _YEAR_OR_ROUND.fullmatch(key):
            return key in self.own.ids and self._is_signature(run[0])
        return is_near or len(key) >= 7

    def _is_whole_name(self, run: Sequence[_Word]) -> bool:
        keys = [word.key for word in run]
        if len(run) == 1:
            return keys[0] in self.roster.wholes and len(keys[0]) > 6 and self._is_squashed_name(run[0])
        spellings = {"".join(keys[turn:] + keys[:turn]) for turn in range(len(keys))}
        # A middle name or an initial that the roster lacks.
        if len(run) == 3 and all(word.is_capital for word in run):
            spellings |= {keys[0] + keys[2], keys[2] + keys[0]}
        if self.roster.wholes.isdisjoint(spellings):
            return self._is_most_of_a_squashed_name(run)
        is_ordinary = all(map(self.vocabulary.has, keys))
        if not self.own.wholes.isdisjoint(spellings):
            return not is_ordinary or run[-1].is_capital or self._is_signature(run[0], run[-1])
        if is_ordinary:
            return self._is_signature(run[0], run[-1]) or (self.is_class and all(word.is_capital for word in run))
        return self.is_class or (run[0].is_capital and run[-1].is_capital)

    def _is_most_of_a_squashed_name(self, run: Sequence[_Word]) -> bool:
        """Canvas runs middle names and a Jr into the name, and students sign without them."""
        keys = [word.key for word in run if len(word.key) > 1]
        if len(keys) < 2 or len(run[0].key) == 1 or len(run[-1].key) == 1:
            return False
        are_capitals = all(word.is_capital for word in run)
        if self.own.has_a_name_with(keys):
            return are_capitals or self._is_signature(run[0], run[-1])
        return are_capitals and self.is_class and self.roster.has_a_name_with(keys)

    def _is_squashed_name(self, word: _Word) -> bool:
        return not self.vocabulary.has(word.key) and (self.is_class or not word.written.istitle())

    def _is_single_name(self, place: int, named: set[str]) -> bool:
        """`named` has the words of the whole names in this essay."""
        word = self.words[place]
        is_ordinary = self.vocabulary.has(word.key)
        is_own = word.key in named or word.key in self.own.parts
        if is_own and not is_ordinary:
            return word.is_capital or len(word.key) > 3
        is_own = is_own or (word.is_capital and self._is_own(word.key))
        if not (is_own or word.key in self.roster.parts):
            return word.is_capital and not is_ordinary and self._is_piece_of_a_squashed_name(word)
        if self._is_signature(word):
            return is_own or self.is_class or not is_ordinary
        if not is_ordinary:
            return word.is_capital and (is_own or self.is_class)
        return is_own and (self._is_capital_for_no_other_reason(place) or self._is_a_running_head(word))

    def _is_a_running_head(self, word: _Word) -> bool:
        """A surname and a page's number, on a line of their own."""
        is_first = not self._before(word).rpartition("\n")[2].strip()
        return is_first and word.key not in CALENDAR and bool(_PAGE_NUMBER.match(self.text, word.end))

    def _is_piece_of_a_squashed_name(self, word: _Word) -> bool:
        if self.own.is_inside_a_name(word.key):
            return True
        is_long = len(word.key) > SHORTEST_PIECE
        return self.is_class and self.roster.begins_or_ends_a_name(word.key) and (is_long or self._is_signature(word))

    def _is_capital_for_no_other_reason(self, place: int) -> bool:
        """As in "my friends call me Will". A month, a sentence's first word and a title's words have a reason."""
        word = self.words[place]
        if place == 0 or not word.written.istitle() or word.key in CALENDAR or word.key in self.vocabulary.subject:
            return False
        previous = self.words[place - 1]
        return not previous.is_capital and self.text[previous.end : word.start] in (" ", ", ")

    def _is_signature(self, first: _Word, last: _Word | None = None) -> bool:
        """It follows words such as "Name:", or has a line to itself. A one-word answer is no signature."""
        end = (last or first).end
        before, after = self._before(first), self.text[end : end + MAX_LINE]
        if _SIGNS.search(before):
            return True
        line = before.rpartition("\n")[2] + after.partition("\n")[0]
        return bool(_ONLY_PUNCTUATION.fullmatch(line)) and not _ONLY_PUNCTUATION.fullmatch(before + after)

    def _before(self, word: _Word) -> str:
        return self.text[max(0, word.start - MAX_LINE) : word.start]

    def _unspaced_names(self) -> Iterator[Span]:
        """Chinese, Japanese and Korean put no space around a name. Two characters are often a word as well."""
        for found in _UNSPACED.finditer(self.text):
            for start in range(*found.span()):
                for end in range(start + 2, min(start + MAX_WORDS + 1, found.end()) + 1):
                    key = folded(self.text[start:end])
                    if key in self.own.wholes or (key in self.roster.wholes and (self.is_class or end - start > 2)):
                        yield start, end
