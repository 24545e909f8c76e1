"""Machine scores, for the project's essays and for new ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np

from annotate.arrays import Ints
from annotate.errors import AnnotateError
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.files.essays import Essay, is_blank
from annotate.files.writing import Cell, Sheet
from annotate.learner import Learner
from annotate.models import storage
from annotate.models.base import Model
from annotate.models.networks import NetworkScorer
from annotate.parallel import Progress, Workers
from annotate.project import export
from annotate.rubric import Rubric
from annotate.store import detectors, essays, projects, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Predicted, Version

CHUNK = 1000
CHUNK_CHARACTERS = 2_000_000
HERE = Workers(jobs=1)

# The traits' models and their detector, as they are sent to another process.
Stored = tuple[tuple[bytes, ...], bytes | None]


def prepared(store: Store, project: Project) -> tuple[Learner, Texts]:
    """A learner over the pool, and the texts kept from it. A worker keeps their features between rounds."""
    return _prepared(store, project.id, project.barred, project.seed)


def learners(store: Store, project: Project) -> list[Learner]:
    """One for each trait."""
    return [prepared(store, project)[0].with_scale(len(trait.scale)) for trait in project.reported.traits]


@lru_cache(maxsize=2)
def _prepared(store: Store, project_id: int, barred: int, seed: int) -> tuple[Learner, Texts]:
    def pool(rows: Ints) -> Pool:
        return Pool(_texts(store, project_id, (rows + barred).tolist()), store.cache)

    with store.reading() as db:
        students = np.array(essays.students_by_rank(db, project_id)[barred:])
    kept_out = Texts(_texts(store, project_id, range(barred)), store.cache)
    return Learner(len(students), pool, 2, seed, students), kept_out


def _texts(store: Store, project_id: int, ranks: Sequence[int]) -> list[str]:
    with store.reading() as db:
        return essays.texts(db, essays.ids_by_rank(db, project_id, ranks))


def predicted(
    models: Sequence[Model], texts: Texts, ranks: Sequence[int], by_length: Sequence[Model] = ()
) -> list[Sequence[Predicted]]:
    """By essay, and then by trait."""
    by_trait = []
    for trait, model in enumerate(models):
        prediction = model.predict(texts)
        columns = (prediction.raw.tolist(), prediction.points.tolist(), prediction.confidence.tolist())
        lengths = by_length[trait].predict(texts).points.tolist() if by_length else repeat(None)
        by_trait.append(map(Predicted, ranks, *columns, lengths))
    return list(zip(*by_trait, strict=True))


def recalled(store: Store, project: Project, version: Version, rows: Ints, pool: Pool) -> list[Model]:
    """Stored networks that look up their predictions for this pool. None if they have not made them all yet."""
    with store.reading() as db:
        known = versions.predictions(db, version.id, int(rows.max()) + project.barred + 1)
    ranks = (rows + project.barred).tolist()
    models = _load(_stored(store, version)) if known.keys() >= set(ranks) else []
    for trait, model in enumerate(models):
        assert isinstance(model, NetworkScorer)
        model.recall(pool, np.array([known[rank][trait].raw for rank in ranks]))
    return models


def score_all(store: Store, project_id: int, progress: Progress = lambda _: None, workers: Workers = HERE) -> None:
    """Give every essay a score from the latest model. Work that was interrupted goes on where it stopped."""
    with store.reading() as db:
        project, version = projects.get(db, project_id), versions.latest(db, project_id)
        if version is None or version.scored_all:
            return
        missing = sorted(set(range(essays.rank_count(db, project_id))) - versions.predicted_ranks(db, version.id))
    arrays = _stored(store, version)
    parts = (missing[start : start + CHUNK] for start in range(0, len(missing), CHUNK))
    calls = ((arrays, _texts(store, project_id, ranks), ranks, store.cache) for ranks in parts)
    for count, rows in enumerate(workers.map(_score_ranks, calls), 1):
        with store.writing() as db:
            versions.add_predictions(db, project, version.id, rows)
        progress(min(count * CHUNK / len(missing), 1))
    with store.writing() as db:
        if not any(later.scored_all for later in versions.of_project(db, project_id) if later.id > version.id):
            versions.mark_scored_all(db, project, version.id)


def predict(
    store: Store,
    project: Project,
    new: Iterable[Essay],
    report: Callable[[int], None] = lambda _: None,
    workers: Workers = HERE,
) -> Sheet:
    """Score new essays with the latest model, a chunk at a time. `report` is told how many are done."""
    with store.reading() as db:
        version = versions.latest(db, project.id)
        if version is None:
            raise AnnotateError("There is no model yet. It is trained when the first round has been scored.")
    arrays = _stored(store, version)

    def rows() -> Iterator[Sequence[Cell]]:
        done = 0
        for scored in workers.map(_score_essays, ((arrays, project.reported, chunk) for chunk in _chunks(new))):
            yield from scored
            report(done := done + len(scored))

    by_trait = export.trait_columns(project.rubric)
    numbers = ["machine_score", *by_trait[: len(project.trait_ids)]]
    return Sheet(["essay_id", "machine_score", "confidence", "flags", *by_trait], rows(), numbers)


def _chunks(stream: Iterable[Essay]) -> Iterator[list[Essay]]:
    chunk: list[Essay] = []
    size = 0
    for essay in stream:
        chunk.append(Essay(essay.id, essay.text))
        size += len(essay.text)
        if len(chunk) == CHUNK or size > CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _stored(store: Store, version: Version) -> Stored:
    with store.reading() as db:
        return versions.arrays(db, version.id), detectors.arrays(
            db, version.detector_id
        ) if version.detector_id else None


@lru_cache(maxsize=1)
def _load(arrays: Stored) -> list[Model]:
    detector = storage.load_detector(arrays[1]) if arrays[1] else None
    return [storage.load(each, detector) for each in arrays[0]]


def _score_ranks(arrays: Stored, texts: list[str], ranks: list[int], cache: Path) -> list[Sequence[Predicted]]:
    return predicted(_load(arrays), Texts(texts, cache), ranks)


def _score_essays(arrays: Stored, rubric: Rubric, chunk: Sequence[Essay]) -> list[Sequence[Cell]]:
    guesses = predicted(_load(arrays), Texts([essay.text for essay in chunk]), range(len(chunk)))
    rows: list[Sequence[Cell]] = []
    for essay, guess in zip(chunk, guesses, strict=True):
        cells = export.machine_cells(rubric, None if (blank := is_blank(essay.text)) else guess)
        rows.append([essay.id, *cells[:2], "blank" if blank else "", *cells[2:]])
    return rows
