"""The step between rounds: retrain, measure, pick the next batch. Workers and commands run it; the web never does."""

from functools import lru_cache

from annotate import learner
from annotate.arrays import Ints
from annotate.errors import AnnotateError
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.learner import Learner
from annotate.models import storage
from annotate.models.base import Model
from annotate.project import machine, rounds, work
from annotate.project.ledger import Ledger
from annotate.store import essays, projects, versions
from annotate.store import rounds as stored_rounds
from annotate.store.database import StorageError, Store
from annotate.store.versions import Predicted


def advance(store: Store, project_id: int) -> None:
    """Learn from the reads so far, and open a round if none is open.

    Any number of processes may run this at once: each writes only if nothing moved while it worked.
    If learning fails, a random round opens all the same, the last good model stays, and the error is raised.
    """
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        last_round = stored_rounds.latest(db, project_id)
    if last_round and last_round.is_open and _models_are_current(store, ledger, last_round.number):
        return
    try:
        _learn_and_pick(store, ledger, last_round)
    except StorageError:
        raise
    except Exception as error:
        with store.writing() as db:
            if stored_rounds.latest(db, project_id) == last_round and not (last_round and last_round.is_open):
                rounds.open_round(db, ledger, rounds.random_picks(db, ledger), "random")
        raise AnnotateError(
            f"Training failed ({type(error).__name__}: {error}). No score is lost: the last good model stays, "
            "and the next batch was drawn at random."
        ) from error


def warm_up(store: Store, project_id: int) -> None:
    """Work out the features while people score, so that the round's end need not wait for them."""
    with store.reading() as db:
        project = projects.get(db, project_id)
        scores = _scores(Ledger.load(db, project)) or {0: 0}
    pupil, kept_out = _prepared(store, project.id, project.barred, project.seed, len(project.rubric.scale))
    pupil.fit(learner.DEFAULT_MODEL, scores).predict(kept_out)


def _scores(ledger: Ledger) -> dict[int, int]:
    return {read.rank - ledger.project.barred: read.point for read in ledger.training}


def _models_are_current(store: Store, ledger: Ledger, open_round: int) -> bool:
    """Whether the round before the open one has had its model."""
    with store.reading() as db:
        version = versions.latest(db, ledger.project.id)
    return not ledger.training or (version.round if version else 0) >= open_round - 1


def _learn_and_pick(store: Store, ledger: Ledger, last_round: stored_rounds.Round | None) -> None:
    project, settings = ledger.project, ledger.project.settings
    pupil, kept_out = _prepared(store, project.id, project.barred, project.seed, len(project.rubric.scale))
    scores = _scores(ledger)
    still_open = last_round is not None and last_round.is_open
    closed = last_round.number - still_open if last_round else 0

    model = None
    if scores:
        model = pupil.fit(settings.model, scores)
        _save(store, ledger, closed, model, pupil, kept_out, scores)
    if still_open:
        return
    unavailable = [rank - project.barred for rank in ledger.set_aside if rank >= project.barred]
    picks = pupil.pick(settings.strategy, settings.batch_size, scores, settings.model, model, unavailable)
    with store.writing() as db:
        if stored_rounds.latest(db, project.id) == last_round:
            now = Ledger.load(db, projects.get(db, project.id))
            rounds.open_round(db, now, [row + project.barred for row in picks], settings.strategy)


def _save(
    store: Store,
    ledger: Ledger,
    closed: int,
    model: Model,
    pupil: Learner,
    kept_out: Texts,
    scores: dict[int, int],
) -> None:
    """Store the model with its predictions for holdout and reserve, and for the part of the pool that is at hand."""
    project, recipe = ledger.project, ledger.project.settings.model
    read_ids = [read.id for read in ledger.training]
    rows, at_hand = pupil.working_set(scores)
    predicted: list[Predicted] = machine.predicted(model, at_hand, (rows + project.barred).tolist())
    if project.barred:
        by_length = pupil.fit(learner.BASELINE, scores).predict(kept_out).points
        predicted += machine.predicted(model, kept_out, range(project.barred), by_length.tolist())
    arrays = storage.dump(model)
    with store.writing() as db:
        if newest := versions.latest(db, project.id):
            trained_on = versions.read_ids(db, newest.id)
            if max(trained_on) > max(read_ids) or (trained_on == read_ids and newest.recipe == recipe):
                return
        version_id = versions.add(db, project, closed, recipe, read_ids, arrays)
        versions.add_predictions(db, project, version_id, predicted)
        if len(predicted) == essays.rank_count(db, project.id):
            versions.mark_scored_all(db, project, version_id)
        else:
            work.request(db, project.id, work.SCORE_ALL)


@lru_cache(maxsize=2)
def _prepared(store: Store, project_id: int, barred: int, seed: int, points: int) -> tuple[Learner, Texts]:
    """A learner over the pool, and the texts kept from it. A worker keeps their features between rounds."""

    def pool_texts(rows: Ints) -> Pool:
        return Pool(machine.texts_by_rank(store, project_id, (rows + barred).tolist()))

    with store.reading() as db:
        size = essays.rank_count(db, project_id) - barred
    kept_out = Texts(machine.texts_by_rank(store, project_id, range(barred)))
    return Learner(size, pool_texts, points, seed), kept_out
