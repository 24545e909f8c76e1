"""A test's students and items in one state of the database, and as the arrays that the plan works on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Item, Project, meaning, plain
from annotate.domain.rubric import MAX_WEIGHT
from annotate.engine import sampling
from annotate.engine.planning import sitting
from annotate.engine.planning.evidence import Evidence, State
from annotate.engine.planning.sitting import NO_TEXT, Sitting
from annotate.errors import AnnotateError
from annotate.files.answers import find_item, listing
from annotate.services.reads import Ledger, evidence, measures
from annotate.store import Database, essays, exams, projects, versions
from annotate.store.exams import Exam, Student

Given = Sequence[str] | Mapping[str, str]
# By name, what each item was called in its own file. A long question is cut short in its name.
Headings = Mapping[str, Sequence[str | None]]


def item_of(project: Project) -> Item:
    assert project.item
    return project.item


def is_unscorable(db: Database, item: Project) -> bool:
    """Every answer to it is blank or got a condition code. So it has no model, and needs none."""
    if versions.latest(db, item.id):
        return False
    ledger = Ledger.load(db, item)
    return not ledger.training and ledger.is_all_read


def scorable(db: Database, exam_id: int) -> list[Project]:
    items = projects.of_exam(db, exam_id)
    return [item for item in items if not is_unscorable(db, item)] or items


def students(db: Database, exam: Exam, items: Sequence[Project]) -> list[Student]:
    """In input order. An essay that was added to one item alone brings a student too."""
    known = exams.students(db, exam.id)
    names = {student.name for student in known}
    late = dict.fromkeys(name for item in items for name in essays.late_names(db, item.id) if name not in names)
    return [*known, *(Student(name, sampling.late_place(name, exam.seed), {}) for name in late)]


def in_random_order(db: Database, exam: Exam, items: Sequence[Project]) -> list[Student]:
    """Once learning has stopped, no random read reaches late students, so they come last and break no sample."""
    has_stopped = not any(item.is_learning and versions.latest(db, item.id) for item in items)
    late = {name for item in items for name in essays.late_names(db, item.id)} if has_stopped else set()
    return sorted(students(db, exam, items), key=lambda student: (student.name in late, student.place))


def columns_of(db: Database, exam: Exam, items: Sequence[Project], names: Collection[str]) -> dict[str, dict[str, str]]:
    """By student, the file's other columns. Every item has them, unless that answer was erased."""
    found: dict[str, dict[str, str]] = {}
    for item in items if exam.layout.about_students else ():
        entries = [each for each in essays.entries(db, item.id) if each.name not in found and not each.erased]
        rows = essays.other_columns_of(db, [each.id for each in entries])
        found.update(zip((each.name for each in entries), rows, strict=True))
        if found.keys() >= set(names):
            break
    return found


class Part(NamedTuple):
    """Of one item, by student. `given` is NaN where the answer `is_missing`, or has a text and so a rank.

    One that `waits` was handed in, and cannot be read by anyone but the lead.
    """

    ledger: Ledger
    evidence: Evidence
    values: Floats
    ranks: Ints
    given: Floats
    waits: Bools

    @property
    def is_missing(self) -> Bools:
        return (self.ranks == NO_TEXT) & np.isnan(self.given)

    @property
    def has_model(self) -> bool:
        return bool(self.evidence.is_predicted.any())


@dataclass(frozen=True)
class Roll:
    """The students are in their random order."""

    exam: Exam
    students: Sequence[Student]
    parts: Sequence[Part]

    @classmethod
    def load(cls, db: Database, exam_id: int, *, as_settled: bool) -> "Roll":
        """`as_settled` is as for a project's evidence."""
        exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
        ordered = in_random_order(db, exam, items)
        places = {student.name: place for place, student in enumerate(ordered)}
        return cls(exam, ordered, [_part(db, Ledger.load(db, item), places, as_settled) for item in items])

    def for_planning(self) -> Sitting:
        """A missing answer counts as an average one, so that it can neither raise the total's QWK nor lower it."""
        has_text = np.any([part.ranks != NO_TEXT for part in self.parts], axis=0)
        fillers = [float(np.mean(part.values[part.evidence.traits[0].machine])) for part in self.parts]
        elsewhere = self._scored_elsewhere()
        means = np.nansum(elsewhere, axis=0) / np.maximum(np.isfinite(elsewhere).sum(axis=0), 1)
        return self._sitting(has_text, fillers, np.where(np.isnan(elsewhere), means, elsewhere).sum(axis=1))

    @property
    def has_total(self) -> Bools:
        lenient = self.exam.missing_is_lowest
        lacking = [part.waits if lenient else part.is_missing for part in self.parts]
        return np.asarray(~np.any(lacking, axis=0) & (lenient | ~np.isnan(self._scored_elsewhere()).any(axis=1)))

    def with_totals(self) -> tuple[Bools, Sitting]:
        """The students who get a total, and their sitting."""
        inside, elsewhere = self.has_total, np.nansum(self._scored_elsewhere(), axis=1)
        return inside, self._sitting(inside, [part.values[0] for part in self.parts], elsewhere)

    def _scored_elsewhere(self) -> Floats:
        """A row for each student, with the weights applied."""
        weights = self.exam.scored_items
        rows = [[each.scores.get(item, Decimal("NaN")) * weights[item] for item in weights] for each in self.students]
        return np.array(rows, float).reshape(len(rows), len(weights))

    def _sitting(self, inside: Bools, fillers: Sequence[float], elsewhere: Floats) -> Sitting:
        given, items = elsewhere.copy(), []
        for part, filler in zip(self.parts, fillers, strict=True):
            given += np.where(part.is_missing, filler, np.nan_to_num(part.given))
            item = sitting.Item(part.evidence, part.values, part.ranks[inside])
            if part.has_model:
                items.append(item)
            elif part.evidence.is_unread.any():
                name = part.ledger.project.short_name
                raise AnnotateError(f"The item {name!r} has no model yet. Score its first batch.")
            else:
                given[inside] += item.by_student(item.human)
        return Sitting(items, given[inside], self.exam.seed)


def _part(db: Database, ledger: Ledger, places: Mapping[str, int], as_settled: bool) -> Part:
    project, size = ledger.project, len(places)
    known = evidence.load(db, ledger, versions.delivered(db, project.id), as_settled=as_settled)
    outside = measures.given_outside_reads(db, ledger)
    scale, known = measures.on_one_scale(
        ledger, known, measures.of(project)[-1], [each for each in outside.values() if each]
    )
    if project.is_frozen and not as_settled:  # The plan can ask for no read of it.
        known = replace(known, states=np.where(known.can_be_read, State.SKIPPED, known.states))
    values = float(item_of(project).weight) * scale.values
    ranks, given, waits = np.full(size, NO_TEXT), np.full(size, np.nan), np.zeros(size, bool)
    is_dropped = (known.states == State.DROPPED).tolist()
    for entry in essays.entries(db, project.id):
        place = places[entry.name]
        if points := outside.get(entry.id):
            given[place] = values[scale.places([points])[0]]
        elif entry.id in ledger.rulings:
            continue
        elif entry.id in outside or entry.unreadable:
            waits[place] = True
        elif entry.rank is not None and not is_dropped[entry.rank]:
            ranks[place] = entry.rank
    return Part(ledger, known, values, ranks, given, waits)


def for_each_item(what: str, given: Given, items: Sequence[str]) -> dict[str, str]:
    """`ITEM=VALUE` is for that item. One bare value is for all the others, and several are for each item in turn."""
    pairs = list(given.items()) if isinstance(given, Mapping) else [each.rpartition("=")[::2] for each in given]
    bare = [value for name, value in pairs if not name]
    if len(bare) not in (0, 1, len(items)):
        raise AnnotateError(
            f"There are {len(bare)} {what}s for {len(items)} items. Give one for all, or name the item of each, as in "
            f"{items[0]}={bare[0]}."
        )
    found = dict(zip(items, bare * len(items) if len(bare) == 1 else bare, strict=False))
    return found | {item_named(name, items): value.strip() for name, value in pairs if name}


def item_named(wanted: str, items: Sequence[str] | Headings) -> str:
    if (found := by_heading(wanted.strip(), items if isinstance(items, Mapping) else dict.fromkeys(items, ()))) is None:
        raise AnnotateError(f"There is no item {wanted.strip()!r}; the items are {listing(list(items))}.")
    return found


def by_heading(heading: str, items: Headings) -> str | None:
    whole = [name for name, own in items.items() if plain(heading) in map(plain, filter(None, own))]
    return whole[0] if len(whole) == 1 else find_item(list(items), heading)


def in_full(items: Mapping[str, Project]) -> Headings:
    return {name: (item.headings.text if item.headings else None, item.rubric.task) for name, item in items.items()}


def parse_weights(given: Given, items: Sequence[str]) -> dict[str, Decimal]:
    found = {}
    for item, text in for_each_item("weight", given, items).items():
        weight = meaning(text)
        if not isinstance(weight, Decimal) or not 0 <= weight <= MAX_WEIGHT:
            raise AnnotateError(f"The weight of {item!r} must be a number from 0 to {MAX_WEIGHT:,}, and not {text!r}.")
        found[item] = weight
    return found


def check_any_counts(every: Mapping[str, Decimal]) -> None:
    if not any(every.values()):
        raise AnnotateError("A test needs an item with a weight above 0.")
