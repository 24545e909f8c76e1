"""What scorers wrote for each student, and how much of it still goes with their score."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotate.domain import UNSETTLED, Case, Entry, Policy, Project, Purpose, Read, Ruling, Score, resolution
from annotate.domain.case import Outcome, outcome_of
from annotate.services.reads import Ledger, Scorebook
from annotate.services.reads.roster import WORD, Roster, folded
from annotate.store import Database, drafts, resubmissions, roster, rulings
from annotate.store.drafts import Draft


class Comments(NamedTuple):
    """The student gets those that are `standing`. `lines_ever` also has what was corrected or overruled since."""

    standing: list[str]
    lines_ever: set[str]


def by_student(db: Database, book: Scorebook, entries: Sequence[Entry]) -> list[Comments]:
    """Of identical texts, the scoring screen shows one. What is written there is about the text, so all get it.

    A comment that came in a file was written for an id, and stays with it. So does one that names one of them.
    One that was written for a score which has been overruled is left out.
    """
    ledger = book.ledger
    by_rank: dict[int | None, list[Read]] = defaultdict(list)
    for read in ledger.history:
        if read.student_comment and (
            read.purpose.is_blind or read.purpose.trains or read.purpose in (Purpose.APPEAL, Purpose.TRAIT)
        ):
            by_rank[read.rank].append(read)
    ruled: dict[int, list[Ruling]] = defaultdict(list)
    for ruling in rulings.history(db, ledger.project.id):
        ruled[ruling.essay_id].append(ruling)
    shared, current = _shared(db, ledger, entries, by_rank), {read.id for read in ledger.reads}

    drafted: dict[int, list[Draft]] = defaultdict(list)
    for draft in drafts.of_project(db, ledger.project.id):
        drafted[draft.essay_id].append(draft)

    def comments(entry: Entry) -> Comments:
        if entry.erased:
            return Comments([], set())
        theirs = [read for read in by_rank.get(entry.rank, []) if read.essay_id == entry.id or read.id in shared]
        score, case, own_rulings = book.score(entry), ledger.case_of(entry), ruled.get(entry.id, [])
        standing = [
            read.student_comment
            for read in sorted(theirs, key=lambda read: read.origin)
            if read.id in current and _goes_with(score, read, case, ledger.project.policy)
        ]
        standing.append(_of_rulings(ledger.project, own_rulings, score))
        approved = [(each.wording, each.points) for each in drafted.get(entry.id, []) if each.wording]
        standing += [wording for wording, points in approved if points == score.points]
        ever = [*(read.student_comment for read in theirs), *(ruling.student_comment for ruling in own_rulings)]
        ever += [wording for wording, _ in approved]
        lines = {line.strip() for comment in ever for line in comment.splitlines()}
        return Comments(list(dict.fromkeys(filter(None, standing))), lines)

    return list(map(comments, entries))


def _goes_with(score: Score, read: Read, case: Case | None, policy: Policy) -> bool:
    """Where the reads' own outcome stands, every reader's comment does. Otherwise only theirs who gave this score."""
    given = Outcome(score.points, score.code)
    if read.purpose == Purpose.APPEAL:
        return given == outcome_of(policy, read)
    if case is None or given == Outcome():
        return True
    if read == case.adjudication:
        return given == case.outcome
    if given == case.by_rule and (case.adjudication is None or read in case.counted):
        return True
    return UNSETTLED not in read.points and given == outcome_of(case.policy, read)


def _of_rulings(project: Project, history: Sequence[Ruling], score: Score) -> str:
    """A regrade brings no comment of its own, and only carries on that of the ruling before."""
    written = [ruling for ruling in history if ruling.kind != rulings.REGRADE]
    if not written:
        return ""
    last = written[-1]
    points = resolution.rescaled(last.points, last.resolution, project.policy.resolution)
    return last.student_comment if (points, last.code) == (score.points, score.code) else ""


def _shared(db: Database, ledger: Ledger, entries: Sequence[Entry], by_rank: dict[int | None, list[Read]]) -> set[int]:
    """The reads whose comments are for everyone who handed in that text."""
    twins: dict[int | None, list[Entry]] = defaultdict(list)
    for entry in (*entries, *resubmissions.earlier_versions(db, ledger.project.id)):
        twins[entry.rank].append(entry)
    for_one = {read.origin for read in ledger.history if read.upload_id is not None or read.purpose == Purpose.APPEAL}
    shared: set[int] = set()
    for rank, own in by_rank.items():
        authors = Roster.of(roster.of_entries(db, twins[rank]), are_numbered=False)
        shared.update(read.id for read in own if read.origin not in for_one and not _names_one(read, authors))
    return shared


def _names_one(read: Read, authors: Roster) -> bool:
    words = WORD.findall(read.student_comment)
    names = [folded(word) for word in words if not word.islower()]
    has_id = any(len(word) > 3 and folded(word) in authors.ids for word in words)
    return has_id or any(name in authors.parts or authors.begins_or_ends_a_name(name) for name in names)
