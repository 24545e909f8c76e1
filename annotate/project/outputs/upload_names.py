"""The name of each student's feedback file, by which an LMS knows whose it is."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from annotate.project.reads.roster import name_in
from annotate.store.roster import Student

# The column that has the paths of a submission's files in the LMS's download, one on each line.
FILES = "files"
MAX_PIECE = 60

_MOODLE = re.compile(r"([^_]*)_(\d+)_assignsubmission_([a-z0-9]+)")
_CANVAS = re.compile(r"((?:(?:LATE_)?anon_|[^_]+_(?:LATE_)?)([a-zA-Z0-9]+?))_(?:(\d+)_(.+)|text\.html|link\.html)")
# Moodle's word for a participant, in its most used languages. The ids "Essay 12" and "s12" are not Moodle's.
_PARTICIPANT = re.compile(
    r"(?:partic|partec|teilnehm|deelnem|delta|osallistu|uczestni|účastn|участни|учасни|katılımc|参加者|参与者|參與者|참여자|مشارك)\D*(\d+)",
    re.IGNORECASE,
)
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')


def participant_number(essay_id: str) -> str | None:
    """Of an id from Moodle's worksheet."""
    found = _PARTICIPANT.fullmatch(essay_id)
    return found[1] if found else None


def file_names(students: Sequence[Student]) -> list[str]:
    """No two differ by case alone, since they would then overwrite each other when unpacked."""
    names, taken = [], set()
    for student in students:
        stem = _lms_stem(student) or f"{_safe(student.id)} feedback"
        name, count = f"{stem}.html", 1
        while name.casefold() in taken:
            count += 1
            name = f"{stem} ({count}).html"
        taken.add(name.casefold())
        names.append(name)
    return names


def is_ignored_by_canvas(student: Student) -> bool:
    """Canvas attaches a returned file to the one that the student uploaded, and a typed essay has none."""
    found = _canvas_files(student)
    return bool(found) and not any(each[3] for each in found)


def _paths(student: Student) -> list[PurePosixPath]:
    return [PurePosixPath(line) for line in student.columns.get(FILES, "").splitlines()]


def _canvas_files(student: Student) -> list[re.Match[str]]:
    found = (_CANVAS.fullmatch(path.name) for path in _paths(student))
    return [each for each in found if each and each[2] == student.id]


def _lms_stem(student: Student) -> str | None:
    number = participant_number(student.id)
    if number:
        name = name_in(student.columns).replace("_", " ") or "Participant"
        return f"{_safe(name)}_{number}_assignsubmission_file_feedback"
    for part in (part for path in _paths(student) for part in path.parts):
        found = _MOODLE.match(part)
        if found and found[2] == student.id:
            return f"{_safe(found[1])}_{found[2]}_assignsubmission_{found[3]}_feedback"
    if uploaded := [found for found in _canvas_files(student) if found[3]]:
        latest = max(uploaded, key=lambda found: int(found[3]))
        title = _safe(PurePosixPath(latest[4]).stem)
        if title.rpartition("_")[2].startswith("link"):  # Canvas would take it for a submitted address.
            title += "_feedback"
        return f"{_UNSAFE.sub('-', latest[1])}_{latest[3]}_{title}"
    return next((f"{_UNSAFE.sub('-', found[1])}_feedback" for found in _canvas_files(student)), None)


def _safe(piece: str) -> str:
    """Moodle ignores a name that starts with a dot or a tilde."""
    return _UNSAFE.sub("-", piece).lstrip(".~ ")[:MAX_PIECE] or "student"
