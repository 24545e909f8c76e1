"""The acceptance report: one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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
    """Of one trait, or of the total, which has no `labels`. `by_machine` marks the essays that it would score.

    A test's total `is_of_students`, and has no `length_only`. The conclusion has a sentence for each `subject`.
    Where the project has a verdict of its own, a section is only `for_comparison`, and judges nothing but its groups.
    The sample was drawn from a `population` of so many.
    """

    name: str
    labels: Sequence[str]
    sample: Sample
    by_machine: np.ndarray
    length_only: Floats | None
    groups: Mapping[str, Sequence[str]]
    subject: str = "The machine's scores"
    is_of_students: bool = False
    goal: float | None = None
    for_comparison: bool = False
    population: float = inf

    @cached_property
    def scored(self) -> Sample:
        return self.sample[self.by_machine]

    @cached_property
    def main(self) -> list[Figure]:
        if self.goal:
            found = self.scored.trusted(qwk_interval(self.scored.human, self.scored.machine))
            against_goal = Figure(
                "goal", "QWK against the test's goal", found, len(self.scored), self.goal, available=self.population
            )
            return [against_goal, *self._overall(self.scored)]
        if self.length_only is None:
            return self._overall(self.scored)
        baseline = qwk_interval(self.scored.human, self.length_only[self.by_machine])
        return [*self._overall(self.scored), Figure("length", "QWK from length alone", baseline, len(self.scored))]

    @cached_property
    def with_flagged(self) -> list[Figure]:
        return self._overall(self.sample)

    def _overall(self, sample: Sample) -> list[Figure]:
        found = [replace(each, available=self.population) for each in figures.overall(sample)]
        return [replace(each, least=-inf, most=inf) for each in found] if self.for_comparison else found

    def subgroups(self, with_flagged: bool = False) -> dict[str, list[Figure]]:
        rows = np.flatnonzero(self.by_machine | with_flagged)
        found = {}
        for name, own in self.groups.items():
            groups = figures.by_group(self.sample[rows], [own[at] for at in rows.tolist()])
            found[name] = [replace(each, available=self.population * each.essays / len(self.sample)) for each in groups]
        return found

    @property
    def matrix(self) -> tuple[list[str], Ints] | None:
        """The labels that occur, and the counts."""
        if not self.labels:
            return None
        counts = confusion(self.scored.human.astype(int), self.scored.machine.astype(int), len(self.labels))
        used = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1) + (len(self.labels) <= 7))
        return ([self.labels[point] for point in used.tolist()], counts[np.ix_(used, used)]) if len(used) else None

    @cached_property
    def verdicts(self) -> Counter[str]:
        judged = [*self.main, *(figure for own in self.subgroups().values() for figure in own)]
        return Counter(figure.verdict for figure in judged if figure.verdict)


@dataclass(frozen=True)
class Verdict:
    """By the project's own goal, as Progress gives it. A criterion has a name, a figure and what is asked of it."""

    sentence: str
    criteria: Sequence[tuple[str, str, str]] = ()


@dataclass(frozen=True)
class Report:
    """`provisional` says why, if it is. `flags` has a name, a meaning, and counts in the project and the sample.

    `students` says how many would get another score.
    """

    project: str
    provisional: str | None
    sections: Sequence[Section]
    facts: Mapping[str, str]
    flags: Sequence[tuple[str, str, int, int]]
    sampling: Sequence[str]
    students: str = ""
    verdict: Verdict | None = None

    @property
    def conclusion(self) -> str:
        by_subject: dict[str, Counter[str]] = {}
        for section in (each for each in self.sections if not each.for_comparison):
            by_subject.setdefault(section.subject, Counter()).update(section.verdicts)
        said = [self.verdict.sentence] if self.verdict else []
        said += [_conclusion(subject, verdicts) for subject, verdicts in by_subject.items()]
        if uneven := sum(each.verdicts["fails"] for each in self.sections if each.for_comparison):
            said.append(f"In {uneven} of the comparisons by group, the machine alone is too harsh or too kind.")
        return " ".join(said)

    def html(self) -> bytes:
        template = _TEMPLATES.get_template("report.html")
        return template.render(
            report=self, release=__version__, readable=tables.readable, small=MAX_MATRIX_POINTS
        ).encode()


def _conclusion(subject: str, verdicts: Counter[str]) -> str:
    total = verdicts.total()
    if verdicts["fails"]:
        return f"{subject} fail {verdicts['fails']} of {total} criteria."
    if verdicts["meets"] == total:
        return f"{subject} meet all {total} criteria."
    return f"{subject} meet {verdicts['meets']} of {total} criteria, and fail none. This sample cannot decide the rest."
