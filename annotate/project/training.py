"""The step between rounds: retrain, measure, pick the next batch. Workers and commands run it; the web never does."""

from annotate import learner
from annotate.errors import AnnotateError
from annotate.marks import Marked
from annotate.models import Recipe, storage
from annotate.models.base import Model
from annotate.parallel import Progress
from annotate.project import machine, method, rounds, work
from annotate.project.ledger import Ledger
from annotate.project.method import Method
from annotate.store import essays, jobs, projects, versions
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database, StorageError, Store
from annotate.store.rounds import Round
from annotate.store.versions import Version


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


def fit_slowly(store: Store, project_id: int, progress: Progress) -> None:
    """Fit a model that takes minutes, while the rounds go on."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        wanted, last_round = Method.wanted(db, ledger.project), stored_rounds.latest(db, project_id)
        if not Recipe.parse(wanted.recipe).is_slow or not ledger.scores or _has_version(db, ledger, wanted):
            return

    def step(share: float) -> None:
        with store.reading() as db:
            if projects.get(db, project_id).settings.model != wanted.recipe:
                raise work.Cancelled
        progress(share)

    try:
        _train(store, ledger, _last_closed(last_round), wanted, step)
    except work.Cancelled:
        return
    except StorageError:
        raise
    except Exception as error:
        raise AnnotateError(f"{str(error).rstrip('.')}. Rounds go on with gp, and the next one tries again.") from error


def _learn_and_pick(store: Store, ledger: Ledger, last_round: Round | None) -> None:
    project, settings, closed = ledger.project, ledger.project.settings, _last_closed(last_round)
    usable = method.usable(store, ledger)
    with store.reading() as db:
        newest = versions.latest(db, project.id)
        network_failed = jobs.last_error(db, project.id, work.FIT)
    # A network that is a round or two behind stays the project's model, and steers the picks, until the next is ready.
    stays = newest and newest.recipe == settings.model and Recipe.parse(newest.recipe).is_slow and not network_failed
    if last_round and last_round.is_open:
        if ledger.scores and closed and not stays and (not newest or newest.round < closed or _of(newest) != usable):
            _train(store, ledger, closed, usable)
        return
    pupil, recipe, model = machine.prepared(store, project)[0], usable.recipe, None
    unavailable = [rank - project.barred for rank in ledger.set_aside if rank >= project.barred]
    if newest and stays:
        at_hand = pupil.working_set(ledger.scores, settings.batch_size + len(unavailable))
        if model := machine.recalled(store, project, newest, *at_hand):
            recipe = newest.recipe
    elif ledger.scores:
        model = _train(store, ledger, closed, usable)
    picks = pupil.pick(settings.strategy, settings.batch_size, ledger.scores, recipe, model, unavailable)
    with store.writing() as db:
        if stored_rounds.latest(db, project.id) == last_round:
            now = Ledger.load(db, projects.get(db, project.id))
            rounds.open_round(db, now, [row + project.barred for row in picks], settings.strategy)


def _train(store: Store, ledger: Ledger, closed: int, how: Method, progress: Progress = lambda _: None) -> Model:
    """Fit a model, and store it with its predictions for holdout, reserve and the part of the pool that is at hand."""
    project = ledger.project
    pupil, kept_out = machine.prepared(store, project)
    with store.reading() as db:
        began_after = versions.latest(db, project.id)
        with_marks = [read for read in ledger.training if read.errors is not None]
        texts = essays.texts(db, [read.essay_id for read in with_marks])
    marked = [Marked(text, read.errors) for text, read in zip(texts, with_marks, strict=True)]
    model = pupil.fit(how.recipe, ledger.scores, detector=how.detector(store), marked=marked, progress=progress)
    rows, at_hand = pupil.working_set(ledger.scores)
    predicted = machine.predicted(model, at_hand, (rows + project.barred).tolist())
    if project.barred:
        by_length = pupil.fit(learner.BASELINE, ledger.scores).predict(kept_out).points
        predicted += machine.predicted(model, kept_out, range(project.barred), by_length.tolist())
    arrays = storage.dump(model)
    with store.writing() as db:
        if _has_version(db, ledger, how) or _overtaken(db, ledger, how, began_after):
            return model
        version_id = versions.add(db, project, closed, how.recipe, how.detector_id, ledger.training_ids, arrays)
        versions.add_predictions(db, project, version_id, predicted)
        if len(predicted) == essays.rank_count(db, project.id):
            versions.mark_scored_all(db, project, version_id)
        else:
            work.request(db, project.id, work.SCORE_ALL)
    return model


def _last_closed(latest: Round | None) -> int:
    return latest.number - latest.is_open if latest else 0


def _of(version: Version) -> Method:
    return Method(version.recipe, version.detector_id)


def _has_version(db: Database, ledger: Ledger, how: Method) -> bool:
    newest = versions.latest(db, ledger.project.id)
    return newest is not None and _of(newest) == how and versions.read_ids(db, newest.id) == ledger.training_ids


def _overtaken(db: Database, ledger: Ledger, how: Method, began_after: Version | None) -> bool:
    """Whether the lead chose another method meanwhile, or another process stored a model that may know more."""
    project = projects.get(db, ledger.project.id)
    wanted, newest = Method.wanted(db, project), versions.latest(db, project.id)
    if how not in (wanted, Method()):
        return True
    if newest is None or (began_after and newest.id == began_after.id):
        return False
    if _of(newest) != how:
        return _of(newest) == wanted
    return Ledger.load(db, project).training_ids != ledger.training_ids
