"""Simulations from the browser. They are jobs in a lane of their own, so they never hold up a round."""

import io
import json
import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import joblib
import pandas as pd

from annotate.domain import Scale
from annotate.engine.models.base import Model
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.corpora import Dataset
from annotate.parallel import Progress, Workers
from annotate.services import lanes
from annotate.services.training import saved_model
from annotate.simulation import comparison, whole_plan
from annotate.simulation.comparison import Plan
from annotate.simulation.whole_plan import Rehearsals
from annotate.store import Store, connection, jobs, simulations
from annotate.store.jobs import Job
from annotate.store.simulations import Simulation

DOWNLOADS = {"report.html": "Report", "trials.csv": "Trials (CSV)", "curves-1.png": "Chart (PNG)"}
PLAN_DOWNLOADS = {"report.html": "Report", "runs.csv": "Runs (CSV)", "rounds.csv": "Rounds (CSV)"}


def earlier_model(file: Source) -> tuple[Model, int]:
    """A saved model to try as a signal, and the size of its scale."""
    earlier = saved_model.choose(saved_model.read(file), None, file.name)
    if len(earlier.models) > 1:
        raise AnnotateError("A simulation has one score for each essay, and that model scores several traits.")
    return earlier.models[0], len(earlier.reported.traits[0].scale)


def start(store: Store, dataset: Dataset, asked: Plan | Rehearsals) -> int:
    asked.check([dataset])
    settings: dict[str, object] = {"plan" if isinstance(asked, Plan) else "rehearsals": asdict(asked)}
    essays = [dataset.name, dataset.texts, dataset.points, dataset.scale.labels, dataset.dropped]
    request = json.dumps(
        settings | {"essays": essays, "numbers": {name: own.tolist() for name, own in dataset.numbers.items()}}
    )
    with store.writing() as db:
        for each in simulations.newest_first(db)[:1]:
            if simulations.request(db, each.id) == request:  # A double click.
                return each.id
        simulation_id = simulations.add(db, dataset.name, request)
        lanes.request(db, simulation_id, lanes.SIMULATE)
    return simulation_id


def run(store: Store, simulation_id: int, progress: Progress) -> None:
    with store.reading() as db:
        stored = simulations.request(db, simulation_id)
    if stored is None:
        return
    request = json.loads(stored)
    name, texts, points, labels, dropped = request["essays"]
    dataset = Dataset.of(name, texts, points, Scale(tuple(labels)), dropped).with_columns(request.get("numbers", {}))

    def step(share: float) -> None:
        with store.reading() as db:
            if not simulations.exists(db, simulation_id):
                raise lanes.Cancelled
        progress(share)

    leave_one_core, folder = Workers(max(joblib.cpu_count() - 1, 1)), _cache(store, simulation_id)
    files: dict[str, bytes] = {}
    try:
        with suppress(lanes.Cancelled):
            if "rehearsals" in request:
                asked = Rehearsals(**request["rehearsals"])
                files = whole_plan.simulate([dataset], asked, folder, leave_one_core, step).files()
            else:
                files = comparison.simulate([dataset], Plan(**request["plan"]), folder, leave_one_core, step).files()
    except Exception as error:
        if not connection.behind(error, store.folder):  # Else the job is tried again, so it still needs its essays.
            _finish(store, simulation_id, {})
        raise
    _finish(store, simulation_id, files)


def _finish(store: Store, simulation_id: int, files: dict[str, bytes]) -> None:
    with store.writing() as db:
        if simulations.exists(db, simulation_id):
            simulations.finish(db, simulation_id, files)
    shutil.rmtree(_cache(store, simulation_id), ignore_errors=True)


def listing(store: Store) -> list[tuple[Simulation, Job]]:
    with store.reading() as db:
        every = simulations.newest_first(db)
        return [(each, job) for each in every if (job := jobs.latest(db, each.id, lanes.SIMULATE))]


def is_of_whole_plan(store: Store, simulation_id: int) -> bool:
    """For a simulation that has ended."""
    with store.reading() as db:
        return simulations.file(db, simulation_id, "runs.csv") is not None


def table(store: Store, simulation_id: int, name: str) -> pd.DataFrame:
    with store.reading() as db:
        content = simulations.file(db, simulation_id, f"{name}.csv")
    if content is None:
        raise AnnotateError("That simulation no longer exists.")
    return pd.read_csv(io.BytesIO(content), converters={"dataset": str})


def delete(store: Store, simulation_id: int) -> None:
    """A simulation that is running stops at its next step."""
    with store.writing() as db:
        simulations.delete(db, simulation_id)
        jobs.forget(db, simulation_id, lanes.SIMULATE)
    shutil.rmtree(_cache(store, simulation_id), ignore_errors=True)


def _cache(store: Store, simulation_id: int) -> Path:
    return store.cache / "simulations" / str(simulation_id)
