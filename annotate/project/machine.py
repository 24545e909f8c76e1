"""Machine scores, for the project's essays and for new ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, repeat

from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.files.essays import Essay, is_blank
from annotate.files.writing import Cell, Sheet
from annotate.models import storage
from annotate.models.base import Model
from annotate.rubric import Scale
from annotate.store import essays, projects, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Predicted

CHUNK = 1000

Progress = Callable[[float], None]


def texts_by_rank(store: Store, project_id: int, ranks: Sequence[int]) -> list[str]:
    with store.reading() as db:
        return essays.texts(db, essays.ids_by_rank(db, project_id, ranks))


def predicted(
    model: Model, texts: Texts, ranks: Iterable[int], by_length: Iterable[int] | None = None
) -> list[Predicted]:
    prediction = model.predict(texts)
    columns = (prediction.raw.tolist(), prediction.points.tolist(), prediction.confidence.tolist())
    lengths: Iterable[int | None] = repeat(None) if by_length is None else by_length
    return list(map(Predicted, ranks, *columns, lengths))


def score_all(store: Store, project_id: int, progress: Progress = lambda _: None) -> None:
    """Give every essay a score from the latest model. Work that was interrupted goes on where it stopped."""
    with store.reading() as db:
        project, version = projects.get(db, project_id), versions.latest(db, project_id)
        if version is None or version.scored_all:
            return
        model = storage.load(versions.arrays(db, version.id))
        missing = sorted(set(range(essays.rank_count(db, project_id))) - versions.predicted_ranks(db, version.id))
    for start in range(0, len(missing), CHUNK):
        ranks = missing[start : start + CHUNK]
        rows = predicted(model, Texts(texts_by_rank(store, project_id, ranks)), ranks)
        with store.writing() as db:
            versions.add_predictions(db, project, version.id, rows)
        progress((start + len(ranks)) / len(missing))
    with store.writing() as db:
        if not any(later.scored_all for later in versions.of_project(db, project_id) if later.id > version.id):
            versions.mark_scored_all(db, project, version.id)


def predict(
    store: Store, project: Project, new: Iterable[Essay], report: Callable[[int], None] = lambda _: None
) -> Sheet:
    """Score new essays with the latest model, a chunk at a time. `report` is told how many are done."""
    with store.reading() as db:
        version = versions.latest(db, project.id)
        if version is None:
            raise AnnotateError("There is no model yet. It is trained when the first round has been scored.")
        model = storage.load(versions.arrays(db, version.id))

    def rows() -> Iterator[Sequence[Cell]]:
        stream, done = iter(new), 0
        while chunk := list(islice(stream, CHUNK)):
            yield from _score_chunk(model, project.rubric.scale, chunk)
            report(done := done + len(chunk))

    return Sheet(["essay_id", "machine_score", "confidence", "flags"], rows(), ["machine_score"])


def _score_chunk(model: Model, scale: Scale, chunk: Sequence[Essay]) -> list[Sequence[Cell]]:
    prediction = model.predict(Texts([essay.text for essay in chunk]))
    return [
        (essay.id, None, None, "blank") if is_blank(essay.text) else (essay.id, scale.labels[point], round(sure, 3), "")
        for essay, point, sure in zip(chunk, prediction.points.tolist(), prediction.confidence.tolist(), strict=True)
    ]
