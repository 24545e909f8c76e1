"""A test's random students who have been read in full, and what an audit of them says of the totals."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from annotate.domain import MACHINE, Case, Project, resolution
from annotate.engine.metrics import Estimate, qwk_interval, share_interval
from annotate.engine.planning.quality import FEWEST_AUDITED
from annotate.services.exams import roll, totals
from annotate.services.reads import Ledger, Scorebook
from annotate.store import Database, essays
from annotate.store.exams import Exam


class Gaps(NamedTuple):
    """By how much a student's total would change: if people's scores took the machine's place, and the other way.

    `before_audit` puts back the machine's scores that the audit's reads replaced. The last two are from people's total
    to that of the first reads, and of the second. NaN where one is lacking.
    """

    by_people: float
    by_machine: float
    before_audit: float
    first_reads: float
    second_reads: float


def read_in_full(db: Database, items: Sequence[Project], names: Sequence[str]) -> dict[str, Gaps | None]:
    """These students, up to the first who lacks a read. None for one with an answer that nobody could score."""
    gaps, lost, end = np.zeros((len(names), len(Gaps._fields))), set(), len(names)
    has_reads = np.zeros(len(names), bool)
    for item in items:
        ledger, worth = Ledger.load(db, item), totals.worth_of(item)
        book, audited = Scorebook.load(db, ledger), set(ledger.audit)
        by_name = {each.name: each for each in essays.entries(db, item.id)}
        for place, name in enumerate(names[:end]):
            entry = by_name.get(name)
            if entry is None or entry.rank is None or entry.id in ledger.rulings:
                continue
            case, guess, score = ledger.by_rank.get(entry.rank), book.guess(entry), book.score(entry)
            if entry.rank not in ledger.closed or (case and not case.has_all_reads):
                end = place
                break
            if case and case.by_rule.points and guess and score.points:
                human, machine = case.by_rule.points, tuple(each.unseen_point for each in guess)
                given = (book.machine_points(entry) if entry.rank in audited else None) or score.points
                is_the_machines = entry.rank in audited or score.source == MACHINE
                gaps[place] += [
                    float(worth(human) - worth(score.points)) if is_the_machines else 0,
                    float(worth(machine) - worth(score.points)),
                    float(worth(given) - worth(score.points)),
                    *_read_gaps(case, worth),
                ]
                has_reads[place] = True
            elif not score.code:
                lost.add(name)
    gaps[~has_reads, -1] = np.nan
    return {name: None if name in lost else Gaps(*gaps[place]) for place, name in enumerate(names[:end])}


def _read_gaps(case: Case, worth: Callable[[tuple[int, ...]], Decimal]) -> list[float]:
    """Of an answer's first two reads from its score. Each is put on the reported scale, as if both had agreed."""
    scored = [read.points for read in case.independent if not read.code]
    reported = [tuple(resolution.resolve(case.policy.resolution, [point]) for point in each) for each in scored]
    gaps = [float(worth(each) - worth(case.by_rule.points)) for each in reported]
    return [*gaps, np.nan][:2]


class Audited(NamedTuple):
    """Of the totals from before the audit: their QWK, and the share on the wrong side of a pass mark.

    It `overturns` the verdict where a whole interval misses the goal.
    """

    qwk: Estimate | None
    wrong: Estimate | None
    overturns: bool


def audited(db: Database, exam: Exam) -> Audited | None:
    """None unless the goal is on the total, and the audit has enough students so far."""
    if not (exam.audit and exam.aims_at_total):
        return None
    lines, gaps = totals.by_student(db, exam.id), read_in_full(db, roll.scorable(db, exam.id), exam.audit)
    rows = [
        (float(total) + own.by_people, float(total) + own.before_audit)
        for name, own in gaps.items()
        if own and name in lines and (total := lines[name].total) is not None
    ]
    if len(rows) < FEWEST_AUDITED:
        return None
    by_people, given = np.array(rows).round(6).T
    bands = np.searchsorted(sorted(totals.marks_of(exam)), [by_people, given], "right")
    qwk, wrong = qwk_interval(by_people, given), share_interval(bands[0] != bands[1])
    # Where people gave everyone one total there is no QWK, but there can be a difference.
    is_short = qwk.high < (exam.goal or -1) if qwk else bool(exam.goal) and not np.allclose(by_people, given)
    return Audited(qwk, wrong, is_short or (wrong is not None and wrong.low > exam.pass_marks.wrong))
