"""Appeals: a person reads the answer without seeing its score, and the lead decides and replies."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotate.domain import MACHINE, Project, Read
from annotate.domain.case import Outcome, outcome_of
from annotate.engine import alike
from annotate.errors import AnnotateError, NotInItem, option, some
from annotate.files import Sheet
from annotate.files.appeals import Plea, Students
from annotate.services import changes
from annotate.services.changes import AssessmentEdit, Edit
from annotate.services.delivery import freezing
from annotate.services.reads import PENDING, Ledger, Scorebook, appeal_reads
from annotate.services.reads.recording import checked_comment
from annotate.services.reads.roster import WORD, folded, identifies, name_in
from annotate.services.review import review_queue
from annotate.store import Database, appeals, deliveries, essays, projects, queue, roster, rulings
from annotate.store.appeals import Appeal

MOST_COMPARED, MANY = 5000, 10
LIKE_THE_UPHELD = "The machine gave the same score to answers like those on which appeals showed it wrong: {:,}."
HIDDEN = "hidden until it is read"


def students(db: Database, items: Sequence[Project]) -> Students:
    """An id comes before any name or address. The parts of a name may be in any order."""
    ids: dict[str, dict[str, None]] = defaultdict(dict)
    others: dict[str, dict[str, None]] = defaultdict(dict)

    def key(written: str) -> str:
        return " ".join(sorted(WORD.findall(folded(written))))

    for student in (each for item in items for each in roster.students(db, item.id)):
        ids[student.id][student.id] = ids[student.id.casefold()][student.id] = None
        for own in (
            name_in(student.columns),
            *(cell for each, cell in student.columns.items() if identifies(each, cell)),
        ):
            others[key(own)][student.id] = None
    others.pop("", None)
    return lambda text: list(
        ids.get(text.strip()) or ids.get(text.strip().casefold()) or others.get(key(text[:300]), {})
    )


def allow_lowering(edit: Edit, can_lower: bool) -> None:
    if can_lower != edit.project.appeals_can_lower:
        projects.update(edit.db, edit.project.id, appeals_can_lower=can_lower)
        edit.make(changes.APPEALS, f"From now on, a new appeal {'can' if can_lower else 'cannot'} lower a score.")


def lodge(edit: AssessmentEdit, pleas: Sequence[Plea]) -> None:
    """All or none. One that is there already only gains its new reason, so a list can be given again as it grows."""
    heard = set()
    for item in edit.items:
        db, project = item.db, item.current
        own = [p for p in pleas if p.item in (None, project.short_name) and essays.has_name(db, project.id, p.student)]
        entries = [essays.named(db, project.id, plea.student) for plea in own]
        book, new = Scorebook.of_scores(db, Ledger.load(db, project), entries), []
        for plea, entry in zip(own, entries, strict=True):
            old, reason = appeals.of_project(db, project.id, entry.id).get(entry.id), checked_comment(plea.reason)
            if book.score(entry) == PENDING or entry.erased:
                continue
            heard.add(plea)
            if old is None or (old.reply is not None and reason not in old.reason):
                appeals.add(
                    db, project, entry.id, "\n".join(filter(None, [old and old.reason, reason])), book.score(entry)
                )
                new.append(entry.name)
            elif reason not in old.reason:
                appeals.set_reason(db, entry.id, f"{old.reason}\n{reason}".strip())
        if len(new) >= max(MANY, essays.counts(db, project.id).essays / 2):
            item.ask(f"That is an appeal for {len(new):,} students, which is most of them. Is it the right list?")
        if new:
            rule = f"They {'can' if project.appeals_can_lower else 'cannot'} lower a score."
            item.make(changes.APPEALS, f"New appeals: {len(new):,} ({some(new)}). {rule}")
            edit.tell(f"{project.short_name}: " * (len(edit.items) > 1) + item.said[-1])
    if unscored := [plea.student for plea in pleas if plea not in heard]:
        raise AnnotateError(f"These have no score to appeal against, so no appeal was taken: {some(unscored)}.")


def _of(edit: Edit, name: str) -> Appeal:
    entry = essays.named(edit.db, edit.project.id, name)
    if (appeal := appeals.of_project(edit.db, edit.project.id, entry.id).get(entry.id)) is None:
        raise NotInItem(f"{name!r} has no appeal.")
    return appeal


def withdraw(edit: Edit, name: str) -> None:
    appeal = _of(edit, name)
    if appeal.reply is not None or appeal_reads.read_of(edit.db, appeal):
        raise NotInItem(f"The appeal of {name} has been read or decided, so it can only be given a reply.")
    appeals.withdraw(edit.db, appeal.essay_id)
    edit.make(changes.APPEALS, f"Withdrew the appeal of {appeal.essay}.")


def decide(edit: Edit, name: str, reply: str, scores: Sequence[str] = ()) -> None:
    """With no `scores`, the read's score is given, as far as the appeal may lower one. A decision can be made again."""
    db, project, rubric, appeal = edit.db, edit.project, edit.project.reported, _of(edit, name)
    read, old, [entry] = (
        appeal_reads.read_of(db, appeal),
        appeal_reads.appealed(project, appeal),
        essays.by_id(db, [appeal.essay_id]),
    )
    now = Scorebook.of_scores(db, Ledger.load(db, project), [entry]).score(entry)
    if not (reply := checked_comment(reply)):
        raise AnnotateError("Write a reply. The student reads it on their page.", "reply")
    if any(scores):
        new = Outcome(*freezing.parse(rubric, scores, name))
    elif appeal.reply is not None:
        new = Outcome(now.points, now.code)
    elif read:
        new = appeal_reads.by_the_read(project, appeal, read, now)
    else:
        raise AnnotateError(
            f"Nobody has read the answer of {name} yet. Have it read, or give your own {option('score')}.", "score"
        )
    if not appeal.can_lower and appeal_reads.is_lower(rubric, new, old):
        raise AnnotateError(f"This appeal cannot lower the score, which was {spelled(project, old)}.", "score")
    ruling = rulings.latest(db, entry.id)
    rests_on_a_file = ruling is not None and ruling.reason == appeal_reads.ON_APPEAL and bool(read and read.upload_id)
    if new != Outcome(now.points, now.code) or (any(scores) and now.source == MACHINE):
        rulings.add(db, project, entry.id, rulings.REGRADE, edit.actor, new.points, new.code, appeal_reads.DECIDED)
    elif ruling and rests_on_a_file:  # The decision must outlast the undoing of that upload.
        rulings.add(db, project, entry.id, rulings.REGRADE, ruling.scorer, new.points, new.code, appeal_reads.DECIDED)
    appeals.decide(db, entry.id, reply, spelled(project, new))
    outcome = (
        f"stays {spelled(project, old)}"
        if new == old
        else f"goes from {spelled(project, old)} to {spelled(project, new)}"
    )
    edit.make(changes.RULING, f"Decided the appeal of {entry.name}: the score {outcome}.")


def spelled(project: Project, outcome: Outcome) -> str:
    return outcome.code or project.reported.describe(outcome.points)


class Hearing(NamedTuple):
    """`proposed` is the score that the read would give. One with no text `needs_no_read`."""

    appeal: Appeal
    was: Outcome
    now: Outcome
    read: Read | None
    proposed: Outcome | None
    needs_no_read: bool

    @property
    def state(self) -> str:
        if self.appeal.reply is None:
            return "to decide" if self.read or self.needs_no_read else "to read"
        return "stands" if self.now == self.was else "changed"


def hearings(db: Database, ledger: Ledger) -> list[Hearing]:
    project, every = ledger.project, appeals.of_project(db, ledger.project.id)
    entries = essays.by_id(db, list(every))
    book, found = Scorebook.of_scores(db, ledger, entries), []
    for appeal, entry in zip(every.values(), entries, strict=True):
        read, now = appeal_reads.read_of(db, appeal), book.score(entry)
        proposed = read and appeal_reads.by_the_read(project, appeal, read, now)
        was = appeal_reads.appealed(project, appeal)
        found.append(Hearing(appeal, was, Outcome(now.points, now.code), read, proposed, entry.rank is None))
    return found


def sheet(db: Database, ledger: Ledger) -> Sheet:
    project, rows = ledger.project, []
    for each in hearings(db, ledger):
        read = each.read and spelled(project, outcome_of(project.policy, each.read))
        was, now = (HIDDEN if each.state == "to read" else spelled(project, own) for own in (each.was, each.now))
        rows.append([each.appeal.essay, each.state, each.appeal.reason, was, read, now, each.appeal.reply])
    return Sheet(["essay_id", "state", "reason", "score_was", "read_gave", "score_now", "reply"], rows)


def like_the_upheld(db: Database, ledger: Ledger) -> list[int]:
    """The ranks that the machine scored as it did some like answers, to which a person gave another score on appeal."""
    project, wrong = ledger.project, defaultdict(list)
    for each in hearings(db, ledger):
        given = each.now if each.appeal.reply is not None or not each.read else outcome_of(project.policy, each.read)
        if each.appeal.by_machine and given != each.was:
            wrong[each.was.points, appeal_reads.is_lower(project.reported, given, each.was)].append(
                each.appeal.essay_id
            )
    stored, taken = deliveries.stored(db, project.id) if wrong else {}, ledger.closed | queue.ranks(db, project.id)
    appealed, found = appeals.of_project(db, project.id), set[int]()
    for (points, _), ids in wrong.items():
        same = [
            i for i, score in stored.items() if score.points == points and i not in appealed and i not in ledger.rulings
        ]
        ranks = sorted({each.rank for each in essays.by_id(db, same) if each.rank is not None} - taken)[:MOST_COMPARED]
        rows = alike.of_one_kind(essays.texts(db, ids), essays.texts_by_rank(db, project.id, ranks))
        found.update(ranks[row] for row in rows)
    return sorted(found)


def queue_like(edit: Edit) -> None:
    if not (ranks := like_the_upheld(edit.db, Ledger.load(edit.db, edit.project))):
        raise NotInItem("Appeals show no kind of answer on which the machine errs.")
    review_queue.add(edit, ranks, "answers like those of upheld appeals")
