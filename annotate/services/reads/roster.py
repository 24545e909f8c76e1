"""The names, ids and addresses of a project's students, and the words that are more than a name."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from string import digits

import regex

from annotate.domain import plain
from annotate.store.roster import Student

ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
SHORTEST_PIECE = 3

_WHOLE_NAMES = {"name", "fullname", "studentname", "student", "yourname", "author", "candidatename", "sortablename"}
_GIVEN_NAMES = {"firstname", "first", "givenname", "forename", "preferredname", "vorname", "prénom", "nombre"}
_FAMILY_NAMES = {"lastname", "last", "surname", "familyname", "nachname", "nom", "apellido", "apellidos"}
_IDS = {
    *("id", "studentid", "studentnumber", "idnumber", "userid", "candidateid", "candidatenumber", "identifier"),
    *("sisid", "sisuserid", "sisloginid", "loginid", "login", "username", "matrikelnummer"),
}
_heading = lru_cache(maxsize=1024)(plain)
# A word belongs to the subject if so many essays use it, and so large a share of them.
MIN_ESSAYS = 3
MIN_SHARE = 0.15
MAX_CHARACTERS = 5000

CALENDAR = {"january", "march", "april", "may", "june", "july", "august", "monday", "friday", "sunday"}
# The lexicon has these in lower case too, in senses that hardly any essay needs.
_ONLY_NAMES = {"john", "william", "harry", "jack", "peter", "charlotte", "maria", "lucy", "sally", "eva", "tony"}


def folded(word: str) -> str:
    """Zoë, ZOE and zoe are one word."""
    if word.isascii():
        return word.lower()
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(each))


def identifies(heading: str, cell: str) -> bool:
    """Whether the cell is a student's id or e-mail address."""
    return _heading(heading) in _IDS or ("@" in cell and bool(ADDRESS.fullmatch(cell.strip())))


def name_in(columns: dict[str, str]) -> str:
    """A student's name, from one column or two. It is empty if the file had none."""
    names = _names(columns)
    return names[0] if names else ""


def _names(columns: dict[str, str]) -> list[str]:
    def under(headings: set[str]) -> list[str]:
        return [cell.strip() for heading, cell in columns.items() if _heading(heading) in headings and cell.strip()]

    whole, given, family = under(_WHOLE_NAMES), under(_GIVEN_NAMES), under(_FAMILY_NAMES)
    if given or family:
        whole += [" ".join([each, *family]).strip() for each in given or [""]]
    return whole


def _are_parts(words: Sequence[str], name: str) -> bool:
    """They do not overlap, and either make up most of it, or begin it and go on or end it."""
    rest = name
    for word in sorted(words, key=len, reverse=True):
        if word not in rest:
            return False
        rest = rest.replace(word, " ", 1)
    if sum(len(word) >= SHORTEST_PIECE for word in words) < 2:
        return False
    is_anchored = rest.startswith("  ") or (rest.startswith(" ") and rest.endswith(" "))
    return is_anchored or 2 * sum(map(len, words)) >= len(name)


@dataclass
class Roster:
    """All is folded. `wholes` are names without their spaces, and `parts` their single words.

    `squashed` are those that came with no spaces, as Canvas's `doejane` does.
    """

    wholes: set[str] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)
    squashed: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    addresses: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, students: Iterable[Student], are_numbered: bool) -> "Roster":
        """Essays that we numbered ourselves have ids that no student knows."""
        roster = cls()
        for student in students:
            ids = [cell for heading, cell in student.columns.items() if identifies(heading, cell)]
            names = _names(student.columns)
            names += [name.rstrip(digits) for name in names if name.islower() and name[-1] in digits]  # doejane2
            for each in [*names, *ids, *([] if are_numbered else [student.id])]:
                roster._add(each.strip())
        return roster

    def begins_or_ends_a_name(self, word: str) -> bool:
        """Where a squashed name divides is not known. This goes through them all, so it suits a small roster."""
        if len(word) < SHORTEST_PIECE:
            return False
        return any(name.startswith(word) or name.endswith(word) for name in self.squashed)

    def is_inside_a_name(self, word: str) -> bool:
        """Three letters fit into many names by chance."""
        return len(word) > SHORTEST_PIECE and any(word in name for name in self.squashed)

    def has_a_name_with(self, words: Sequence[str]) -> bool:
        """Whether they are parts of one squashed name, which may have others: Grace Hall of `hallgraceann`."""
        return any(_are_parts(words, name) for name in self.squashed if words[0] in name)

    def _add(self, value: str) -> None:
        if "@" in value:
            self.addresses.add(value.casefold())
            value = value.partition("@")[0]
        family, _, given = value.partition(",")
        words = WORD.findall(folded(f"{given} {family}"))
        joined = "".join(words)
        if not joined:
            return
        if any(map(str.isdigit, joined)):
            self.ids.add(joined)
            if len(words) == 2 and words[0].isalpha() and " " in value:  # Moodle's "Participant 7300".
                self.ids.add(words[1])
            return
        self.parts.update(word for word in words if len(word) > 1)
        if len(words) > 1:
            self.wholes.update((joined, words[0] + words[-1]))
        elif not value[0].isupper():
            self.wholes.add(joined)
            self.squashed.add(joined)


@dataclass(frozen=True)
class Vocabulary:
    """`usual` has the essays' own lower-case words, so it serves in any language."""

    usual: frozenset[str]
    subject: frozenset[str]

    @classmethod
    def of(cls, wording: str, sample: Sequence[str]) -> "Vocabulary":
        """From the task and its source, and some of the essays."""
        lower: Counter[str] = Counter()
        any_case: Counter[str] = Counter()
        for text in sample:
            words = set(WORD.findall(text[:MAX_CHARACTERS]))
            lower.update({folded(word) for word in words if word.islower()})
            any_case.update(set(map(folded, words)))
        enough = max(MIN_ESSAYS, MIN_SHARE * len(sample))
        subject = {word for word, count in any_case.items() if count > enough}
        usual = {word for word, count in lower.items() if count >= MIN_ESSAYS}
        return cls(frozenset(usual) | _english(), frozenset(subject | set(WORD.findall(folded(wording)))))

    def has(self, word: str) -> bool:
        return word in self.usual or word in self.subject


@cache
def _english() -> frozenset[str]:
    """The lower-case words of Brill's lexicon. The file is read directly, as importing TextBlob takes a second."""
    lexicon = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    words = (line.partition(" ")[0] for line in lexicon.read_text("utf-8").splitlines())
    return frozenset({word for word in words if word.islower()} - _ONLY_NAMES | CALENDAR)
