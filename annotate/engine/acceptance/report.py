"""The acceptance report: one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

import jinja2
import numpy as np

from annotate import __version__
from annotate.arrays import Floats, Ints
from annotate.engine.acceptance import figures, tables
from annotate.engine.acceptance.figures import Figure, Sample
from annotate.engine.metrics import confusion, qwk_interval

MAX_MATRIX_POINTS = 25
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("annotate.engine.acceptance"), autoescape=True)


@dataclass(frozen=True)
class Section:
    """The field's usual figures, of one trait or of the total, which has no `labels`. They decide nothing.

    `by_machine` marks the essays that it would score. A test's total `is_of_students`, and has no `length_only`.
    """

    name: str
    labels: Sequence[str]
    sample: Sample
    by_machine: np.ndarray
    length_only: Floats | None
    groups: Mapping[str, Sequence[str]]
    is_of_students: bool = False

    @cached_property
    def scored(self) -> Sample:
        return self.sample[self.by_machine]

    @cached_property
    def main(self) -> list[Figure]:
        """Without those that cannot be estimated."""
        scored, whole = self.scored, self.sample
        found = [replace(each, least=-inf, most=inf) for each in figures.overall(scored)]
        if self.length_only is not None:
            baseline = qwk_interval(scored.human, self.length_only[self.by_machine])
            found.append(Figure("length", "QWK from length alone", baseline, len(scored)))
        if len(whole) > len(scored):
            with_flagged = whole.trusted(qwk_interval(whole.human, whole.machine))
            found.append(Figure("with_flagged", "QWK, flagged essays included", with_flagged, len(whole)))
        return [each for each in found if each.estimate]

    @cached_property
    def subgroups(self) -> dict[str, list[Figure]]:
        rows = np.flatnonzero(self.by_machine).tolist()
        found = {name: figures.by_group(self.scored, [own[at] for at in rows]) for name, own in self.groups.items()}
        return {
            name: [replace(each, least=-inf, most=inf) for each in own if each.estimate] for name, own in found.items()
        }

    @property
    def matrix(self) -> tuple[list[str], Ints] | None:
        """The labels that occur, and the counts."""
        if not self.labels:
            return None
        counts = confusion(self.scored.human.astype(int), self.scored.machine.astype(int), len(self.labels))
        used = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1) + (len(self.labels) <= 7))
        return ([self.labels[point] for point in used.tolist()], counts[np.ix_(used, used)]) if len(used) else None


@dataclass(frozen=True)
class Verdict:
    """By the project's own goal, as Progress gives it. A criterion has a name, a figure and what is asked of it."""

    sentence: str
    criteria: Sequence[tuple[str, str, str]] = ()


@dataclass(frozen=True)
class Report:
    """`provisional` says why, if it is. `flags` has a name, a meaning, and counts in the project and the sample.

    `students` says how many would get another score. `by_group` has tables of the delivered scores, by title.
    """

    project: str
    provisional: str | None
    sections: Sequence[Section]
    facts: Mapping[str, str]
    flags: Sequence[tuple[str, str, int, int]]
    sampling: Sequence[str]
    verdict: Verdict
    students: str = ""
    by_group: Mapping[str, Sequence[Figure]] = field(default_factory=dict)

    @property
    def uneven(self) -> list[str]:
        """A sentence for each difference by group whose interval excludes 0, however small the group."""
        said = [
            f"For {each.name} ({title}), the delivered scores are {_side(each)} than people would give: "
            f"{each.estimate.text(each.form)} points."
            for title, own in self.by_group.items()
            for each in own
            if each.estimate and _side(each)
        ]
        named = {each.name for own in self.by_group.values() for each in own if _side(each)}
        return said + [
            f"For {each.name} ({column}), the sample's scores are {_side(each)} than people's, under “{section.name}”: "
            f"{each.estimate.text(each.form)} standard deviations."
            for section in self.sections
            for column, own in section.subgroups.items()
            for each in own
            if each.estimate and _side(each) and each.name not in named
        ]

    @property
    def conclusion(self) -> str:
        return " ".join([self.verdict.sentence, *self.uneven])

    def html(self) -> bytes:
        template = _TEMPLATES.get_template("report.html")
        return template.render(
            report=self, release=__version__, readable=tables.readable, small=MAX_MATRIX_POINTS
        ).encode()


def _side(figure: Figure) -> str:
    """Empty where its interval holds 0."""
    estimate = figure.estimate
    return "" if estimate is None else "higher" * (estimate.low > 1e-9) + "lower" * (estimate.high < -1e-9)
