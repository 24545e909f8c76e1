"""What one student is told of their work. Nothing on their page comes from another's, or names a scorer."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count, pairwise
from string import ascii_uppercase
from typing import NamedTuple

from annotate.domain import (
    MACHINE,
    Entry,
    KeyPoint,
    Project,
    Rubric,
    Score,
    Span,
    Ticks,
    Trait,
    comments,
    meaning,
    resolution,
    spelled,
)
from annotate.domain.case import Outcome, outcome_of
from annotate.engine.llm.reply import find_quote
from annotate.engine.planning import standard
from annotate.services import rounds
from annotate.services.exports import feedback, student_comments
from annotate.services.exports.grading import Graded
from annotate.services.reads import Ledger, Scorebook, appeal_reads, prompts
from annotate.services.reads.masking import BLOCK
from annotate.services.reads.scorebook import delivered
from annotate.store import Database, Store, appeals, deliveries, essays, key_points, roster
from annotate.store.appeals import Appeal
from annotate.store.deliveries import Grade
from annotate.store.roster import Student


class Point(NamedTuple):
    """A key point that the answer `has` or lacks. Where its words are highlighted, they carry this `label`."""

    point: KeyPoint
    has: bool
    label: str = ""

    @property
    def worth(self) -> str:
        return f"{'+' if self.point.worth >= 0 else '−'}{spelled(abs(self.point.worth))}"


class TraitScore(NamedTuple):
    """`above` has the next level up, and its descriptor. Its key points are `untold` where the machine is unsure."""

    name: str
    score: str
    descriptors: list[tuple[str, str]]
    above: tuple[str, str] | None
    key_points: list[Point]
    rule: str
    untold: bool


class Mark(NamedTuple):
    """A stretch of the student's text: an `error`, the words of a key `point`, or the `passage` of a comment."""

    span: Span
    kind: str
    label: str = ""


class Section(NamedTuple):
    """What a page says of one essay or answer. `item` is empty where it is the student's only one.

    Each of the `comments` has the label of its passage, if it has one. Each of the `pieces` of the text has the kinds
    of the marks that cover it, and the labels of those that end with it.
    """

    item: str
    noun: str
    question: str
    score: Score
    total: str
    traits: list[TraitScore]
    grades: list[Grade]
    comments: list[tuple[str, str]]
    pieces: list[tuple[str, str, str]]
    caution: str
    appeal: str
    reply: str


class Page(NamedTuple):
    """`summary` has the lines that go before a test's items."""

    student: Student
    sections: list[Section]
    summary: Sequence[str] = ()


def pages(store: Store, project: Project, only: Collection[str] | None = None) -> Iterator[Page]:
    """For all students, or `only` those of some ids."""
    with delivered(store, project.id) as (db, book, entries):
        project, noun = book.ledger.project, _noun(db, project, entries)
        written = dict(zip(entries, student_comments.by_student(db, book, entries), strict=True))
        entries = [entry for entry in entries if only is None or entry.name in only]
        grades, awaited = deliveries.grades(db, project.id), rounds.awaited(db, book.ledger)
        sure, appealed = deliveries.sure(db, project.id), appeals.of_project(db, project.id)
        chosen = prompts.of_stored(db, project, [entry.id for entry in entries])
        for entry, student, prompt in zip(entries, roster.of_entries(db, entries), chosen, strict=True):
            score, essay = book.score(entry), _highlighted(db, book, entry, entry.rank not in awaited)
            ticks = _ticks(db, book, entry, sure, appealed)
            words = _words(db, book, entry, essay.text) if ticks.has and essay.text else {}
            traits = list(_trait_scores(project, score, ticks, words)) * score.tells_traits
            lines, passages = _comments(written[entry].standing, essay.text)
            marks = [Mark(span, "error") for span in essay.errors] + passages
            marks += [
                Mark(words[each.point.id], "point", each.label) for t in traits for each in t.key_points if each.label
            ]
            section = Section(
                "",
                noun,
                "\n".join(filter(None, [project.rubric.task, prompt])),
                score,
                _total(project.reported, score.points),
                traits,
                list(_grades(project.reported, grades.get(entry.id, []), score.points)),
                lines,
                _pieces(essay.text, marks) if essay.text.strip() else [],
                essay.caution if essay.errors else "",
                *_appeal(project, appealed.get(entry.id), score),
            )
            yield Page(student, [section])


def unexplained(db: Database, ledger: Ledger) -> list[Entry]:
    """The answers that the machine scored, whose pages cannot say which key points earned that."""
    project = ledger.project
    entries = essays.entries(db, project.id) if project.rubric.key_points else []
    book, sure = Scorebook.of_scores(db, ledger, entries), deliveries.sure(db, project.id)
    scored = (
        (entry, score) for entry in entries if (score := book.score(entry)).source == MACHINE and not entry.erased
    )
    return [
        entry
        for entry, score in scored
        if any(each.untold for each in _trait_scores(project, score, _ticks(db, book, entry, sure, {}), {}))
    ]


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


def _ticks(
    db: Database, book: Scorebook, entry: Entry, sure: dict[int, frozenset[int]], appealed: Mapping[int, Appeal]
) -> Ticks:
    """Of whoever gave the score. The machine has judged only the key points of which it is sure."""
    score, case = book.score(entry), book.ledger.case_of(entry)
    if score.source == MACHINE:
        return Ticks(score.has, sure.get(entry.id, frozenset()))
    read = appeal_reads.read_of(db, appealed[entry.id]) if entry.id in appealed else None
    if read and outcome_of(book.ledger.project.policy, read) == Outcome(score.points, score.code):
        return read.ticks or Ticks()
    ticks = (case.ticks if case and score == book.by_hand(entry) else None) or Ticks()
    return ticks._replace(judged=ticks.judged | ticks.has)


def _words(db: Database, book: Scorebook, entry: Entry, text: str) -> dict[int, Span]:
    """By a key point's id, where the machine found it. That may have been in a copy that is spaced otherwise."""
    if book.score(entry).source == MACHINE:
        found = [each for own in deliveries.found(db, entry.id).values() for each in own]
    else:
        guesses = [
            (key_points.load_found(each.found), json.loads(each.sure or "[]")) for each in book.guess(entry) or ()
        ]
        found = [each for own, sure in guesses for each in own if each.id in sure]
    [seen] = essays.texts_by_rank(db, book.ledger.project.id, [entry.rank or 0]) if found else [text]
    spans = {
        each.id: (each.start, each.end) if seen == text else find_quote(seen[each.start : each.end], text)
        for each in found
    }
    return {p.id: span for p in book.ledger.project.rubric.key_points for own in p.ids if (span := spans.get(own))}


def _key_points(trait: Trait, ticks: Ticks, point: int, step: int) -> list[tuple[KeyPoint, bool]]:
    """Each with whether the answer has it, but no mistake that it avoided. None, unless they add up to its score."""
    judged = [(each, each.is_in(ticks.has)) for each in trait.key_points if each.is_in(ticks.judged)]
    adds_up = step * trait.earned([each.id for each, has in judged if has]) == point == step * trait.earned(ticks.has)
    return [(each, has) for each, has in judged if has or each.worth > 0] * adds_up


def _trait_scores(project: Project, score: Score, ticks: Ticks, words: Collection[int]) -> Iterator[TraitScore]:
    """A sum or a mean of two reads can lie between two descriptors, and then has both."""
    is_added, labels = project.policy.resolution in resolution.ADDING, count(1)
    for read, reported, point in zip(project.rubric.traits, project.reported.traits, score.points, strict=False):
        levels = sorted({point // 2, (point + 1) // 2}) if is_added else [point]
        described = [(label, read.descriptors.get(label, "")) for label in read.scale.labels]
        told = _key_points(read, ticks, point, 1 + is_added)
        earned = sum(each.worth for each, has in told if has)
        scale = reported.scale
        yield TraitScore(
            read.name if len(score.points) > 1 else "Score",
            _out_of(scale.labels[point], scale.labels[-1], scale.numbers is not None),
            [described[level] for level in levels if described[level][1]],
            next((each for each in described[levels[-1] + 1 :] if each[1]), None),
            [Point(each, has, str(next(labels)) if has and each.id in words else "") for each, has in told],
            f"These add up to {spelled(Decimal(earned))}, which earns {read.scale.labels[levels[0]]}."
            * (bool(told) and meaning(read.scale.labels[levels[0]]) != earned),
            bool(read.key_points) and not told and score.source == MACHINE,
        )


def _comments(written: Sequence[str], text: str) -> tuple[list[tuple[str, str]], list[Mark]]:
    """A scorer who cannot see names quotes blocks in their place."""
    lines, marks = [], list[Mark]()
    for line in (each for comment in written for each in comments.lines(comment)):
        passage = comments.passage_of(line)
        exact = (text.index(passage), text.index(passage) + len(passage)) if passage and passage in text else None
        if span := exact or find_quote(passage.replace(BLOCK, "…"), text):
            marks.append(Mark(span, "passage", ascii_uppercase[len(marks) % 26]))
        lines.append((marks[-1].label, f"“{text[slice(*span)]}”: {comments.reusable(line)}") if span else ("", line))
    return lines, marks


def _pieces(text: str, marks: Sequence[Mark]) -> list[tuple[str, str, str]]:
    """An error with no length stands for a missing word."""
    edges = sorted(
        [*{0, len(text), *(edge for mark in marks for edge in mark.span)}, *(a for (a, b), *_ in marks if a == b)]
    )
    return [
        (
            text[start:end],
            " ".join(
                sorted({kind for (a, b), kind, _ in marks if a <= start and end <= b and (a == b) == (start == end)})
            ),
            ", ".join(label for (_, b), _, label in marks if label and b == end > start),
        )
        for start, end in pairwise(edges)
    ]


def _appeal(project: Project, appeal: Appeal | None, score: Score) -> tuple[str, str]:
    """What came of it, and the lead's reply."""
    if appeal is None or appeal.reply is None:
        return "Your appeal has been received, and is not decided yet." * bool(appeal), ""
    was, now = appeal_reads.appealed(project, appeal), Outcome(score.points, score.code)
    old, new = (each.code or project.reported.describe(each.points) for each in (was, now))
    if new != appeal.decided:
        outcome = "left your score at" if old == appeal.decided else f"took your score from {old} to"
        return f"It {outcome} {appeal.decided}. Your score has changed since, for another reason.", appeal.reply
    return "Your score stays as it was." if was == now else f"Your score was {old}, and is now {new}.", appeal.reply


def _highlighted(db: Database, book: Scorebook, entry: Entry, with_detector: bool) -> feedback.Highlighted:
    """Marks on another student's copy hold only where the two agree in every character."""
    own, case = feedback.highlighted(db, entry, with_detector), book.ledger.case_of(entry)
    if own.marked_by == "scorer" or not own.text or case is None or case.first.essay_id == entry.id:
        return own
    shared = feedback.highlighted(db, essays.by_id(db, [case.first.essay_id])[0], with_detector=False)
    return shared if shared.marked_by and shared.text == own.text else own
