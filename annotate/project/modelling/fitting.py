"""Fit a model for each trait, and predict the essays that are at hand."""

from collections.abc import Sequence
from itertools import zip_longest

from annotate.learner import BASELINE, SAMPLE, Learner, Scores
from annotate.marks import Marked
from annotate.models import Recipe
from annotate.models.base import Model, Prediction
from annotate.parallel import Progress, part_of
from annotate.project.modelling import predictions
from annotate.project.reads.ledger import Ledger
from annotate.store.database import Store
from annotate.store.versions import Predicted

Traits = Sequence[tuple[Learner, Scores]]


def leaves_out(ledger: Ledger) -> bool:
    """Whether the training essays must measure the model too. Leaving a score out takes two."""
    return ledger.leaves_out and len(ledger.training) > 1


def fit(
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
        for done, (learner, scores) in enumerate(traits):
            models.append(learner.fit(recipe, scores, marked=marked, progress=part_of(progress, done, len(traits))))
    by_length, unseen_length = _with_left_out(traits, BASELINE) if leaves_out(ledger) else ([], [])
    learner, scores = traits[0]
    rows, at_hand = learner.working_set(scores)
    predicted = predictions.predicted(models, at_hand, (rows + project.barred).tolist(), by_length)
    for at, place in enumerate(rows.searchsorted(sorted(scores)) if unseen else ()):
        predicted[place] = [_unseen(at, *trait) for trait in zip_longest(predicted[place], unseen, unseen_length)]
    all_late = range(project.pool_end, ledger.rank_count)
    if project.barred:
        by_length = [learner.fit(BASELINE, scores) for learner, scores in traits]
        kept_out = predictions.prepared(store, project)[1]
        predicted += predictions.predicted(models, kept_out, range(project.barred), by_length)
    elif leaves_out(ledger) and (late := sorted({*all_late[:SAMPLE], *ledger.begun.intersection(all_late)})):
        predicted += predictions.predicted(models, predictions.with_numbers(store, project.id, late), late, by_length)
    return models, predicted


def _with_left_out(traits: Traits, recipe: str) -> tuple[list[Model], list[Prediction]]:
    fits = [learner.fit_with_left_out(recipe, scores) for learner, scores in traits]
    return [model for model, _ in fits], [left_out for _, left_out in fits]


def _unseen(at: int, predicted: Predicted, left_out: Prediction, by_length: Prediction | None) -> Predicted:
    raw, point, confidence = float(left_out.raw[at]), int(left_out.points[at]), float(left_out.confidence[at])
    length_point = int(by_length.points[at]) if by_length else None
    return predicted._replace(left_out_raw=raw, left_out_point=point, confidence=confidence, length_point=length_point)
