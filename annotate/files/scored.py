"""Essays whose scores are already known, for the simulator."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain.rubric import MAX_POINTS, Rubric, Scale, Trait, meaning, spelled
from annotate.errors import AnnotateError, option
from annotate.files.columns import Columns
from annotate.files.essays import Essay, is_blank, stream_essays
from annotate.files.numbers import read_column
from annotate.files.scores import parse_point
from annotate.files.table import Table


@dataclass(frozen=True)
class Dataset:
    """`dropped` counts rows that had no essay or no score. `digest` stands for all that a result rests on.

    `numbers` has any outside signals by their columns, and `students` any ids that tie the items of a test together.
    """

    name: str
    texts: Sequence[str]
    points: Sequence[int]
    scale: Scale
    dropped: int
    digest: str
    numbers: Mapping[str, Floats] = field(default_factory=dict)
    students: Sequence[str] = ()

    @classmethod
    def of(cls, name: str, texts: Sequence[str], points: Sequence[int], scale: Scale, dropped: int = 0) -> "Dataset":
        content = repr((list(texts), list(map(int, points)), len(scale)))
        return cls(name, texts, points, scale, dropped, hashlib.sha256(content.encode()).hexdigest())

    def with_columns(self, numbers: Mapping[str, Sequence[float]], students: Sequence[str] = ()) -> "Dataset":
        if not (numbers or students):
            return self
        digest = hashlib.sha256(repr((self.digest, dict(numbers), list(students))).encode()).hexdigest()
        return replace(
            self,
            digest=digest,
            numbers={name: np.array(own, float) for name, own in numbers.items()},
            students=students,
        )

    def numbers_of(self, rows: Ints) -> dict[str, Floats]:
        return {name: own[rows] for name, own in self.numbers.items()}

    def __str__(self) -> str:
        seen, copies = sorted(set(self.points)), len(self.texts) - len(set(self.texts))
        notes = [f"{self.name}: {len(self.texts):,} essays on the scale {self.scale}."]
        if self.dropped:
            notes.append(f"Rows left out for lack of an essay or a score: {self.dropped:,}.")
        if copies:
            notes.append(f"Repeats of an earlier text, which count once: {copies:,}.")
        if len(self.scale) > 10 and len(seen) < len(self.scale) / 3:
            notes.append(f"Warning: only {len(seen)} of these scores occur. Is one a code for a missing score?")
        return " ".join(notes)


def read_datasets(
    table: Table,
    text: int,
    score: int,
    scale: Scale | None = None,
    split_by: int | None = None,
    signals: Sequence[int] = (),
    student: int | None = None,
) -> list[Dataset]:
    """One dataset, or one for each value of the column `split_by`."""
    if text == score or split_by in (text, score):
        raise table.source.error("the essay, the score and the dataset must be different columns")
    if {text, score} & {*signals, student}:
        raise table.source.error(
            "a signal, or the students' ids, cannot be the column of the essays or of their scores"
        )
    groups: dict[str, list[tuple[str, Essay]]] = defaultdict(list)

    def cell(essay: Essay, at: int) -> str:
        return essay.other.get(table.columns[at], "").strip()

    for number, essay in stream_essays(table, Columns(None, text)):
        name = Path(table.source.name).stem.strip() if split_by is None else cell(essay, split_by)
        groups[name].append((f"{table.source.name}, row {number}", essay))
    if not groups:
        raise table.source.error("there are no essays")
    datasets = []
    for name, rows in groups.items():
        scored = dataset(name, [(where, essay.text, cell(essay, score)) for where, essay in rows], scale)
        kept = [essay for _, essay in rows if cell(essay, score) and not is_blank(essay.text)]
        rubric = Rubric((Trait(scored.scale),))
        columns = [read_column(table.columns[at], [cell(essay, at) for essay in kept], rubric) for at in signals]
        students = [] if student is None else [cell(essay, student) for essay in kept]
        datasets.append(scored.with_columns({column.name: column.values.tolist() for column in columns}, students))
    return datasets


def dataset(name: str, rows: Sequence[tuple[str, str, str]], scale: Scale | None) -> Dataset:
    """Each row is its place in the file, the essay and the score."""
    kept = [(where, text, score) for where, text, score in rows if score.strip() and not is_blank(text)]
    scale = scale or _infer_scale(name, ((where, score) for where, _, score in kept))
    points = [parse_point(score, scale, where) or 0 for where, _, score in kept]
    return Dataset.of(name, [text for _, text, _ in kept], points, scale, len(rows) - len(kept))


def _infer_scale(name: str, scores: Iterable[tuple[str, str]]) -> Scale:
    """From the lowest score to the highest, in the largest even steps that reach them all, and at most 1."""
    seen = set()
    for where, score in scores:
        if not isinstance(value := meaning(score), Decimal):
            cause = f"the score {score[:40]!r} is not a number, so name the scale ({option('scale')})"
            raise AnnotateError(f"{where}: {cause}.", "scale")
        seen.add(value)
    if len(seen) < 2:
        raise AnnotateError(f"{name}: a simulation needs essays with at least two different scores.")
    low = min(seen)
    step = Decimal(math.gcd(10**6, *(int((value - low) * 10**6) for value in seen))) / 10**6
    steps = int((max(seen) - low) / step)
    if steps >= MAX_POINTS:
        raise AnnotateError(f"{name}: scores from {low} to {max(seen)} in steps of {step} are too fine for a scale.")
    return Scale.of(spelled(low + step * index) for index in range(steps + 1))
