"""The name of each student's feedback file, by which an LMS knows whose it is."""

from collections.abc import Sequence

from annotate.files.table import FILES
from annotate.lms import canvas, moodle
from annotate.lms.names import safe
from annotate.project.reads.roster import name_in
from annotate.store.roster import Student


def file_names(students: Sequence[Student]) -> list[str]:
    """No two differ by case alone, since they would then overwrite each other when unpacked."""
    names, taken = [], set()
    for student in students:
        stem = _stem(student)
        name, count = f"{stem}.html", 1
        while name.casefold() in taken:
            count += 1
            name = f"{stem} ({count}).html"
        taken.add(name.casefold())
        names.append(name)
    return names


def is_ignored_by_canvas(student: Student) -> bool:
    return canvas.ignores_feedback(student.id, _paths(student))


def _paths(student: Student) -> list[str]:
    return student.columns.get(FILES, "").splitlines()


def _stem(student: Student) -> str:
    return (
        moodle.feedback_stem(student.id, name_in(student.columns), _paths(student))
        or canvas.feedback_stem(student.id, _paths(student))
        or f"{safe(student.id)} feedback"
    )
