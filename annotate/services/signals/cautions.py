"""Doubts about a column of outside numbers: that it describes the student, or is not what it seems."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import stats

from annotate.arrays import Floats
from annotate.errors import some
from annotate.files.numbers import Column

ABOUT_STUDENTS = {
    *("age", "birth", "dob", "gender", "sex", "male", "female", "race", "ethnicity", "ethnic", "nationality", "l1"),
    *("ses", "income", "poverty", "lunch", "frl", "frpl", "fsm"),
    *("ell", "esl", "eal", "lep", "iep", "sped", "disability"),
    *("school", "district", "class", "period", "section", "cohort", "year", "zip", "postcode", "id"),
    *("gpa", "iq", "prior", "previous", "pretest", "attendance", "absences"),
}
# These may as well be a vendor's grade for the essay, so they count only as the whole heading.
WHOLE_HEADINGS = (["grade"], ["grade", "level"], ["teacher"])
# Scores of any kind follow length at .3 or more, even on short answers.
FEWEST_NUMBERS, LEAST_CORRELATION = 50, 0.2
FEWEST_PAIRS = 20
# A code for a missing number, such as -999, lies so many times the usual range outside it.
FAR_OUT = 5
# New numbers are on another scale if one is so many ranges outside the earlier ones, or their mean so many SDs off.
RANGES_OUTSIDE, SDS_OFF, FEWEST_TO_COMPARE = 0.5, 1.25, 10


def about_the_student(column: Column, ranks: Sequence[int | None], lengths: Sequence[int]) -> str:
    """A warning, or nothing. `ranks` and `lengths` are of the essays that the values are for."""
    signs = list(_signs(column, ranks, np.array(lengths, float)))
    if not signs:
        return ""
    return (
        f"The signal {column.name!r} looks as if it describes the student and not the answer: {', and '.join(signs)}. "
        "If so, leave it out, or students are graded on who they are."
    )


def about_the_cells(column: Column) -> Iterator[str]:
    if column.strange:
        shown = some([repr(cell[:20]) for cell in dict.fromkeys(column.strange)], 3)
        yield f"Cells of {column.name!r} that are no number, and count as gaps: {len(column.strange):,} ({shown})."
    distinct = np.unique(column.values[np.isfinite(column.values)])
    if len(distinct) == 1:
        yield f"Every number in {column.name!r} is {distinct[0]:g}, which tells the model nothing."
    for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])) if len(distinct) > 2 else ():
        if np.abs(rest - end).min() > FAR_OUT * np.ptp(rest):
            yield f"In {column.name!r}, {end:g} lies far from all other numbers. If it marks a gap, empty those cells."


def about_the_scale(name: str, standing: Iterable[float], values: Iterable[float]) -> Iterator[str]:
    old, new = (each[np.isfinite(each)] for each in (np.fromiter(standing, float), np.fromiter(values, float)))
    if len(old) < FEWEST_TO_COMPARE or not len(new):
        return
    is_outside = max(old.min() - new.min(), new.max() - old.max()) > RANGES_OUTSIDE * np.ptp(old)
    if is_outside or (len(new) >= FEWEST_TO_COMPARE and abs(new.mean() - old.mean()) > SDS_OFF * old.std()):
        yield (
            f"The new numbers for {name!r} run from {new.min():g} to {new.max():g}, and the project's from "
            f"{old.min():g} to {old.max():g}. On another scale, or as a code for a gap, they make scores wrong. "
            "If so, convert them or empty those cells, and give them again."
        )


def _signs(column: Column, ranks: Sequence[int | None], lengths: Floats) -> Iterator[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).casefold())
    if ABOUT_STUDENTS.intersection(words) or words in WHOLE_HEADINGS:
        yield "its heading suggests so"
    known = np.flatnonzero(np.isfinite(column.values) & np.array([rank is not None for rank in ranks], bool))
    values = column.values[known]
    if len(values) < FEWEST_NUMBERS or not np.ptp(values):
        return
    by_text = defaultdict(list)
    for row, value in zip(known.tolist(), values.tolist(), strict=True):
        by_text[ranks[row]].append(value)
    gaps = np.concatenate([np.diff(own) for own in by_text.values()])
    if len(gaps) >= FEWEST_PAIRS and np.mean(gaps**2) > values.var():
        yield "students who wrote the very same text have quite different numbers"
    elif np.ptp(lengths[known]) and abs(stats.spearmanr(values, lengths[known]).statistic) < LEAST_CORRELATION:
        yield "it has next to nothing to do with the answers' length, unlike nearly every score"
