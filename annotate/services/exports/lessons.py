"""What the class got wrong: each key point's share, the commonest wrong answers, and how hard each item was."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from annotate.domain import HUMAN, MACHINE, Entry, Rubric, Score
from annotate.engine import alike
from annotate.files import Cell, Sheet
from annotate.services.reads import Ledger, Scorebook, appeal_reads, evidence
from annotate.store import Database, deliveries, essays

MOST_WRONG, MOST_COMPARED, FEWEST_STUDENTS = 5, 2000, 10
SO_FAR = "They count the students who have a score. Until all do, those are not a fair sample of the class."


def _scored(db: Database, ledger: Ledger) -> list[tuple[Entry, Score]]:
    entries = essays.entries(db, ledger.project.id)
    book = Scorebook.of_scores(db, ledger, entries)
    return [(entry, score) for entry in entries if (score := book.score(entry)).points]


def key_points(db: Database, ledger: Ledger) -> Sheet:
    """The points that most students missed, or the mistakes that most made, come first."""
    rubric, counts = ledger.project.rubric, Counter[tuple[frozenset[int], frozenset[int], bool]]()
    looked = [set(deliveries.with_key_points(db, ledger.project.id, at)) for at in range(len(rubric.traits))]
    on_appeal = appeal_reads.deciding(db, ledger.project)
    for entry, score in _scored(db, ledger) if rubric.key_points else ():
        case = on_appeal.get(entry.id) if entry.id in ledger.rulings else ledger.case_of(entry)
        if score.source == MACHINE:
            own = (p.id for t, ids in zip(rubric.traits, looked, strict=True) if entry.id in ids for p in t.key_points)
            counts[score.has, frozenset(own), True] += 1
        elif score.source == HUMAN and case and case.ticks:
            counts[case.ticks.has, case.ticks.judged | case.ticks.has, False] += 1
    rows = []
    for number, point in enumerate(rubric.key_points, 1):
        judged = [(point.is_in(has), by_machine, n) for (has, ids, by_machine), n in counts.items() if point.is_in(ids)]
        if students := sum(n for *_, n in judged):
            share = sum(n for has, _, n in judged if has) / students
            row: list[Cell] = [number, point.text, round(share, 2), students, sum(n for _, own, n in judged if own)]
            rows.append((share if point.worth >= 0 else 1 - share, row))
    columns = ["point", "text", "share_with_it", "students", "judged_by_machine"]
    return Sheet(columns, [row for _, row in sorted(rows, key=lambda each: each[0])])


def wrong_answers(db: Database, ledger: Ledger) -> Sheet:
    """Of short answers that got under half of the scale, those that say about the same, with the most typical."""
    project, rubric = ledger.project, ledger.project.reported
    top, wrong = sum(len(trait.scale) - 1 for trait in rubric.traits), dict[int, list[tuple[Entry, Score]]]()
    for entry, score in _scored(db, ledger) if evidence.are_short_answers(db, project) else ():
        if 2 * sum(score.points) < top and entry.rank is not None and not entry.erased:
            wrong.setdefault(entry.rank, []).append((entry, score))
    kinds = sorted(wrong.values(), key=len, reverse=True)[:MOST_COMPARED]
    texts = essays.texts(db, [own[0][0].id for own in kinds])
    found = alike.commonest(texts, np.array(list(map(len, kinds))), MOST_WRONG) if kinds else []
    rows = [(students, texts[row], rubric.describe(kinds[row][0][1].points)) for row, students in found]
    return Sheet(["students", "example", "its_score"], rows)


def items(db: Database, ledgers: Sequence[Ledger]) -> Sheet:
    """`share_of_marks` is low for a hard item. One that goes little with the rest may be unclear, or badly keyed."""
    shares, marks = {}, {}
    for ledger in (each for each in ledgers if each.project.reported.is_a_number):
        project, rubric = ledger.project, ledger.project.reported

        def number(points: Sequence[int], rubric: Rubric = rubric) -> float:
            return float((rubric.overall(points) or "").replace(",", "."))

        own = pd.Series({entry.name: number(score.points) for entry, score in _scored(db, ledger)}, dtype=float)
        lowest, highest = number([0] * len(rubric.traits)), number([len(each.scale) - 1 for each in rubric.traits])
        shares[project.short_name] = (own.mean() - lowest) / (highest - lowest)
        marks[project.short_name] = own * float(project.item.weight if project.item else 1)
    table, rows = pd.DataFrame(marks), []
    for name, share in sorted(shares.items(), key=lambda each: each[1]):
        whole = table.dropna()
        with np.errstate(invalid="ignore", divide="ignore"):
            link = whole[name].corr(whole.drop(columns=name).sum(axis=1), min_periods=FEWEST_STUDENTS)
        figures = [None if np.isnan(each) else round(float(each), 2) for each in (share, link)]
        rows.append([name, int(table[name].count()), *figures])
    return Sheet(["item", "students", "share_of_marks", "correlation_with_the_rest"], rows)


BY_ITEM = {"points": key_points, "wrong": wrong_answers}
