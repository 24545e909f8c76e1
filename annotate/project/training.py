"""The step between rounds: retrain, measure, pick the next batch. Workers and commands run it; the web never does."""

from annotate import learner
from annotate.errors import AnnotateError
from annotate.models import storage
from annotate.models.base import Model
from annotate.project import encoding, machine, rounds, work
from annotate.project.ledger import Ledger
from annotate.store import essays, projects, versions
from annotate.store import rounds as stored_rounds
from annotate.store.database import StorageError, Store
from annotate.store.rounds import Round


def advance(store: Store, project_id: int) -> None:
    """Learn from the reads so far, and open a round if none is open.

    Any number of processes may run this at once: each writes only if nothing moved while it worked.
    If learning fails, a random round opens all the same, the last good model stays, and the error is raised.
    """
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        last_round = stored_rounds.latest(db, project_id)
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
            "and batches are drawn at random."
        ) from error


def warm_up(store: Store, project_id: int) -> None:
    """Work out the features while people score, so that the round's end need not wait for them."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
    pupil, kept_out = machine.prepared(store, ledger.project)
    pupil.fit(learner.DEFAULT_MODEL, ledger.scores or {0: 0}).predict(kept_out)


def _learn_and_pick(store: Store, ledger: Ledger, last_round: Round | None) -> None:
    project, settings = ledger.project, ledger.project.settings
    pupil, _ = machine.prepared(store, project)
    recipe = encoding.usable_model(store, ledger)
    if last_round and last_round.is_open:
        with store.reading() as db:
            newest = versions.latest(db, project.id)
        closed = last_round.number - 1
        if ledger.scores and closed and (newest is None or newest.round < closed or newest.recipe != recipe):
            _train(store, ledger, closed, recipe)
        return
    model = _train(store, ledger, last_round.number if last_round else 0, recipe) if ledger.scores else None
    unavailable = [rank - project.barred for rank in ledger.set_aside if rank >= project.barred]
    picks = pupil.pick(settings.strategy, settings.batch_size, ledger.scores, recipe, model, unavailable)
    with store.writing() as db:
        if stored_rounds.latest(db, project.id) == last_round:
            now = Ledger.load(db, projects.get(db, project.id))
            rounds.open_round(db, now, [row + project.barred for row in picks], settings.strategy)


def _train(store: Store, ledger: Ledger, closed: int, recipe: str) -> Model:
    """Fit a model, and store it with its predictions for holdout, reserve and the part of the pool that is at hand."""
    project = ledger.project
    pupil, kept_out = machine.prepared(store, project)
    model = pupil.fit(recipe, ledger.scores)
    rows, at_hand = pupil.working_set(ledger.scores)
    predicted = machine.predicted(model, at_hand, (rows + project.barred).tolist())
    if project.barred:
        by_length = pupil.fit(learner.BASELINE, ledger.scores).predict(kept_out).points
        predicted += machine.predicted(model, kept_out, range(project.barred), by_length.tolist())
    read_ids, arrays = [read.id for read in ledger.training], storage.dump(model)
    with store.writing() as db:
        if newest := versions.latest(db, project.id):
            trained_on = versions.read_ids(db, newest.id)
            if max(trained_on) > max(read_ids) or (trained_on == read_ids and newest.recipe == recipe):
                return model
        version_id = versions.add(db, project, closed, recipe, read_ids, arrays)
        versions.add_predictions(db, project, version_id, predicted)
        if len(predicted) == essays.rank_count(db, project.id):
            versions.mark_scored_all(db, project, version_id)
        else:
            work.request(db, project.id, work.SCORE_ALL)
    return model
