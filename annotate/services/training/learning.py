"""The step between rounds: retrain, measure, pick the next batch. Workers and commands run it; the web never does."""

from collections.abc import Sequence
from itertools import zip_longest

from annotate.domain import Marked, Project
from annotate.engine import learner
from annotate.engine.learner import BASELINE, SAMPLE, Learner, Scores
from annotate.engine.models import Recipe, storage
from annotate.engine.models.base import Model, Prediction
from annotate.engine.models.signals.attached import ErrorRate
from annotate.errors import AnnotateError
from annotate.parallel import Progress, part_of
from annotate.services import lanes, rounds
from annotate.services.reads import Ledger, ledger_cache, recording
from annotate.services.review import flagging
from annotate.services.training import designs, fallback_model, found_points, predictions, warm_start
from annotate.services.training.fallback_model import Method
from annotate.store import Database, Store, connection, essays, jobs, projects, reads, versions
from annotate.store import rounds as stored_rounds
from annotate.store.rounds import Round
from annotate.store.versions import Predicted, Version

Traits = Sequence[tuple[Learner, Scores]]


def advance(store: Store, project_id: int) -> None:
    """Learn from the reads so far, and open a round if none is open.

    Any number of processes may run this at once: each writes only if nothing moved while it worked.
    If learning fails, a random round opens all the same, the last good model stays, and the error is raised.
    """
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        last_round = stored_rounds.latest(db, project_id)
    if not ledger.project.is_learning:
        return
    try:
        if ledger.project.started_from:
            warm_start.prepare(store, ledger.project)
        usable = fallback_model.usable(store, ledger)
        _learn_and_pick(store, ledger, last_round, usable)
        if usable.start_id:
            warm_start.compare(store, project_id)
    except Exception as error:
        if connection.behind(error, store.folder):
            raise
        with store.writing() as db:
            if stored_rounds.latest(db, project_id) == last_round and not (last_round and last_round.is_open):
                rounds.open_random(db, ledger)
        raise AnnotateError(
            f"Training failed ({type(error).__name__}: {error}). No score is lost: the last good model stays, "
            "and batches are drawn at random."
        ) from error


def warm_up(store: Store, project_id: int) -> None:
    """Work out the features while people score, so that the round's end need not wait for them."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
    pupil, (_, kept_out) = predictions.learners(store, ledger.project)[0], predictions.prepared(store, ledger.project)
    pupil.fit(learner.DEFAULT_MODEL, ledger.scores[0] or {0: 0}).predict(kept_out)


def fit_slowly(store: Store, project_id: int, progress: Progress) -> None:
    """Fit a model that takes minutes, while the rounds go on."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        wanted, last_round = Method.wanted(db, ledger.project), stored_rounds.latest(db, project_id)
        if not Recipe.parse(wanted.recipe).is_slow or not ledger.training or _has_version(db, ledger, wanted):
            return

    def step(share: float) -> None:
        with store.reading() as db:
            now = projects.get(db, project_id)
            if not now.is_learning or now.settings.model != wanted.recipe:
                raise lanes.Cancelled
        progress(share)

    try:
        _train(store, ledger, rounds.last_closed(last_round), wanted, step)
    except lanes.Cancelled:
        return
    except Exception as error:
        if connection.behind(error, store.folder):
            raise
        _train(store, ledger, rounds.last_closed(last_round), wanted.stand_in)
        raise AnnotateError(f"{str(error).rstrip('.')}. Rounds go on with gp, and the next one tries again.") from error


def _learn_and_pick(store: Store, ledger: Ledger, last_round: Round | None, method: Method) -> None:
    project, design, closed = ledger.project, designs.of(ledger.project), rounds.last_closed(last_round)
    with store.reading() as db:
        newest, is_trained = versions.latest(db, project.id), _has_version(db, ledger, method)
        stays = _network_stays(db, project)
    if last_round and last_round.is_open:
        if closed or newest:
            if ledger.training and not stays and not is_trained:
                _train(store, ledger, closed, method)
            design.judge(store, ledger)
        return
    learners, recipe, models = predictions.learners(store, project, method.taught(store, ledger)), method.recipe, []
    if newest and stays:
        at_hand = learners[0].working_set(ledger.scores[0], project.settings.batch_size + len(ledger.unavailable))
        if models := predictions.recalled(store, project, newest, *at_hand):
            recipe = newest.recipe
    elif ledger.training:
        models = _train(store, ledger, closed, method)
    picks = design.pick(store, ledger, learners, recipe, models)
    with ledger_cache.writing(store, project.id) as (db, current):
        if stored_rounds.latest(db, project.id) == last_round and designs.of(current.project) is design:
            design.open_round(db, current, picks)


def _train(store: Store, ledger: Ledger, closed: int, how: Method, progress: Progress = lambda _: None) -> list[Model]:
    """Fit each trait's model, and store them with predictions for holdout, reserve and the pool's part at hand."""
    project = ledger.project
    with store.reading() as db:
        began_after, marked = versions.latest(db, project.id), recording.marks_for_training(db, ledger)
    attached = how.taught(store, ledger)
    traits = list(zip(predictions.learners(store, project, attached), ledger.scores, strict=True))
    models, predicted = _fit(store, ledger, traits, how.recipe, marked, progress)
    apart = [signal for signal in attached if isinstance(signal, ErrorRate)]  # The project keeps its detector once.
    arrays = [storage.dump(model, apart) for model in models]
    version = Version(
        0, closed, how.recipe, len(ledger.training), False, how.detector_id, how.outside, how.start_id, how.edition
    )
    with store.writing() as db:
        if _has_version(db, ledger, how) or _overtaken(db, ledger, how, began_after):
            return models
        version_id = versions.add(db, project, version, ledger.training_ids, arrays)
        versions.add_predictions(db, project, version_id, predicted)
        if len(predicted) == essays.rank_count(db, project.id):
            versions.mark_scored_all(db, project, version_id)
            flagging.follow_model(db, project.id)
        else:
            lanes.request(db, project.id, lanes.SCORE_ALL)
    return models


def _network_stays(db: Database, project: Project) -> bool:
    """A network that is a round or two behind stays the model, and steers the picks, until the next is ready."""
    newest = versions.latest(db, project.id)
    is_network = newest is not None and newest.recipe == project.settings.model and Recipe.parse(newest.recipe).is_slow
    return is_network and not jobs.last_error(db, project.id, lanes.FIT)


def _has_version(db: Database, ledger: Ledger, how: Method) -> bool:
    """An older model that is the newest again has lost its left-out predictions, without which no plan can be made."""
    newest = versions.latest(db, ledger.project.id)
    if newest is None or Method.of(newest) != how or versions.read_ids(db, newest.id) != ledger.training_ids:
        return False
    return not leaves_out(ledger) or versions.has_left_out(db, newest.id)


def _overtaken(db: Database, ledger: Ledger, how: Method, began_after: Version | None) -> bool:
    """Whether the lead changed what it rests on meanwhile, or another process stored a model that may know more."""
    project = projects.get(db, ledger.project.id)
    wanted, newest = Method.wanted(db, project), versions.latest(db, project.id)
    if project.barred != ledger.project.barred or designs.of(project) is not designs.of(ledger.project):
        return True
    if how not in (wanted, wanted.stand_in) or project.policy.resolution != ledger.project.policy.resolution:
        return True
    if not project.is_learning or not reads.withdrawn_ids(db, project.id).isdisjoint(ledger.training_ids):
        return True
    if newest is None or (began_after and newest.id == began_after.id):
        return False
    if Method.of(newest) != how:
        return Method.of(newest) == wanted
    return Ledger.load(db, project).training_ids != ledger.training_ids


def leaves_out(ledger: Ledger) -> bool:
    """Whether the training essays must measure the model too. Leaving a score out takes two."""
    return ledger.leaves_out and len(ledger.training) > 1


def _fit(
    store: Store, ledger: Ledger, traits: Traits, recipe: str, marked: Sequence[Marked], progress: Progress
) -> tuple[list[Model], list[Sequence[Predicted]]]:
    """The predictions are for the pool's part at hand, and for whatever else may measure the model.

    Those that may are predicted by length alone too.
    """
    project, is_free = ledger.project, Recipe.parse(recipe).takes_signals and len(ledger.training) > 1
    if leaves_out(ledger) or is_free:  # A Gaussian process leaves each score out for nothing.
        models, unseen = _with_left_out(traits, recipe)
    else:
        models, unseen = [], []
        for done, (own, scores) in enumerate(traits):
            models.append(own.fit(recipe, scores, marked=marked, progress=part_of(progress, done, len(traits))))
    by_length, unseen_length = _with_left_out(traits, BASELINE) if leaves_out(ledger) else ([], [])
    learner, scores = traits[0]
    rows, at_hand = learner.working_set(scores)
    ranks, said = (rows + project.barred).tolist(), found_points.heard(store, ledger)
    predicted = predictions.predicted(models, at_hand, ranks, by_length, said(ranks))
    for at, place in enumerate(rows.searchsorted(sorted(scores)) if unseen else ()):
        predicted[place] = [_unseen(at, *trait) for trait in zip_longest(predicted[place], unseen, unseen_length)]
    all_late = range(project.pool_end, ledger.rank_count)
    if project.barred:
        by_length = [learner.fit(BASELINE, scores) for learner, scores in traits]
        kept_out = predictions.prepared(store, project)[1]
        predicted += predictions.predicted(
            models, kept_out, range(project.barred), by_length, said(range(project.barred))
        )
    elif leaves_out(ledger) and (late := sorted({*all_late[:SAMPLE], *ledger.begun.intersection(all_late)})):
        predicted += predictions.predicted(
            models, predictions.with_numbers(store, project.id, late), late, by_length, said(late)
        )
    return models, predicted


def _with_left_out(traits: Traits, recipe: str) -> tuple[list[Model], list[Prediction]]:
    fits = [learner.fit_with_left_out(recipe, scores) for learner, scores in traits]
    return [model for model, _ in fits], [left_out for _, left_out in fits]


def _unseen(at: int, predicted: Predicted, left_out: Prediction, by_length: Prediction | None) -> Predicted:
    raw, point, confidence = float(left_out.raw[at]), int(left_out.points[at]), float(left_out.confidence[at])
    length_point = int(by_length.points[at]) if by_length else None
    return predicted._replace(left_out_raw=raw, left_out_point=point, confidence=confidence, length_point=length_point)
