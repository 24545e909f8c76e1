"""How the students did, overall and by group: the mean, the pass share and the distribution, each with its margin."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from unicodedata import normalize

import numpy as np

from annotate.arrays import Floats
from annotate.errors import AnnotateError
from annotate.files.scores import parse_point
from annotate.files.writing import Cell, Sheet
from annotate.metrics.intervals import Estimate
from annotate.planning.evidence import Evidence, Trait
from annotate.planning.results import Result, Results
from annotate.project.reads import evidence, measures
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Measure
from annotate.project.reads.scorebook import Scorebook
from annotate.rubric import Rubric, meaning, plain
from annotate.store import essays, versions
from annotate.store.database import Database

ALL, EMPTY = "all", "(empty)"
MAX_GROUPS = 500
COLUMNS = ("group", "students", "mean", "mean_low", "mean_high", "pass_share", "pass_low", "pass_high")
METHOD = (
    "These are estimates of what reading every essay would give, with 95% margins. They correct the machine by its "
    "errors on the random reads, so they differ from a count of the exported scores."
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


@dataclass(frozen=True)
class _Scale:
    """A trait's, or the totals that occur. Labels that are not numbers are worth 1, 2, 3 and so on."""

    rubric: Rubric
    measure: Measure
    values: Floats
    labels: Sequence[str]

    def places(self, scores: Sequence[Sequence[int]]) -> np.ndarray:
        found = self.measure.values(self.rubric, scores)
        return found.astype(int) if self.is_in_points else np.searchsorted(self.values, found)

    @property
    def is_in_points(self) -> bool:
        return self.measure.trait is not None or self.rubric.total == "lowest"

    @property
    def lowest_total(self) -> float:
        return float(self.measure.values(self.rubric, [[0] * len(self.rubric.traits)])[0])

    def mark(self, pass_mark: str | None) -> float | None:
        if pass_mark is None:
            return None
        scale, number = self.rubric.traits[self.measure.trait or 0].scale, meaning(pass_mark)
        if self.is_in_points and scale.numbers is None:
            return float(self.values[parse_point(pass_mark, scale, "The pass mark") or 0])
        if not isinstance(number, Decimal):
            raise AnnotateError("The pass mark must be a number: the lowest score that passes.")
        if self.is_in_points and not self.values[0] <= number <= self.values[-1]:
            raise AnnotateError(f"The pass mark {pass_mark} is outside the scale {scale}.")
        if not self.is_in_points and not self.lowest_total <= number <= self.values[-1]:
            raise AnnotateError(
                f"The pass mark {pass_mark} is outside the totals, {self.lowest_total:g} to {self.values[-1]:g}."
            )
        return float(number)


def summary(
    db: Database, ledger: Ledger, pass_mark: str | None = None, group: str | None = None, trait: str | None = None
) -> Summary:
    known = evidence.load(db, ledger, versions.delivered(db, ledger.project.id), as_settled=True)
    given = _given_outside_reads(db, ledger)
    scale, known = _one_scale(ledger, known, _measure(ledger, trait), [points for points in given.values() if points])
    results, mark = Results(known, scale.values.tolist()), scale.mark(pass_mark)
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


def _given_outside_reads(db: Database, ledger: Ledger) -> dict[int, tuple[int, ...]]:
    """By essay, the scores that the estimate cannot know of: regrades, and those of essays that nobody can read."""
    unreadable = (ledger.closed - ledger.begun - ledger.skipped) | ledger.erased | ledger.settled.keys()
    entries = sorted({*essays.by_id(db, list(ledger.rulings)), *essays.with_ranks(db, ledger.project.id, unreadable)})
    book = Scorebook.load(db, ledger, entries)
    return {entry.id: book.score(entry).points for entry in entries}


def _measure(ledger: Ledger, name: str | None) -> Measure:
    every = measures.of(ledger.project)
    if name is None and (len(every) == 1 or every[-1].trait is None):
        return every[-1]
    for measure in every:
        if name and plain(measure.name) == plain(name):
            return measure
    raise AnnotateError(f"Choose with --trait from {', '.join(measure.name for measure in every)}.")


def _one_scale(
    ledger: Ledger, known: Evidence, measure: Measure, others: Sequence[Sequence[int]]
) -> tuple[_Scale, Evidence]:
    """The evidence with one trait, which for a total has a point for each total that occurs."""
    rubric = ledger.project.reported
    own = rubric.traits[measure.trait or 0].scale
    scale = _Scale(rubric, measure, np.array(own.numbers or range(1, len(own) + 1), float), own.labels)
    if measure.trait is not None:
        return scale, replace(known, traits=[known.traits[measure.trait]])
    raw, machine, human = (
        np.column_stack([getattr(t, side) for t in known.traits]) for side in ("raw", "machine", "human")
    )
    kinds, kind_of = np.unique(np.vstack([machine, human]), axis=0, return_inverse=True)
    expected = measure.unrounded(rubric, raw)
    if not scale.is_in_points:
        totals = np.unique(
            measure.values(rubric, [*kinds.tolist(), *others, [len(t.scale) - 1 for t in rubric.traits]])
        )
        scale = _Scale(rubric, measure, totals, [f"{total:g}" for total in totals])
        expected = np.interp(expected, totals, np.arange(len(totals)))
    by_machine, by_people = scale.places(kinds.tolist())[kind_of].reshape(2, -1)
    return scale, replace(known, traits=[Trait(len(scale.values), expected, by_machine, by_people)])


def _groups(db: Database, ledger: Ledger, ids: np.ndarray, column: str | None) -> list[tuple[str, np.ndarray]]:
    """Names that differ only in case or spacing are one group."""
    if column is None:
        return []
    headings = essays.other_headings(db, ledger.project.id)
    same = [column] if column in headings else [each for each in headings if plain(each) == plain(column)]
    if not same:
        raise AnnotateError(
            f"The essays have no column {column!r}; they have {', '.join(map(repr, headings)) or 'none'}."
        )
    members: dict[str, list[int]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for value, essay_ids in essays.by_value(db, ledger.project.id, same[0]).items():
        name = " ".join(normalize("NFC", value).split()) or EMPTY
        name = f"{name} (group)" if name == ALL else name
        members[spellings.setdefault(name.casefold(), name)] += essay_ids
    if len(members) > MAX_GROUPS:
        raise AnnotateError(f"The column {same[0]!r} has more than {MAX_GROUPS} groups.")
    return [(name, np.isin(ids, members[name])) for name in sorted(members)]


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
