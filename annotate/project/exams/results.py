"""How the students did on the total, overall and by group."""

from collections import defaultdict
from decimal import Decimal
from math import ceil

import numpy as np

from annotate.errors import AnnotateError
from annotate.planning.totals.results import Results
from annotate.planning.totals.sitting import Sitting
from annotate.project.exams import roll
from annotate.project.exams.roll import Roll
from annotate.project.outputs import results
from annotate.project.outputs.results import ALL, Summary
from annotate.rubric import meaning
from annotate.store import exams, projects
from annotate.store.database import Database

# With more totals than this, the distribution has bands of several.
MAX_BANDS = 31


def summary(db: Database, exam_id: int, pass_mark: str | None = None, group: str | None = None) -> Summary:
    whole = Roll.load(db, exam_id, as_settled=True)
    has_total, sitting = whole.with_totals()
    if not has_total.any():
        raise AnnotateError("No student has a total yet. Say what a missing answer counts for, or score the answers.")
    starts, labels = _bands(sitting)
    found = Results(sitting, starts, _mark(pass_mark, sitting))
    names = [student.name for student, inside in zip(whole.students, has_total, strict=True) if inside]
    members = {ALL: list(range(len(names)))} | (_groups(db, whole, names, group) if group else {})
    groups = [(name, found.of(np.isin(np.arange(len(names)), own))) for name, own in members.items()]
    return Summary(labels, [(name, result) for name, result in groups if result], int((~has_total).sum()))


def group_columns(db: Database, exam_id: int) -> list[str]:
    """The students' columns that have few enough values to be groups."""
    exam = exams.get(db, exam_id)
    rows = list(roll.columns_of(db, exam, projects.of_exam(db, exam_id)[:1], ()).values())
    most = min(results.MAX_GROUPS, len(rows) / 2)
    return [name for name in exam.layout.about_students if 1 < len({row.get(name) for row in rows}) <= most]


def _groups(db: Database, whole: Roll, names: list[str], column: str) -> dict[str, list[int]]:
    heading = results.heading_of(column, whole.exam.layout.about_students)
    rows = roll.columns_of(db, whole.exam, [part.ledger.project for part in whole.parts], names)
    by_value: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        by_value[rows.get(name, {}).get(heading, "")].append(place)
    return results.grouped(heading, by_value)


def _ends(sitting: Sitting) -> tuple[float, float]:
    """The lowest and the highest total that a student here could have."""
    lowest, highest = (
        sum((np.where(item.ranks >= 0, item.values[end], 0) for item in sitting.items), sitting.given)
        for end in (0, -1)
    )
    return float(lowest.min()), float(highest.max())


def _mark(pass_mark: str | None, sitting: Sitting) -> float | None:
    if pass_mark is None:
        return None
    number, (lowest, highest) = meaning(pass_mark), _ends(sitting)
    if not isinstance(number, Decimal):
        raise AnnotateError("The pass mark must be a number: the lowest total that passes.")
    if not min(lowest, 0) <= number <= highest:
        raise AnnotateError(f"The pass mark {pass_mark} is outside the totals, {lowest:g} to {highest:g}.")
    return float(number)


def _bands(sitting: Sitting) -> tuple[list[float], list[str]]:
    """Where each begins, and its name. Totals are counted in the largest step that they are all multiples of."""
    (lowest, highest), numbers = _ends(sitting), [sitting.given, *(item.values for item in sitting.items)]
    hundredths = np.rint(100 * np.concatenate(numbers)).astype(int)
    step = max(int(np.gcd.reduce(hundredths)), 1) / 100
    width = step * ceil((round((highest - lowest) / step) + 1) / MAX_BANDS)
    starts = np.arange(lowest, highest + step / 2, width).round(6).tolist()
    ends = [min(start + width - step, highest) for start in starts]
    return starts, [
        f"{start:g}" if end - start < step / 2 else f"{start:g} to {end:g}"
        for start, end in zip(starts, ends, strict=True)
    ]
