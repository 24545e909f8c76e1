"""How the students did, overall and by group: the mean, the pass share and the distribution, each with its margin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats
from annotate.domain import plain
from annotate.engine.metrics import Estimate
from annotate.engine.planning.estimates import Result, Results
from annotate.errors import AnnotateError, option
from annotate.files import Cell, Sheet
from annotate.services.reads import Ledger, Measure, evidence, measures, subgroups
from annotate.services.reads.measures import given_outside_reads, on_one_scale
from annotate.services.reads.subgroups import ALL
from annotate.store import Database, essays, versions

COLUMNS = ("group", "students", "mean", "mean_low", "mean_high", "pass_share", "pass_low", "pass_high")
METHOD = (
    "These are estimates of what reading every essay would give, with 95% margins. They correct the machine by its "
    "errors on the random reads, and include your scorers' own error where second reads show it. A count of the "
    "exported scores lies within the margin."
)


@dataclass(frozen=True)
class Summary:
    """`groups` begins with ALL. `labels` go with a result's shares. Students with no score or a code are `left_out`."""

    labels: Sequence[str]
    groups: list[tuple[str, Result]]
    left_out: int

    @property
    def sheet(self) -> Sheet:
        return Sheet(
            COLUMNS, [[name, each.students, *_cells(each.mean), *_cells(each.passing)] for name, each in self.groups]
        )

    @property
    def distribution(self) -> Sheet:
        rows = [
            [name, label, *_cells(share)]
            for name, each in self.groups
            for label, share in zip(self.labels, each.shares, strict=True)
        ]
        return Sheet(["group", "score", "share", "share_low", "share_high"], rows, ["score"])


def summary(
    db: Database, ledger: Ledger, pass_mark: str | None = None, group: str | None = None, trait: str | None = None
) -> Summary:
    known = evidence.load(db, ledger, versions.delivered(db, ledger.project.id), as_settled=True)
    group = group or ledger.project.task_column
    given = given_outside_reads(db, ledger)
    scale, known = on_one_scale(ledger, known, _measure(ledger, trait), [points for points in given.values() if points])
    if pass_mark is None and trait is None and len(marks := ledger.project.pass_marks.marks) == 1:
        [pass_mark] = marks
    results, mark = Results(known, scale.values.tolist(), delivered=ledger.project.is_settled), scale.mark(pass_mark)
    ids, ranks = essays.ids_and_ranks(db, ledger.project.id).T
    is_estimated = (ranks >= 0) & ~np.isin(ids, list(given))
    groups = []
    for name, inside in [(ALL, np.ones(len(ids), bool)), *_groups(db, ledger, ids, group)]:
        exact = [given[each] for each in ids[inside & ~is_estimated].tolist() if given.get(each)]
        result = _joined(results.of(ranks[inside & is_estimated], mark), scale.places(exact), scale.values, mark)
        if result:
            groups.append((name, result))
    if not groups:
        raise AnnotateError("No student has a score yet.")
    return Summary(scale.labels, groups, len(ids) - groups[0][1].students)


def _measure(ledger: Ledger, name: str | None) -> Measure:
    every = measures.of(ledger.project)
    if name is None and (len(every) == 1 or every[-1].trait is None):
        return every[-1]
    for measure in every:
        if name and plain(measure.name) == plain(name):
            return measure
    raise AnnotateError(f"Choose with {option('trait')} from {', '.join(measure.name for measure in every)}.", "trait")


def _groups(db: Database, ledger: Ledger, ids: np.ndarray, column: str | None) -> list[tuple[str, np.ndarray]]:
    if column is None:
        return []
    members = subgroups.of_project(db, ledger.project.id, column)
    return [(name, np.isin(ids, own)) for name, own in members.items()]


def _joined(estimated: Result | None, places: np.ndarray, values: Floats, mark: float | None) -> Result | None:
    """With the students whose scores are simply known, at these places of the scale."""
    if not len(places):
        return estimated
    others = estimated.students if estimated else 0
    size = others + len(places)

    def average(part: Estimate | None, known: Floats) -> Estimate:
        ends = (part.value, part.low, part.high) if part else (0.0, 0.0, 0.0)
        return Estimate(*(float(others * each + known.sum()) / size for each in ends))

    passing = None if mark is None else average(estimated.passing if estimated else None, values[places] >= mark)
    shares = [average(estimated.shares[at] if estimated else None, places == at) for at in range(len(values))]
    return Result(size, average(estimated.mean if estimated else None, values[places]), passing, shares)


def _cells(estimate: Estimate | None) -> list[Cell]:
    return [round(each, 4) for each in (estimate.value, estimate.low, estimate.high)] if estimate else [None] * 3
