"""The evaluation sample, as RSMTool's `rsmeval` reads it."""

import io
import json
import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np

from annotate.files.writing import Sheet, csv_bytes
from annotate.project.outputs.evaluation import Evaluation
from annotate.project.reads import measures
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Measure
from annotate.rubric import Scale, plain
from annotate.store.database import Store
from annotate.store.projects import Project


def archive(store: Store, items: Sequence[Project], groups: Sequence[str] = ()) -> bytes:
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
