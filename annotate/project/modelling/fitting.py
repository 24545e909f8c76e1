"""Fit a model for each trait, and predict the essays that are at hand."""

from collections.abc import Sequence

from annotate.learner import BASELINE, SAMPLE, Learner, Scores
from annotate.marks import Marked
from annotate.models import Recipe
from annotate.models.base import Model, Prediction
from annotate.parallel import Progress
from annotate.project.modelling import predictions
from annotate.project.reads.ledger import Ledger
from annotate.store.database import Store
from annotate.store.versions import Predicted

Traits = Sequence[tuple[Learner, Scores]]
Fitted = tuple[list[Model], list[Sequence[Predicted]]]


def beside_holdout(
    store: Store, ledger: Ledger, traits: Traits, recipe: str, marked: Sequence[Marked], progress: Progress | None
) -> Fitted:
    """The predictions are for the pool's part at hand, and for holdout and reserve."""
    project = ledger.project
    models: list[Model] = []

    def step(share: float) -> None:
        if progress:
            progress((len(models) + share) / len(traits))

    unseen: list[Prediction] = []
    for pupil, scores in traits:
        if Recipe.parse(recipe).takes_signals and len(scores) > 1:  # A Gaussian process leaves each out for nothing.
            model, left_out = pupil.fit_with_left_out(recipe, scores)
            unseen.append(left_out)
        else:
            model = pupil.fit(recipe, scores, marked=marked, progress=step)
        models.append(model)
    rows, at_hand = pupil.working_set(scores)
    by_row = dict(
        zip(rows.tolist(), predictions.predicted(models, at_hand, (rows + project.barred).tolist()), strict=True)
    )
    for at, row in enumerate(sorted(scores) if unseen else ()):
        by_row[row] = [_with_left_out(each, own, at) for each, own in zip(by_row[row], unseen, strict=True)]
    predicted = list(by_row.values())
    if project.barred:
        by_length = [pupil.fit(BASELINE, scores) for pupil, scores in traits]
        predicted += predictions.predicted(
            models, predictions.prepared(store, project)[1], range(project.barred), by_length
        )
    return models, predicted


def leaves_out(ledger: Ledger) -> bool:
    return ledger.project.is_planned and len(ledger.training) > 1


def leaving_out(store: Store, ledger: Ledger, traits: Traits, recipe: str) -> Fitted:
    """For a planned project. Each training essay also gets a prediction that was made without its score."""
    project = ledger.project
    models, unseen = zip(*(pupil.fit_with_left_out(recipe, scores) for pupil, scores in traits), strict=True)
    by_length, unseen_length = zip(
        *(pupil.fit_with_left_out(BASELINE, scores) for pupil, scores in traits), strict=True
    )
    pupil, scores = traits[0]
    rows, at_hand = pupil.working_set(scores)
    predicted = dict(zip(rows.tolist(), predictions.predicted(models, at_hand, rows.tolist(), by_length), strict=True))
    for at, rank in enumerate(sorted(scores)):
        predicted[rank] = [
            _with_left_out(each, own, at)._replace(length_point=int(length.points[at]))
            for each, own, length in zip(predicted[rank], unseen, unseen_length, strict=True)
        ]
    all_late = range(project.pool_end, ledger.rank_count)
    if late := sorted({*all_late[:SAMPLE], *(rank for rank in ledger.begun if rank in all_late)}):
        texts = predictions.with_numbers(store, project.id, late)
        predicted.update(zip(late, predictions.predicted(models, texts, late, by_length), strict=True))
    return list(models), list(predicted.values())


def _with_left_out(predicted: Predicted, left_out: Prediction, at: int) -> Predicted:
    raw, point, confidence = float(left_out.raw[at]), int(left_out.points[at]), float(left_out.confidence[at])
    return predicted._replace(left_out_raw=raw, left_out_point=point, confidence=confidence)
