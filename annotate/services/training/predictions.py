"""Machine scores for the project's essays."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import repeat
from pathlib import Path

import numpy as np

from annotate import parallel
from annotate.arrays import Ints
from annotate.domain import Project
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Numbers, Texts
from annotate.engine.learner import Learner
from annotate.engine.models import storage
from annotate.engine.models.base import Model
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.networks import NetworkScorer
from annotate.engine.models.signals.attached import ErrorRate
from annotate.engine.models.signals.base import Signal
from annotate.parallel import HERE, Progress, Workers
from annotate.services import changes
from annotate.services.reads import Ledger
from annotate.services.review import flagging
from annotate.services.training import found_points
from annotate.services.training.found_points import Heard
from annotate.store import Store, detectors, essays, projects, signals, versions
from annotate.store.versions import Predicted, Version

# The traits' models and their detector, as they are sent to another process.
Stored = tuple[tuple[bytes, ...], bytes | None]


def prepared(store: Store, project: Project) -> tuple[Learner, Texts]:
    """A learner over the pool, and the texts kept from it. A worker keeps their features between rounds."""
    with store.reading() as db:
        basis = essays.erased_count(db, project.id), signals.attached(db, project.id)
    return _prepared(store, project.id, project.barred, project.seed, basis)


def learners(store: Store, project: Project, attached: Sequence[Signal] = ()) -> list[Learner]:
    """One for each trait."""
    pupil = prepared(store, project)[0]
    return [
        pupil.with_scale(len(trait.scale)).with_signals([signal for signal in attached if signal.serves(place)])
        for place, trait in enumerate(project.reported.traits)
    ]


@lru_cache(maxsize=2)
def _prepared(store: Store, project_id: int, barred: int, seed: int, _basis: object) -> tuple[Learner, Texts]:
    def pool(rows: Ints) -> Pool:
        ranks = (rows + barred).tolist()
        return Pool(texts_of(store, project_id, ranks), store.cache, numbers_of(store, project_id, ranks))

    with store.reading() as db:
        students = np.array(essays.students_by_rank(db, project_id, with_late=False)[barred:])
    kept_out = with_numbers(store, project_id, range(barred))
    return Learner(len(students), pool, 2, seed, students), kept_out


def texts_of(store: Store, project_id: int, ranks: Sequence[int]) -> list[str]:
    with store.reading() as db:
        return essays.texts_by_rank(db, project_id, ranks)


def numbers_of(store: Store, project_id: int, ranks: Sequence[int]) -> Numbers:
    with store.reading() as db:
        return signals.by_rank(db, project_id, ranks)


def with_numbers(store: Store, project_id: int, ranks: Sequence[int]) -> Texts:
    return Texts(texts_of(store, project_id, ranks), store.cache, numbers_of(store, project_id, ranks))


def predicted(
    models: Sequence[Model],
    texts: Texts,
    ranks: Sequence[int],
    by_length: Sequence[Model] = (),
    said: Heard | None = None,
) -> list[Sequence[Predicted]]:
    """By essay, and then by trait."""
    by_trait = []
    for trait, model in enumerate(models):
        prediction = model.predict(texts)
        columns = (prediction.raw.tolist(), prediction.points.tolist(), prediction.confidence.tolist())
        lengths = by_length[trait].predict(texts).points.tolist() if by_length else repeat(None)
        inflated = model.is_inflated(texts).tolist() if isinstance(model, SignalProcess) else repeat(False)
        finder = model.finder if isinstance(model, SignalProcess) else None
        points = found_points.columns(finder, texts, ranks, prediction.points, trait, said) if finder else []
        by_trait.append(map(Predicted, ranks, *columns, lengths, repeat(None), repeat(None), inflated, *points))
    return list(zip(*by_trait, strict=True))


def recalled(store: Store, project: Project, version: Version, rows: Ints, pool: Pool) -> list[Model]:
    """Stored networks that look up their predictions for this pool. None if they have not made them all yet."""
    ranks = (rows + project.barred).tolist()
    with store.reading() as db:
        known = versions.predictions(db, version.id, ranks)
    models = load(stored(store, version)) if known.keys() >= set(ranks) else []
    for trait, model in enumerate(models):
        assert isinstance(model, NetworkScorer)
        model.recall(pool, np.array([known[rank][trait].raw for rank in ranks]))
    return models


def score_all(store: Store, project_id: int, progress: Progress = lambda _: None, workers: Workers = HERE) -> None:
    """Give every essay a score from the latest model. Work that was interrupted goes on where it stopped."""
    with store.reading() as db:
        project, version = projects.get(db, project_id), versions.latest(db, project_id)
        if version is None:
            return
        missing = sorted(set(range(essays.rank_count(db, project_id))) - versions.predicted_ranks(db, version.id))
    if version.scored_all and not missing:
        return
    with store.reading() as db:
        ledger = Ledger.load(db, project)
    arrays, said = stored(store, version), found_points.heard(store, ledger)
    batches = parallel.batches_with_texts(missing, partial(texts_of, store, project_id))
    calls = (
        (arrays, texts, ranks, store.cache, numbers_of(store, project_id, ranks), said(ranks))
        for ranks, texts in batches
    )
    done = 0
    for rows in workers.map(_score_ranks, calls):
        with store.writing() as db:
            versions.add_predictions(db, project, version.id, rows)
            if version.scored_all:  # Then it is the one in use.
                flagging.follow_model(db, project_id)
        done += len(rows)
        progress(done / len(missing))
    with store.writing() as db:
        if not any(later.scored_all for later in versions.of_project(db, project_id) if later.id > version.id):
            versions.mark_scored_all(db, project, version.id)
        if flagging.follow_model(db, project_id):
            changes.set_off(db, project_id, changes.FLAGS)
        if version.scored_all:  # So these were late essays, of which the plan knew nothing.
            changes.set_off(db, project_id, changes.SCORED_LATE)


def stored(store: Store, version: Version) -> Stored:
    with store.reading() as db:
        detector = detectors.arrays(db, version.detector_id) if version.detector_id else None
        return versions.arrays(db, version.id), detector


@lru_cache(maxsize=1)
def load(arrays: Stored) -> list[Model]:
    detector = storage.load_detector(arrays[1]) if arrays[1] else None
    attached = ErrorRate.of(detector)
    return [storage.load(each, attached) for each in arrays[0]]


def _score_ranks(
    arrays: Stored, texts: list[str], ranks: list[int], cache: Path, numbers: Numbers, said: Heard | None
) -> list[Sequence[Predicted]]:
    return predicted(load(arrays), Texts(texts, cache, numbers), ranks, said=said)
