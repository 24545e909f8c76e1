"""What the name of a file or folder says of it: which version it is, and whether it is the student's work at all."""

import re
from collections.abc import Collection
from typing import NamedTuple

from annotate.domain import plain
from annotate.files.contents import Contents
from annotate.files.documents.looks import COMMENTS
from annotate.files.own_words import COVER

RECEIPTS = "the system's own files"
DRAFT, UNMARKED, REVISED, FINAL = range(4)


def _words(pattern: str) -> re.Pattern[str]:
    """Unlike with \\b, an underscore or a digit also ends a word."""
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_VERSION_WORDS = (
    "v|ver|vers[iã]\\w{0,3}|verz[ie]\\w?|wersja|версия|fassung|rev|revision|draft|attempt|try|resubmission"
    "|versuch|intento|tentativ[aeo]|poging|entwurf|borrador|brouillon|バージョン|版本|버전"
)
_NUMBERED = _words(rf"(?:{_VERSION_WORDS})[ ._#-]*(\d{{1,3}}(?:\.\d)?)(?!\d)")
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_ORDINAL = _words(rf"({'|'.join(_ORDINALS)})[ _-]*(?:{_VERSION_WORDS})")
_STAGES = {
    FINAL: _words(r"final[es]?(?:[ _-]*(?:draft|version|copy))?|endfassung|definitiv[aoe]|definitief"),
    REVISED: _words("revised|updated|corrected|edited|resubmi(?:tted|ssion)|überarbeitet|revisado|corrigé"),
    DRAFT: _words(r"(?:rough[ _-]*)?drafts?|outline|entwurf|borrador|brouillon|rascunho|bozza|черновик|草稿|下書き"),
}
_MONTH = r"[^\W\d_]{3,10}\.?"
# A name that begins with eight digits has a student's number there, and no date.
_DATE = re.compile(
    rf"(?<!\d)(?:(?!^\d{{8}}(?!.?\d{{4}}))(?P<year>20\d\d)[-_. ]?(?P<month>[01]\d)[-_. ]?(?P<day>[0-3]\d)"
    r"(?P<time>(?:[-_T :.]{0,2}\d\d){2,3})?"
    rf"|\d\d?([-_.])\d\d?\5(?:20)?\d\d|\d\d?\.? {_MONTH} 20\d\d|{_MONTH} \d\d?,? 20\d\d)(?!\d)"
)
_COPY_NUMBER = re.compile(r"\s*\((\d{1,2})\)$")
_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,2})$")
_PART = _words(
    r"(?:part|pt|page|pg?|chapter|section|teil|seite|kapitel|parte|partie|página)[ ._-]*(?:\d+|[a-d]|one|two|i+)"
)
_SUPPLEMENT = _words(
    r"works?[ _-]*cited|references?|refs|bibliogra\w+|sources|citations|appendi\w+|annexe?|anexos?|anhang|quellen\w*"
    r"|literatur\w*|referencias|références|referências|参考文献"
)
_ROLES = {
    COMMENTS: _words(r"feedback|comments?|kommentare?|rückmeldung|comentarios?|commentaires?|retroalimentación|marked"),
    COVER: _words(r"cover|coversheet|coverpage|title[ _-]*page|declaration|deckblatt|portada|page de garde|rubric"),
    RECEIPTS: _words(
        r"receipt|timestamp|metadata|manifest|readme|confirmation|(?:originality|similarity)[ _-]*report"
        "|quittung|recibo"
    ),
}
_FILLER = _words(
    r"submissions?|submitted|attachments?|s|files?|text|sheet|page|form|teacher|instructor|tutor|grader|peer|private"
    r"|digital|turnitin|signed|my|the|of|from|for|and|assignment|essay|paper|document|doc|work|homework|untitled"
    "|details|on[ _-]*time|late"
)
_QUESTION = _words("q|questions?|tasks?|essay|assignment|week|unit|part|frage|aufgabe|pregunta|tarea")
_UPLOAD = _words("submission|upload|abgabe|entrega|remise")
_BY_A_TEACHER = _words(
    r"(?:feedback|comments)[ _-]+(?:from|by)|(?:teacher|tutor|instructor)(?:'?s)?[ _-]+(?:feedback|comments)"
)
_OF_A_CLASS = _words("mr|mrs|ms|dr|prof|herr|frau|period|class|section|year|block|late")


class Version(NamedTuple):
    """`work` is what remains of a name without its marks. The rest is empty where the name does not say."""

    work: str
    stage: int = UNMARKED
    number: float = 0
    date: str = ""

    @property
    def is_marked(self) -> bool:
        return bool(self.stage != UNMARKED or self.number or self.date)


def version_in(name: str) -> Version:
    number, date, stage = 0.0, "", UNMARKED
    if dated := _DATE.search(name):
        name, date = name.replace(dated[0], " "), _spelled(dated)
    if numbered := _NUMBERED.search(name) or _ORDINAL.search(name):
        name, number = name.replace(numbered[0], " "), float(_ORDINALS.get(numbered[1].lower(), numbered[1]))
        stage = DRAFT if _STAGES[DRAFT].search(numbered[0]) and not _STAGES[FINAL].search(name) else stage
    for candidate, words in _STAGES.items():
        if stage == UNMARKED and words.search(name):
            name, stage = words.sub(" ", name), candidate
    return Version(re.sub(r"\(\s*\)|\[\s*\]", "", " ".join(name.split())).strip(" _-–.,"), stage, number, date)


def _spelled(date: re.Match[str]) -> str:
    if not date["year"]:
        return date[0].replace("_", "-")
    return (
        f"{date['year']}-{date['month']}-{date['day']} {':'.join(re.findall(r'[0-9]{2}', date['time'] or ''))}".strip()
    )


def without_counter(work: str) -> tuple[str, int, bool]:
    """The name and its last number, and whether that is surely a copy's, as in `essay (2)`."""
    counter = None if is_part(work) else _COPY_NUMBER.search(work) or _LAST_NUMBER.search(work)
    return (work[: counter.start()], int(counter[1]), counter.re is _COPY_NUMBER) if counter else (work, 0, False)


def is_part(name: str) -> bool:
    return bool(_PART.search(name))


def is_question(name: str) -> bool:
    return bool(_QUESTION.search(name))


def is_upload(name: str) -> bool:
    return bool(_UPLOAD.search(name))


def is_a_person(name: str) -> bool:
    """`Ann Lee` or `Lee, Ann`, and not `Works Cited` or `Mrs Smith`."""
    has_other_words = any(words.search(name) for words in (_FILLER, _SUPPLEMENT, _OF_A_CLASS, *_ROLES.values()))
    return Contents([name]).are_names and not has_other_words and not version_in(name).is_marked


def student_in(name: str) -> str:
    """`Ann Lee` of `Ann Lee v2`. Many may call theirs `Trail essay`, and a date may be part of a student's number."""
    version = version_in(name)
    if not version.is_marked:
        return name
    is_a_name = not (version.date or _FILLER.search(version.work)) and any(map(str.isalnum, version.work))
    return (
        version.work
        if is_a_name or is_a_person(re.sub(r"[\s_–-]+", " ", _FILLER.sub(" ", version.work)).strip())
        else name
    )


def is_supplement(name: str) -> bool:
    """Such as `Works cited`, and not `Sources of energy`."""
    return bool(_SUPPLEMENT.search(name)) and is_generic(
        re.sub(r"(?i)\b(list|[a-d])\b", "", _SUPPLEMENT.sub(" ", name))
    )


def is_generic(name: str) -> bool:
    """Anyone's file might have it."""
    return not re.search(r"[^\W\d_]", _FILLER.sub(" ", _spaced(name)))


def role_of(name: str, others: Collection[str] = ()) -> str:
    """Empty for what may be the student's work, as `Feedback loops` may. `others` are their other files' names."""
    role, rest = hinted_role(name), without_roles(name)
    is_sure = is_generic(rest) or _BY_A_TEACHER.search(name) or plain(rest) in map(plain, others)
    return role if role and is_sure else ""


def hinted_role(name: str) -> str:
    return next((role for role, words in _ROLES.items() if words.search(_spaced(name))), "")


def without_roles(name: str) -> str:
    name = _spaced(name)
    for words in _ROLES.values():
        name = words.sub(" ", name)
    return name.strip(" _-–")


def without_names(title: str, *names: str) -> str:
    """Systems and students put the student's name into a file's."""
    for word in {word for name in names for word in re.findall(r"[^\W_]{2,}", name)}:
        title = re.sub(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])", " ", title)
    return " ".join(title.split()).strip(" _-–,()")


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
