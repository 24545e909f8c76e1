"""The names, ids and e-mail addresses of a project's students, in the form in which essays are searched for them."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from string import digits

import regex

from annotate.rubric import plain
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
