"""Essays whose scores are already known, for the simulator."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files.columns import Columns
from annotate.files.essays import is_blank, stream_essays
from annotate.files.scores import parse_point
from annotate.files.table import Table
from annotate.rubric import MAX_POINTS, Scale, meaning, spelled


@dataclass(frozen=True)
class Dataset:
    """`dropped` counts rows that had no essay or no score. `digest` stands for texts, points and scale together."""

    name: str
    texts: Sequence[str]
    points: Sequence[int]
    scale: Scale
    dropped: int
    digest: str

    @classmethod
    def of(cls, name: str, texts: Sequence[str], points: Sequence[int], scale: Scale, dropped: int = 0) -> "Dataset":
        content = repr((list(texts), list(map(int, points)), len(scale)))
        return cls(name, texts, points, scale, dropped, hashlib.sha256(content.encode()).hexdigest())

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
    table: Table, text: int, score: int, scale: Scale | None = None, split_by: int | None = None
) -> list[Dataset]:
    """One dataset, or one for each value of the column `split_by`."""
    if text == score or split_by in (text, score):
        raise table.source.error("the essay, the score and the dataset must be different columns")
    groups: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for number, essay in stream_essays(table, Columns(None, text)):
        name = Path(table.source.name).stem if split_by is None else essay.other.get(table.columns[split_by], "")
        where = f"{table.source.name}, row {number}"
        groups[name.strip()].append((where, essay.text, essay.other.get(table.columns[score], "")))
    if not groups:
        raise table.source.error("there are no essays")
    return [dataset(name, rows, scale) for name, rows in groups.items()]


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
            raise AnnotateError(f"{where}: the score {score[:40]!r} is not a number, so name the scale (--scale).")
        seen.add(value)
    if len(seen) < 2:
        raise AnnotateError(f"{name}: a simulation needs essays with at least two different scores.")
    low = min(seen)
    step = Decimal(math.gcd(10**6, *(int((value - low) * 10**6) for value in seen))) / 10**6
    steps = int((max(seen) - low) / step)
    if steps >= MAX_POINTS:
        raise AnnotateError(f"{name}: scores from {low} to {max(seen)} in steps of {step} are too fine for a scale.")
    return Scale.of(spelled(low + step * index) for index in range(steps + 1))
