"""Every essay with its score, and who did what, and when."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from annotate.domain import MACHINE, UNSETTLED, Entry, Project, Purpose, Read, Rubric, Ruling, plain
from annotate.domain.resolution import reported
from annotate.files import Cell, Sheet
from annotate.files.key_points import COLUMN, cell_of, column_of
from annotate.files.scores import STUDENT_COMMENT
from annotate.files.writing import as_time
from annotate.services.reads import Scorebook, decisions
from annotate.services.reads.scorebook import delivered
from annotate.services.scoring import point_views
from annotate.store import Database, Store, deliveries, essays, events, reads, resubmissions, rulings, versions
from annotate.store.versions import Predicted

COLUMNS = ("essay_id", "score", "source", "machine_score", "confidence", "flags")
CODE, WORDS = "condition_code", "words_found"
HISTORY_COLUMNS = ("essay_id", "score", "scorer", "purpose", "status", "round", "time", "seconds", "comment")


def sheet(store: Store, project: Project, with_text: bool = False) -> Sheet:
    """In input order, followed by the input's other columns."""
    with delivered(store, project.id) as (db, book, entries):
        others = essays.other_columns_of(db, [entry.id for entry in entries])
        texts = essays.own_texts(db, entries) if with_text else None
        words = _words_found(db, book, entries) if texts and project.rubric.key_points else {}
        read_ids = set(versions.read_ids(db, book.version.id) if book.version else ())
        given = list(map(book.score, entries))
        marks = book.ledger.project.pass_marks
        chances = decisions.chances(db, book.ledger, entries, given) if marks else []
    trained_on = {read.rank for read in book.ledger.history if read.id in read_ids}
    rubric = book.ledger.project.reported
    coded, frozen = any(score.code for score in given), book.ledger.project.is_frozen
    overall, other_names = cache(rubric.overall), list({name: None for other in others for name in other})
    traits = rubric.columns if len(rubric.traits) > 1 else []
    rows = []
    for index, (entry, score) in enumerate(zip(entries, given, strict=True)):
        machine, confidence, *by_trait = machine_cells(rubric, book.guess(entry), entry.rank in trained_on)
        row: list[Cell] = [entry.name, overall(score.points), score.source, machine, confidence]
        row.append(";".join(book.flags(entry)))
        if traits:
            row += rubric.labels(score.points) if score.tells_traits else [None] * len(traits)
            row += by_trait
        row += [*cell_of(rubric, score.has), *[words.get(entry.id, "")] * bool(words)]
        row += chances[index : index + 1]
        row += [score.code] * coded + [score.scored_by] * frozen
        rows.append([*row, *(others[index].get(name, "") for name in other_names), *([texts[index]] if texts else [])])
    ours = [
        *COLUMNS,
        *traits,
        *trait_columns(rubric),
        *column_of(rubric),
        *[WORDS] * bool(words),
        *[decisions.COLUMN] * bool(marks),
        *[CODE] * coded,
        *["scored_by"] * frozen,
    ]
    columns = [*ours, *apart(other_names, [*ours, "essay"]), *["essay"] * with_text]
    return Sheet(columns, rows, ["score", "machine_score", *traits, *trait_columns(rubric)[: len(traits)]])


def _words_found(db: Database, book: Scorebook, entries: Sequence[Entry]) -> dict[int, str]:
    """By essay that the machine scored: the number of each key point that it found, with its words."""
    project, words = book.ledger.project, {}
    for entry in (each for each in entries if book.score(each).source == MACHINE):
        numbered = ((project.rubric.numbers([p.id]), p) for own in deliveries.found(db, entry.id).values() for p in own)
        lines = (f"{number}: {point_views.words_found(db, project, entry, p)}" for number, p in numbered if number)
        words[entry.id] = "\n".join(lines)
    return words


def trait_columns(rubric: Rubric) -> list[str]:
    """The model's columns for each trait, where there are several."""
    names = rubric.columns if len(rubric.traits) > 1 else []
    return [f"{kind}_{name}" for kind in ("machine", "confidence") for name in names]


def machine_cells(rubric: Rubric, guess: Sequence[Predicted] | None, has_taught: bool = False) -> list[Cell]:
    """`machine_score`, `confidence`, and the trait columns. A total has no confidence.

    For an essay that `has_taught` the model, only a prediction made without its score says how good the model is.
    """
    if guess is None or (has_taught and guess[0].left_out_point is None):
        return [None] * (2 + len(trait_columns(rubric)))
    points = [each.unseen_point for each in guess]
    sure = [round(each.confidence, 3) for each in guess]
    if len(guess) == 1:
        return [rubric.overall(points), sure[0]]
    return [rubric.overall(points), None, *rubric.labels(points), *sure]


def apart(names: list[str], ours: Collection[str]) -> list[str]:
    """An input column named like one of ours, such as `score`, becomes `input_score`."""
    taken = {plain(name) for name in ours}
    renamed = []
    for name in names:
        if plain(name) in taken:
            name = f"input_{name}"
            while name in names:
                name = f"input_{name}"
        renamed.append(name)
    return renamed


def all_reads(db: Database, project: Project) -> Sheet:
    earlier = resubmissions.current_ids(db, project.id)
    return history_of(project, reads.history(db, project.id), rulings.history(db, project.id), earlier)


def history_of(project: Project, every: Sequence[Read], ruled: Sequence[Ruling], earlier: Collection[int]) -> Sheet:
    """In the order made, corrected and withdrawn ones too. Regrades and scores for blanks come last.

    What stands on one of the `earlier` versions is `superseded`, so no other project takes it as a student's score.
    """

    def status_of(essay_id: int, status: str) -> str:
        return "superseded" if status == "current" and essay_id in earlier else status

    rubric, purposes = project.rubric, _purposes_now(every)
    traits = rubric.columns if len(rubric.traits) > 1 else []
    rows: list[list[Cell]] = []
    for read in every:
        score, *by_trait = _spelled(rubric, read.points)
        seconds = None if read.seconds is None else round(read.seconds, 1)
        status = status_of(read.essay_id, read.status)
        how = [purposes.get(read.id, read.purpose).value, status, read.round, as_time(read.created_at), seconds]
        rows.append([read.essay, score, read.person, *how, read.comment, *by_trait, read.code, read.student_comment])
        rows[-1] += [
            rubric.numbers(read.ticks.has) if read.ticks else "",
            "group" * read.in_group or "suggestion" * read.is_swayed,
            read.adjusted_by,
        ]
    standing = {ruling.essay_id: ruling for ruling in ruled}
    for ruling in ruled:
        score, *by_trait = _spelled(reported(rubric, ruling.resolution), ruling.points)
        status = status_of(ruling.essay_id, "current" if standing[ruling.essay_id] is ruling else "corrected")
        how = [ruling.kind, status, None, as_time(ruling.created_at), None]
        rows.append(
            [
                ruling.essay,
                score,
                ruling.scorer,
                *how,
                ruling.reason,
                *by_trait,
                ruling.code,
                ruling.student_comment,
                *[""] * 3,
            ]
        )
    traits = [f"{name} score" if plain(name) in HISTORY_COLUMNS else name for name in traits]  # Such as Purpose.
    columns, always = (
        [*HISTORY_COLUMNS, *traits, CODE, STUDENT_COMMENT, COLUMN, "swayed_by", "adjusted_by"],
        len(HISTORY_COLUMNS) + len(traits),
    )
    kept = [place for place in range(len(columns)) if place < always or any(row[place] for row in rows)]
    return Sheet([columns[at] for at in kept], [[row[at] for at in kept] for row in rows], ["score", *traits])


def log(db: Database, project: Project) -> Sheet:
    """Every change to the project that is not a read."""
    every = events.of_project(db, project.id)
    return Sheet(["time", "by", "action"], [(as_time(event.created_at), event.actor, event.action) for event in every])


def _spelled(rubric: Rubric, points: Sequence[int]) -> list[str | None]:
    """The one score, and where there are several traits, each of theirs."""
    points = points or [UNSETTLED] * len(rubric.traits)
    labels = [None if p == UNSETTLED else t.scale.labels[p] for t, p in zip(rubric.traits, points, strict=True)]
    return [None if UNSETTLED in points else rubric.overall(points), *(labels if len(labels) > 1 else [])]


def _purposes_now(every: Sequence[Read]) -> dict[int, Purpose]:
    """A read that was the first while an earlier one was withdrawn is a second once that is restored."""
    firsts: dict[int, list[Read]] = defaultdict(list)
    for read in reads.standing(list(every)):
        if read.purpose == Purpose.FIRST:
            firsts[read.essay_id].append(read)
    return {read.id: Purpose.SECOND for own in firsts.values() for read in own[1:]}
