"""Essays that go out in a file, and the scores that come back."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotate.domain import UNSETTLED, Judgement, Person, Project, Purpose, Rubric, plain, resolution
from annotate.errors import AnnotateError, option, some
from annotate.files import Cell, Sheet, Source
from annotate.files.answers import find_item
from annotate.files.columns import Habits
from annotate.files.key_points import beside_a_score, column_of
from annotate.files.scores import BY_RULING, MOVED, SETTLED, ScoreFile, read_scores
from annotate.services import changes, receipts, rounds
from annotate.services.changes import Edit
from annotate.services.reads import prompts
from annotate.services.reads.masking import masked_texts
from annotate.services.reads.recording import CORRECTED, UNCHANGED, checked_comment, own_read, store_read, was_withdrawn
from annotate.services.receipts import Doubt, Receipt
from annotate.services.scoring import adjudication, matching, suggestions
from annotate.services.scoring.access import clean_name
from annotate.services.scoring.matching import Row
from annotate.store import (
    Database,
    Store,
    appeals,
    deliveries,
    essays,
    people,
    projects,
    queue,
    reads,
    rereads,
    rulings,
    signals,
    uploads,
)
from annotate.store import rounds as stored_rounds

SKIPPED, EMPTY, LEFT_OUT, NO_ESSAY = "skipped", "empty", "left out", "no essay"
OLD_EXPORT = "This export has scores that its key points no longer earn, so it may undo a change to those."
_INDEPENDENT = [purpose for purpose in Purpose if purpose.is_independent]
_KINDS = {
    rulings.ORIGINAL: "scores of unreadable submissions",
    Purpose.SECOND: "second reads",
    Purpose.REVIEW: "reads of likely slips",
    Purpose.QUEUE: "reads from the review queue",
    Purpose.TRAIT: "reads of single traits",
    Purpose.APPEAL: "reads of appeals",
    Purpose.ADJUDICATION: "adjudications",
    BY_RULING: "regrades and blanks",
    CORRECTED: "corrections",
    UNCHANGED: "already recorded",
    SKIPPED: "skipped",
    EMPTY: "rows with no score",
    NO_ESSAY: "left out, as the student has no essay here",
    LEFT_OUT: "left out, as no person's standing score",
}


@dataclass(frozen=True, kw_only=True)
class Recorded(Receipt):
    """`tally` counts the rows by what became of them."""

    tally: Counter[str]


def read(
    db: Database,
    project: Project,
    source: Source,
    id_column: str | None = None,
    score_columns: Sequence[str | None] = (),
    adjudicating: bool = False,
) -> ScoreFile:
    """With the columns that the project's earlier files had."""
    known = project.headings
    outside = [each.name for each in signals.attached(db, project.id)]
    others = [*essays.other_headings(db, project.id), *outside]
    habits = Habits(known.id, known.scores, others, known.text, known.question) if known else Habits(None, (), others)
    if not project.is_numbered:
        habits = habits._replace(
            ids={name for entry in essays.entries(db, project.id) for name in (entry.name, entry.blind_name)}
        )
    file = read_scores(source, project.rubric, id_column, score_columns, adjudicating, habits)
    check_not_signals(file, outside)
    return _of_this_item(db, project, file) if project.item else file


def _of_this_item(db: Database, project: Project, file: ScoreFile) -> ScoreFile:
    """A batch of the whole test will do, as long as no other item's rows are filled in."""
    assert project.item
    names = [item.short_name for item in projects.of_exam(db, project.item.exam_id)]
    named = {cell: find_item(names, cell) for cell in {mark.item for mark in file.marks} if cell}
    others = {cell for cell, name in named.items() if name not in (None, project.short_name)}
    if stray := next((mark for mark in file.marks if mark.item in others and not mark.is_empty), None):
        raise AnnotateError(
            f"{stray.where}: that score is for {named[stray.item]!r}, and not for {project.short_name!r}. "
            "Record the file for the whole test."
        )
    return replace(file, marks=[mark for mark in file.marks if mark.item not in others])


def check_not_signals(file: ScoreFile, outside: Sequence[str]) -> None:
    for column in file.score_columns:
        if plain(column) in map(plain, outside):
            raise AnnotateError(
                f"{file.name}: the column {column!r} is a signal, which never counts as a person's score. "
                f"Name the people's scores with {option('score_columns')}. If they are in this column, give it another "
                "heading.",
                "score_columns",
            )


def record(
    edit: Edit,
    file: ScoreFile,
    rows: Sequence[Row],
    scorer: str,
    *,
    is_first_file: bool = False,
    is_of_a_test: bool = False,
    part_of: int | None = None,
) -> Recorded:
    """Store all the scores, or none. The file that a project begins with was no batch, so it raises no doubts.

    A file for a whole test names each score's item, so it cannot be another item's batch. It is
    `part_of` the upload that it made for an earlier item.
    """
    db, project = edit.db, edit.project
    scorer = scorer if all(row.mark.scorer for row in rows) else clean_name(scorer, "scorer")
    asked, were_set_aside = _asked_for(db, project), essays.set_aside_ranks(db, project.id)
    upload_id = uploads.add(db, project, uploads.SCORES, file.name, matching.digest(rows), edit.actor, scorer, part_of)
    number = part_of or upload_id
    rows = _as_grouped(db, project, rows, asked)
    adjusted = reads.adjusted_essays(db, project.id)
    outcomes = [_store_row(edit, row, scorer, upload_id) for row in rows]
    empty = sum(mark.is_empty for mark in file.marks)
    unused = {EMPTY: empty, NO_ESSAY: len(file.marks) - len(rows) - empty, LEFT_OUT: file.left_out}
    tally = Counter(outcomes) + Counter(unused)
    counts = (
        "; ".join([f"New scores: {tally[Purpose.FIRST]}", *(f"{_KINDS[k]}: {tally[k]}" for k in _KINDS if tally[k])])
        + "."
    )
    new = [row for row, outcome in zip(rows, outcomes, strict=True) if outcome in _INDEPENDENT]
    unasked = [row for row in new if row.entry.id not in asked and not row.mark.in_group]
    is_doubted = bool(new) and not is_first_file
    doubts = list(matching.doubts(db, project, rows, unasked, scorer, is_of_a_test)) if is_doubted else []
    doubts += [Doubt(text, grave=True) for text in file.warnings]
    if file.is_ours and any(outcome == Purpose.SECOND for outcome in outcomes) and unasked and not is_first_file:
        doubts.append(Doubt("This is an export, so its scores may be those that the project has already.", grave=True))

    corrected = (row.mark.ticks for row, outcome in zip(rows, outcomes, strict=True) if outcome == CORRECTED)
    if file.is_ours and project.edition and any(ticks and not ticks.follows for ticks in corrected):
        doubts.append(Doubt(OLD_EXPORT, grave=True))
    if any(outcome == CORRECTED and row.entry.id in adjusted for row, outcome in zip(rows, outcomes, strict=True)):
        doubts.append(Doubt("This replaces scores that were adjusted for their scorer's severity.", grave=True))
    is_news = set(outcomes) != {UNCHANGED}
    if is_news:
        uploads.finish(db, upload_id, counts, essays.set_aside_ranks(db, project.id) - were_set_aside)
        edit.make(changes.RECORD, f"Recorded {file.name} for {scorer or 'its scorers'}, as upload {number}. {counts}")
        _remember_columns(db, project, file)
        rounds.after_reads(db, project)
    else:
        uploads.drop(db, upload_id)
    ruled = {essay_id for essay_id, each in rulings.standing(db, project.id).items() if each.kind == rulings.REGRADE}
    changed = (row.entry for row, outcome in zip(rows, outcomes, strict=True) if outcome in (*_INDEPENDENT, CORRECTED))
    if overruled := [entry.name for entry in changed if entry.id in ruled]:
        counts += f" These keep the score of their regrade: {some(overruled)}."
    shown = _first_rows(project.rubric, rows)
    return Recorded(file.columns, counts, shown, doubts, number if is_news else None, tally=tally)


def nothing(file: ScoreFile) -> Recorded:
    """For the empty batch of a finished project, so that a script's last turn is no error."""
    return Recorded("", f"New scores: 0. There are no rows in {file.name}.", Sheet([], []), tally=Counter())


def _asked_for(db: Database, project: Project) -> set[int]:
    waiting = {task.essay_id for task in (*queue.waiting(db, project), *rereads.waiting(db, project.id))}
    latest = stored_rounds.latest(db, project.id)
    in_round = stored_rounds.unread(db, latest.id) if latest and latest.is_open else []
    return waiting | {each.essay_id for each in in_round} | set(appeals.unread(db, project.id))


def _as_grouped(db: Database, project: Project, rows: Sequence[Row], asked: Collection[int]) -> list[Row]:
    """Once groups have gone out in a file, one with a first score that no batch asked for is taken to be of those.

    A round may have drawn some of its answers since, and they were scored in their groups all the same.
    """
    read = {each.rank for each in reads.standing(reads.history(db, project.id))} if project.was_grouped else set()
    first = [
        row
        for row in rows
        if row.entry.rank is not None and row.entry.rank >= project.barred and row.entry.rank not in read
    ]
    is_grouped = project.was_grouped and any(row.mark.group or row.entry.id not in asked for row in first)
    grouped = {row.entry.id for row in first if is_grouped}
    return [row._replace(mark=replace(row.mark, in_group=True)) if row.entry.id in grouped else row for row in rows]


def _store_row(edit: Edit, row: Row, scorer: str, upload_id: int) -> str:
    try:
        return _store(edit, row, _scorer(edit, row.mark.scorer or scorer), upload_id)
    except _NotAScorer:
        raise
    except AnnotateError as error:
        raise AnnotateError(f"{row.mark.where}: {str(error)[0].lower()}{str(error)[1:]}") from None


class _NotAScorer(AnnotateError):
    """It is about the name, and not about a row."""


def _scorer(edit: Edit, name: str) -> Person:
    name = clean_name(name, "scorer")
    person = people.named_or_new(edit.db, name)
    if person.removed:
        raise _NotAScorer(f"{person.name!r} was removed from this workspace. Invite them again first.")
    if people.standing(edit.db, edit.project.id, person.id).paused:
        raise _NotAScorer(f"{person.name!r} is paused in this project. Resume them first.")
    return person


def _store(edit: Edit, row: Row, person: Person, upload_id: int) -> str:
    db, project, (entry, mark) = edit.db, edit.project, row
    if mark.skipped:
        is_new = entry.rank not in essays.set_aside_ranks(db, project.id)
        essays.set_aside(db, [entry.id])
        return SKIPPED if is_new else UNCHANGED
    points = tuple(UNSETTLED if point is None else point for point in mark.points)
    latest = stored_rounds.latest(db, project.id)
    comment = checked_comment(mark.comment)
    judgement = Judgement(
        entry.id, person.id, latest.id if latest else None, points, mark.code, comment, upload_id=upload_id
    )
    judgement = replace(judgement, student_comment=checked_comment(mark.student_comment), ticks=mark.ticks)
    if mark.purpose == SETTLED and entry.rank is not None:
        return adjudication.store(edit, judgement)
    if UNSETTLED in points and _is_of_single_traits(db, project, row, judgement):
        rereads.drop(db, *essays.ids_by_rank(db, project.id, [entry.rank or 0]))
        return store_read(db, project, judgement, Purpose.TRAIT)
    if UNSETTLED in points:
        raise AnnotateError(f"There is no score for {project.rubric.traits[points.index(UNSETTLED)].name}.")
    if mark.purpose == BY_RULING or entry.rank is None:
        reported = resolution.rescaled(points, resolution.FIRST, project.policy.resolution) or ()
        kind = rulings.BLANK if entry.is_blank else rulings.ORIGINAL if entry.unreadable else rulings.REGRADE
        old = rulings.latest(db, entry.id)
        for_student = "" if entry.erased else judgement.student_comment or (old.student_comment if old else "")
        if old and (old.points, old.code, old.scorer, old.student_comment) == (
            reported,
            mark.code,
            person.name,
            for_student,
        ):
            return UNCHANGED
        rulings.add(db, project, entry.id, kind, person.name, reported, mark.code, comment, upload_id, for_student)
        return kind if entry.unreadable else BY_RULING
    if _is_for_an_appeal(db, project, judgement):
        return store_read(db, project, judgement, Purpose.APPEAL)
    if own := own_read(db, entry.id, person.id):
        for_student = judgement.student_comment or own.student_comment
        judgement = replace(judgement, comment=comment or own.comment, student_comment=for_student, errors=own.errors)
        ticks = mark.ticks or (own.ticks if own.points == points else None)
        judgement = replace(judgement, ticks=ticks, in_group=own.in_group)
    elif was_withdrawn(db, entry.id, person.id):
        raise AnnotateError(
            f"The read of this essay by {person.name} was withdrawn. Have someone else score it, or restore it."
        )
    else:
        judgement = replace(judgement, in_group=mark.in_group)
    return store_read(db, project, judgement)


def _is_of_single_traits(db: Database, project: Project, row: Row, judgement: Judgement) -> bool:
    """A list of reads may bring one before the machine has given the others. An audit or an appeal needs them all."""
    entry, stored = row.entry, deliveries.stored(db, project.id, [row.entry.id]).get(row.entry.id)
    asked = stored.by_hand if stored else project.traits_by_hand if row.mark.purpose == MOVED else ()
    if entry.rank is None or tuple(at for at, point in enumerate(judgement.points) if point != UNSETTLED) != asked:
        return False
    if stored and (stored_rounds.wants(db, project.id, entry.id) or entry.id in appeals.unread(db, project.id)):
        return False
    for read in reads.of_essay(db, entry.id):
        if read.purpose.is_independent or (read.purpose == Purpose.TRAIT and read.person_id != judgement.person_id):
            raise AnnotateError(f"This essay was already scored by {read.person}. To change that score, regrade it.")
    return True


def _is_for_an_appeal(db: Database, project: Project, judgement: Judgement) -> bool:
    """A file that is recorded a second time gives the appeal no read, and gives no first read after one."""
    essay_id, person_id = judgement.essay_id, judgement.person_id
    if stored_rounds.wants(db, project.id, essay_id):
        return False
    own = own_read(db, essay_id, person_id)
    is_repeat = own is not None and (own.points, own.code) == (judgement.points, judgement.code)
    appeal = appeals.of_project(db, project.id, essay_id).get(essay_id)
    is_open = appeal is not None and appeal.reply is None
    is_late = appeals.went_unread(db, essay_id) and not (
        own or queue.has(db, essay_id) or rereads.purpose_of(db, essay_id)
    )
    return own_read(db, essay_id, person_id, Purpose.APPEAL) is not None or (is_open and not is_repeat) or is_late


def _remember_columns(db: Database, project: Project, file: ScoreFile) -> None:
    if project.headings and len(file.score_columns) == len(project.trait_ids):
        projects.set_headings(db, project.id, replace(project.headings, scores=tuple(file.score_columns)))


def _first_rows(rubric: Rubric, rows: Sequence[Row]) -> Sheet:
    def given(row: Row) -> str:
        labels = ("–" if p is None else t.scale.labels[p] for t, p in zip(rubric.traits, row.mark.points, strict=False))
        return (", ".join(labels) or row.mark.code or "skip") + beside_a_score(rubric, row.mark.ticks)

    shown = [(row.entry.name, given(row)) for row in rows[: receipts.FIRST_ROWS]]
    return receipts.first_rows(["Essay", ", ".join(rubric.columns).capitalize()], shown)


def batch(
    store: Store, project: Project, blind: bool = False, second_reader: str | None = None, review: bool = False
) -> Sheet:
    """The open round's essays that still need a first read, or those that wait for another which this person may give.

    With `review`, the review queue's instead. Appeals come first in both. Several traits get an empty column each.
    """
    suggests = project.suggests and second_reader is None and not (review or store.is_read_only)
    with store.writing() if suggests else store.reading() as db:
        ids = _to_read(db, project, second_reader, review)
        if not suggests:
            return as_batch(db, project, ids, blind)
        found = suggestions.for_essays(db, project, sorted(set(ids).difference(appeals.unread(db, project.id))))
        texts = masked_texts(db, project, ids) if blind else essays.texts(db, ids)
        said = [
            suggestions.in_words(project.rubric, found[i], text) if i in found else ""
            for i, text in zip(ids, texts, strict=True)
        ]
        return as_batch(db, project, ids, blind, suggestion=said)


def _to_read(db: Database, project: Project, second_reader: str | None, review: bool) -> list[int]:
    person = people.named(db, " ".join((second_reader or "").split()))
    if review:
        ids = [task.essay_id for task in queue.waiting(db, project, person.id if person else None)]
    elif second_reader is None:
        latest = stored_rounds.latest(db, project.id)
        ids = [each.essay_id for each in stored_rounds.unread(db, latest.id)] if latest and latest.is_open else []
        ids += rereads.of_traits(db, project.id)
    else:
        ids = [task.essay_id for task in rereads.waiting(db, project.id, person.id if person else None)]
        ids = np.random.default_rng(project.seed).permutation(ids).tolist()  # Else the holdout would come first.
    return (
        ids
        if second_reader is not None and not review
        else list(dict.fromkeys([*appeals.unread(db, project.id), *ids]))
    )


def as_batch(db: Database, project: Project, ids: Sequence[int], blind: bool, **more: Sequence[Cell]) -> Sheet:
    """`more` are further columns."""
    rubric = project.rubric
    filled: dict[str, Sequence[Cell]] = {
        "essay_id": [each.blind_name if blind else each.name for each in essays.by_id(db, ids)],
        "essay": masked_texts(db, project, ids) if blind else essays.texts(db, ids),
        **({"prompt": prompts.of_stored(db, project, ids)} if project.task_column else {}),
        **more,
    }
    empty = [*(rubric.columns if len(rubric.traits) > 1 else []), *column_of(rubric)]
    if single := set(rereads.of_traits(db, project.id) if project.traits_by_hand else ()):
        only = ", ".join(rubric.traits[at].name for at in project.traits_by_hand)
        filled["score_only"] = [only * (each in single) for each in ids]
    rows = [(*cells, *[None] * len(empty)) for cells in zip(*filled.values(), strict=True)]
    return Sheet([*filled, *empty], rows, to_fill=[*rubric.columns, *column_of(rubric)])
