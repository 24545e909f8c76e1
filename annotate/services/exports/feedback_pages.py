"""A zip with a page for each student, which holds nothing of any other."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from annotate.domain import Entry, KeyPoint, Project, Rubric, Score, Ticks, Trait, resolution
from annotate.engine.planning import standard
from annotate.errors import some
from annotate.files.table import FILES
from annotate.lms import canvas, moodle
from annotate.lms.names import safe
from annotate.services import rounds
from annotate.services.exports import feedback, student_comments
from annotate.services.exports.grading import Graded
from annotate.services.reads import Scorebook
from annotate.services.reads.roster import name_in
from annotate.services.reads.scorebook import delivered
from annotate.store import Database, Store, deliveries, essays, roster
from annotate.store.deliveries import Grade
from annotate.store.roster import Student

# The same scores always give the same bytes.
_DATE = (2000, 1, 1, 0, 0, 0)


class TraitScore(NamedTuple):
    name: str
    score: str
    descriptors: list[tuple[str, str]]
    key_points: list[tuple[KeyPoint, bool]]


class Section(NamedTuple):
    """What a page says of one essay or answer. `item` is empty where it is the student's only one."""

    item: str
    noun: str
    score: Score
    total: str
    traits: list[TraitScore]
    grades: list[Grade]
    comments: list[str]
    essay: feedback.Highlighted


class Page(NamedTuple):
    """`summary` has the lines that go before a test's items."""

    student: Student
    file_name: str
    sections: list[Section]
    summary: Sequence[str] = ()


def archive(title: str, pages: Iterable[Page]) -> bytes:
    template = feedback.TEMPLATES.get_template("student.html")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as files:
        for page in pages:
            html = template.render(title=title, student=_called(page.student), page=page)
            files.writestr(zipfile.ZipInfo(page.file_name, _DATE), html, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pages(store: Store, project: Project) -> Iterator[Page]:
    with delivered(store, project.id) as (db, book, entries):
        project, students = book.ledger.project, roster.of_entries(db, entries)
        comments = student_comments.by_student(db, book, entries)
        grades, noun = deliveries.grades(db, project.id), _noun(db, project, entries)
        names, awaited = file_names(students), rounds.awaited(db, book.ledger)
        for entry, student, own_comments, name in zip(entries, students, comments, names, strict=True):
            score = book.score(entry)
            section = Section(
                item="",
                noun=noun,
                score=score,
                total=_total(project.reported, score.points),
                traits=list(_trait_scores(project, score.points, _ticks(book, entry))),
                grades=list(_grades(project.reported, grades.get(entry.id, []), score.points)),
                comments=own_comments.standing,
                essay=_highlighted(db, book, entry, entry.rank not in awaited),
            )
            yield Page(student, name, [section])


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


def _noun(db: Database, project: Project, entries: Sequence[Entry]) -> str:
    first = [entry.id for entry in entries if entry.rank is not None and entry.rank < standard.FIRST_TEXTS]
    texts = essays.beginnings(db, first, standard.FIRST_CHARACTERS)
    return "answer" if project.item or standard.are_short_answers(list(filter(None, texts))) else "essay"


def _grades(rubric: Rubric, grades: Sequence[Grade], points: Sequence[int]) -> Iterator[Grade]:
    """Those that were made from the score which the student has now."""
    for grade in grades:
        is_known = (
            grade.trait in [trait.name for trait in rubric.traits]
            if grade.trait
            else rubric.has_total or len(rubric.traits) == 1
        )
        if points and is_known and Graded.of(rubric, grade.trait).score(points) == grade.score:
            yield grade


def _out_of(score: str | None, highest: str | None, is_number: bool) -> str:
    return f"{score} out of {highest}" if is_number else score or ""


def _total(rubric: Rubric, points: Sequence[int]) -> str:
    if not (points and rubric.has_total):
        return ""
    highest = rubric.overall([len(trait.scale) - 1 for trait in rubric.traits])
    return _out_of(rubric.overall(points), highest, rubric.traits[0].scale.numbers is not None)


def _ticks(book: Scorebook, entry: Entry) -> Ticks:
    """A person's, where the student's score comes from reads."""
    case, is_read = book.ledger.case_of(entry), book.score(entry) == book.by_hand(entry)
    return (case.ticks if case and is_read else None) or Ticks()


def _key_points(trait: Trait, ticks: Ticks, point: int, step: int) -> list[tuple[KeyPoint, bool]]:
    """Each with whether the answer has it, but no mistake that it avoided. None, unless they add up to its score."""
    judged = [(each, each.is_in(ticks.has)) for each in trait.key_points if each.is_in(ticks.judged | ticks.has)]
    return [(each, has) for each, has in judged if has or each.worth > 0] * (step * trait.earned(ticks.has) == point)


def _trait_scores(project: Project, points: Sequence[int], ticks: Ticks) -> Iterator[TraitScore]:
    """A sum or a mean of two reads can lie between two descriptors, and then has both."""
    is_added = project.policy.resolution in resolution.ADDING
    for read, reported, point in zip(project.rubric.traits, project.reported.traits, points, strict=False):
        levels = sorted({point // 2, (point + 1) // 2}) if is_added else [point]
        labels = [read.scale.labels[level] for level in levels]
        scale = reported.scale
        yield TraitScore(
            read.name if len(points) > 1 else "Score",
            _out_of(scale.labels[point], scale.labels[-1], scale.numbers is not None),
            [(label, read.descriptors[label]) for label in labels if read.descriptors.get(label)],
            _key_points(read, ticks, point, 1 + is_added),
        )


def _highlighted(db: Database, book: Scorebook, entry: Entry, with_detector: bool) -> feedback.Highlighted:
    """Marks on another student's copy hold only where the two agree in every character."""
    own, case = feedback.highlighted(db, entry, with_detector), book.ledger.case_of(entry)
    if own.marked_by == "scorer" or not own.text or case is None or case.first.essay_id == entry.id:
        return own
    shared = feedback.highlighted(db, essays.by_id(db, [case.first.essay_id])[0], with_detector=False)
    return shared if shared.marked_by and shared.text == own.text else own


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
