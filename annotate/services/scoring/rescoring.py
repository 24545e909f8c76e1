"""The lead changes their mind about many answers at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotate.domain import MACHINE, Entry, Judgement, Purpose, Rubric, Ticks, resolution
from annotate.errors import AnnotateError, option, some, start_of
from annotate.files.scores import parse_mark
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, Scorebook, scorebook
from annotate.services.reads.recording import store_read, was_withdrawn
from annotate.services.reads.scorebook import MOVE_COLUMNS, NO_SCORE
from annotate.store import deliveries, essays, people, projects, uploads
from annotate.store import rounds as stored_rounds

# The lead is shown every answer, and nobody looks through more.
MOST_ANSWERS, SHOWN_CHARACTERS = 1000, 400
LEARNS = "The model learns from this. Scores that it has given move only once you have seen whose, and agree."


@dataclass(frozen=True)
class Change:
    """Either `scores`, of which an empty one keeps that trait's, or the number of a key point to `tick` or `untick`."""

    scores: Sequence[str] = ()
    tick: int | None = None
    untick: int | None = None

    def __post_init__(self) -> None:
        if sum([any(self.scores), self.tick is not None, self.untick is not None]) != 1:
            raise AnnotateError(
                f"Say what these get, with one of {option('score')}, {option('tick')} and {option('untick')}."
            )

    def made(self, rubric: Rubric, points: Sequence[int], ticks: Ticks | None) -> Judgement | None:
        """Of an answer that has these. None if it lacks what the change starts from."""
        if any(self.scores):
            padding = [""] * (len(rubric.traits) - 1) * (len(self.scores) == 1 and self.scores[0] in rubric.codes)
            mark = parse_mark("The new score", "", [*self.scores, *padding], rubric)
            if mark.skipped or (None in mark.points and not points):
                return None
            new = tuple(points[at] if point is None else point for at, point in enumerate(mark.points))
            kept = [
                p.id
                for t, point in zip(rubric.traits, mark.points, strict=False)
                if point is None
                for p in t.key_points
            ]
            ticks = ticks and rubric.ticked(ticks.has & set(kept), ticks.judged & set(kept), new)
            return Judgement(0, 0, None, new, mark.code, ticks=ticks)
        point = rubric.key_point(self.tick or self.untick or 0)
        if ticks is None or not points:
            return None
        has = ticks.has | {point.id} if self.tick else ticks.has - set(point.ids)
        shifted = (
            own + trait.earned(has) - trait.earned(ticks.has) for trait, own in zip(rubric.traits, points, strict=True)
        )
        new = tuple(min(max(own, 0), len(trait.scale) - 1) for trait, own in zip(rubric.traits, shifted, strict=True))
        return Judgement(0, 0, None, new, ticks=rubric.ticked(has, ticks.judged | {point.id}, new))


def rescore(edit: Edit, essay_ids: Sequence[int], change: Change) -> None:
    """Each gets the lead's read, or where it has reads, their adjudication. Together they are one upload."""
    db, project = edit.db, edit.project
    ledger, entries = Ledger.load(db, project), essays.by_id(db, essay_ids)
    if len({entry.rank for entry in entries}) > MOST_ANSWERS:
        raise AnnotateError(
            f"That is more than {MOST_ANSWERS:,} different answers. Narrow it down, so that you can look at each."
        )
    person = people.named_or_new(db, edit.actor)
    book, before = Scorebook.of_scores(db, ledger, entries), scorebook.spelled_scores(db, project.id)
    blind = (rounds.awaited(db, ledger) | set(range(project.barred))) - ledger.begun
    upload_id = uploads.add(db, project, uploads.SCORES, "(a change of mind)", "", edit.actor, person.name)
    latest, done, left_out = stored_rounds.latest(db, project.id), {}, defaultdict(list)
    for entry in (each for each in entries if each.rank not in done):
        judgement = change.made(project.rubric, *_as_it_is(edit, book, entry))
        if entry.rank is None or entry.erased or entry.id in ledger.rulings:
            left_out["regraded, erased or with no text"].append(entry.name)
        elif entry.rank in blind or (entry.rank not in ledger.begun and was_withdrawn(db, entry.id, person.id)):
            left_out["due to be read blind"].append(entry.name)
        elif judgement is None:
            left_out["having no score or ticks to start from"].append(entry.name)
        else:
            done[entry.rank] = judgement.ticks
            mine = replace(
                judgement,
                person_id=person.id,
                round_id=latest.id if latest else None,
                upload_id=upload_id,
                in_group=True,
            )
            _store(edit, ledger, entry, mine)
    remarks = [f"Left out, as {why}: {len(names):,} ({some(names)})." for why, names in left_out.items()]
    if not done:
        raise AnnotateError(" ".join(["No answer was chosen that can be scored again.", *remarks]))
    _ask(edit, done, before, remarks)
    counts = f"Answers scored again: {len(done):,}."
    uploads.finish(db, upload_id, counts)
    projects.update(db, project.id, is_out=project.is_out or project.is_settled)
    edit.make(changes.CHANGE_OF_MIND, f"{counts} That is upload {upload_id}, which can be undone.")
    rounds.after_reads(db, project)
    for remark in remarks:
        edit.tell(remark)
    edit.tell("The model is frozen, so no other score moves." if project.is_frozen else LEARNS)


def _as_it_is(edit: Edit, book: Scorebook, entry: Entry) -> tuple[tuple[int, ...], Ticks | None]:
    """On the scale that is read, where a score between two points takes the higher.

    The lead is shown the key points that the machine found, and by agreeing makes them their own.
    """
    score, case, rubric = book.score(entry), book.ledger.case_of(entry), edit.project.rubric
    step = resolution.resolve(edit.project.policy.resolution, [1])
    points = tuple(-(-point // step) for point in score.points)
    if score.source != MACHINE:
        return points, case.ticks if case else None
    looked_for = [point.id for at in deliveries.found(edit.db, entry.id) for point in rubric.traits[at].key_points]
    return points, rubric.ticked(score.has, looked_for, points)


def _store(edit: Edit, ledger: Ledger, entry: Entry, judgement: Judgement) -> None:
    case = ledger.case_of(entry)
    judgement = replace(judgement, essay_id=case.first.essay_id if case else entry.id)
    if case is None:
        store_read(edit.db, edit.project, judgement)
    if case or edit.project.policy.reads_twice:
        store_read(edit.db, edit.project, judgement, Purpose.ADJUDICATION)


def _ask(edit: Edit, ranks: Mapping[int, Ticks | None], before: scorebook.Scores, remarks: Sequence[str]) -> None:
    """About every student who gave one of these answers, those who move first."""

    def points(ticks: Ticks | None) -> str:
        return f" (Key points: {edit.project.rubric.numbers(ticks.has) or 'none'})" if ticks else ""

    after = scorebook.spelled_scores(edit.db, edit.project.id)
    students = essays.with_ranks(edit.db, edit.project.id, ranks)
    rows = [
        (
            entry.name,
            before.get(entry.name, NO_SCORE),
            after.get(entry.name, NO_SCORE),
            start_of(text, SHOWN_CHARACTERS) + points(ranks[entry.rank or 0]),
        )
        for entry, text in zip(students, essays.own_texts(edit.db, students), strict=True)
    ]
    moving = sum(row[1] != row[2] for row in rows)
    question = f"Students who would get your score: {len(rows):,}, of whom {moving:,} would move."
    edit.ask(
        " ".join([question, *remarks]), [(*MOVE_COLUMNS, "essay"), *sorted(rows, key=lambda row: row[1] == row[2])]
    )
