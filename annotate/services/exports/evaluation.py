"""The evaluation sample: the audit, or until there is one, the holdout."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from annotate.arrays import Floats
from annotate.domain import Case, Entry, Project, Scale, plain, resolution
from annotate.engine.acceptance.figures import MAX_GROUPS, MIN_FOR_VERDICT, Sample
from annotate.errors import AnnotateError
from annotate.files import Sheet
from annotate.files.writing import csv_bytes
from annotate.services.reads import Ledger, Measure, Scorebook, measures
from annotate.services.reads.subgroups import heading_of
from annotate.store import Database, Store, essays

COLUMN_SAMPLE = 500


@dataclass(frozen=True)
class Evaluation:
    """`groups` has each essay's value in the columns that the lead chose."""

    book: Scorebook
    is_audit: bool
    cases: list[Case]
    entries: list[Entry]
    groups: dict[str, list[str]]

    @classmethod
    def load(cls, db: Database, ledger: Ledger, group_columns: Sequence[str] = ()) -> "Evaluation":
        is_audit = bool(ledger.audited) and (
            ledger.is_audit_read or len(ledger.audited) >= min(MIN_FOR_VERDICT, len(ledger.measured))
        )
        cases = ledger.audited if is_audit else ledger.measured
        entries = essays.by_id(db, [case.first.essay_id for case in cases])
        book = Scorebook.load(db, ledger, entries)
        if book.version is None:
            raise AnnotateError("There is nothing to evaluate until a model has scored every essay.")
        if not cases:
            if ledger.is_all_read:
                raise AnnotateError(
                    "People scored every essay, and none at random, so there is no machine to report on. "
                    "The export has the scores."
                )
            raise AnnotateError(
                "There is nothing to evaluate: score the holdout, or freeze the model and draw an audit."
            )
        others = essays.other_columns_of(db, [entry.id for entry in entries])
        names = [_known(name, others) for name in group_columns]
        return cls(book, is_audit, cases, entries, {name: [row.get(name, "") for row in others] for name in names})

    @property
    def project(self) -> Project:
        return self.book.ledger.project

    @cached_property
    def by_machine(self) -> np.ndarray:
        """A score that the machine has delivered counts, whatever flag came later."""
        return np.array([self.book.machine_points(entry) is not None for entry in self.entries])

    def predicted(self, field: str) -> Floats:
        return np.array(
            [[getattr(each, field) or 0 for each in self.book.predictions[c.first.rank]] for c in self.cases]
        )

    def sample(self, measure: Measure) -> Sample:
        """A single read is put on the reported scale, as if both reads had agreed."""
        rubric, rule = self.project.reported, self.project.policy.resolution
        scored = [[read.points for read in case.independent if not read.code] for case in self.cases]
        reads = np.full((len(scored), max(map(len, scored))), np.nan)
        for row, own in zip(reads, scored, strict=True):
            row[: len(own)] = measure.values(rubric, [[resolution.resolve(rule, [p]) for p in each] for each in own])
        human = measure.values(rubric, [case.by_rule.points for case in self.cases])
        points = self.predicted("unseen_point").tolist()
        if self.is_audit:
            points = [self.book.machine_points(entry) or own for entry, own in zip(self.entries, points, strict=True)]
        machine = measure.values(rubric, points)
        estimates = measure.unrounded(rubric, self.predicted("unseen_raw"))
        return Sample(human, machine, machine, reads, None if measure.trait is None else 1.0, estimates)


def group_columns(store: Store, project: Project) -> list[str]:
    """The input's columns that have few enough values to be groups."""
    with store.reading() as db:
        some = essays.ids_by_rank(db, project.id, range(COLUMN_SAMPLE))
        rows = essays.other_columns_of(db, some)
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if 1 < len({row.get(name) for row in rows}) <= min(MAX_GROUPS, len(rows) / 2)]


def _known(name: str, rows: Sequence[dict[str, str]]) -> str:
    heading = heading_of(name, list(dict.fromkeys(heading for row in rows for heading in row)))
    if len({row.get(heading) for row in rows}) > MAX_GROUPS:
        raise AnnotateError(f"The column {heading!r} has more than {MAX_GROUPS} groups.")
    return heading


def for_rsmeval(store: Store, items: Sequence[Project], groups: Sequence[str] = ()) -> bytes:
    """A zip with a table and a configuration for each trait of each item."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as files:
        for number, item in enumerate(items, 1):
            with store.reading() as db:
                evaluation = Evaluation.load(db, Ledger.load(db, item), groups)
            _write(files, evaluation, f"item_{number}_" if len(items) > 1 else "")
    return buffer.getvalue()


def _write(files: zipfile.ZipFile, evaluation: Evaluation, prefix: str) -> None:
    for place, trait in enumerate(evaluation.project.reported.traits):
        stem = f"{prefix}trait_{place + 1}"
        sheet, config = _files(evaluation, Measure(trait.name, place), trait.scale, stem)
        files.writestr(zipfile.ZipInfo(f"{stem}.csv"), csv_bytes(sheet))
        files.writestr(zipfile.ZipInfo(f"{stem}.json"), json.dumps(config, indent=2))
        # The report's reference. RSMTool's own is the first read.
        resolved = config | {"human_score_column": "resolved", "second_human_score_column": None}
        if evaluation.project.policy.reads_twice:
            files.writestr(zipfile.ZipInfo(f"{stem}_resolved.json"), json.dumps(resolved, indent=2))
        unrounded = resolved | {"system_score_column": "unrounded"}
        files.writestr(zipfile.ZipInfo(f"{stem}_unrounded.json"), json.dumps(unrounded, indent=2))


def _files(found: Evaluation, measure: Measure, scale: Scale, stem: str) -> tuple[Sheet, dict[str, Any]]:
    """Labels that are not numbers count from 1."""
    sample, numbers = found.sample(measure), np.array(scale.numbers or range(1, len(scale) + 1), float)
    points = {f"sc{place}": own for place, own in enumerate(sample.reads.T, 1)}
    points |= {"resolved": sample.human, "system": sample.machine}
    groups = {f"group_{plain(name)}": [each or "(empty)" for each in own] for name, own in found.groups.items()}
    columns: dict[str, Sequence[Any]] = {"spkitemid": [entry.name for entry in found.entries]}
    for name, own in points.items():
        columns[name] = [None if np.isnan(each) else each for each in measures.as_numbers(own, numbers).tolist()]
    columns |= {"held": (~found.by_machine).astype(int).tolist(), **groups}
    columns["unrounded"] = measures.as_numbers(sample.unrounded, numbers).tolist()
    config = {
        "experiment_id": stem,
        "description": measure.name,
        "predictions_file": f"{stem}.csv",
        "system_score_column": "system",
        "second_human_score_column": "sc2" if "sc2" in columns else None,
        "trim_min": numbers[0],
        "trim_max": numbers[-1],
        "exclude_zero_scores": False,
        "flag_column": {"held": [0]},
        "subgroups": list(groups),
    }
    return Sheet(list(columns), zip(*columns.values(), strict=True)), config
