"""Students' pages as files: a zip for the LMS, or one file to print."""

import io
import zipfile
from collections.abc import Sequence

from annotate.domain import Project
from annotate.errors import AnnotateError, NotInItem, some
from annotate.files.table import FILES
from annotate.lms import canvas, moodle
from annotate.lms.names import safe
from annotate.services.changes import Edit
from annotate.services.exports import feedback, student_page
from annotate.services.exports.student_page import Page
from annotate.services.reads import Ledger
from annotate.services.reads.roster import name_in
from annotate.services.review import review_queue
from annotate.store import Database, Store, handed_back, roster
from annotate.store.handed_back import Contents
from annotate.store.roster import Student

# The same scores always give the same bytes.
_DATE = (2000, 1, 1, 0, 0, 0)


UNEXPLAINED = "Answers whose page lists no key points, as the machine is unsure of them: {:,}."
WAITING = "Drafted comments that are on no page until you approve them: {:,}."
NOTHING_CHANGED = "No page has changed since the pages last went out."


def as_html(title: str, pages: Sequence[Page], is_for_the_class: bool = False) -> str:
    """In the file for the class, each page begins a sheet, and has its student's id so that it can be handed out."""
    named = [(_called(page.student), page) for page in pages]
    return feedback.TEMPLATES.get_template("student.html").render(title=title, pages=named, with_ids=is_for_the_class)


def bundle(
    store: Store, project_id: int, title: str, pages: Sequence[Page], as_one: bool, since: float | None
) -> tuple[bytes, Contents]:
    """A zip, or `as_one` file to print, and what each page says.

    With a time, it has only the pages that had not gone out by then as they are now.
    """
    contents = {f"page {page.student.id}": as_html(title, [page]) for page in pages}
    with store.reading() as db:
        wanted = contents.keys() if since is None else handed_back.changed(db, project_id, contents, since)
    names = file_names([page.student for page in pages])
    chosen = [
        (page, name, contents[what]) for page, name, what in zip(pages, names, contents, strict=True) if what in wanted
    ]
    if not chosen:
        raise AnnotateError(NOTHING_CHANGED)
    if as_one:
        return as_html(title, [page for page, *_ in chosen], True).encode(), contents
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as files:
        for _, name, html in chosen:
            files.writestr(zipfile.ZipInfo(name, _DATE), html, zipfile.ZIP_DEFLATED)
    return buffer.getvalue(), contents


def queue_unexplained(edit: Edit) -> None:
    ledger = Ledger.load(edit.db, edit.project)
    if not (ranks := {each.rank or 0 for each in student_page.unexplained(edit.db, ledger)} - ledger.closed):
        raise NotInItem("Every answer that the machine scored has its key points on its page.")
    review_queue.add(edit, sorted(ranks), "answers whose pages list no key points")


def warnings(db: Database, project: Project) -> list[str]:
    typed = [student.id for student in roster.students(db, project.id) if is_ignored_by_canvas(student)]
    if not typed:
        return []
    return [
        "Canvas takes a feedback file only for a student who uploaded a file. Attach the others' pages to a comment "
        f"in SpeedGrader: {len(typed):,} ({some(typed, 20)})."
    ]


def _called(student: Student) -> str:
    """Empty where all that is known is a name run together, as Canvas's `doejane` is."""
    name = name_in(student.columns)
    is_run_together = name.islower() and len(name.split()) == 1
    return "" if is_run_together else name or student.id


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
