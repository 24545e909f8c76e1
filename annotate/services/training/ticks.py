"""What a project's ticks teach its model."""

from annotate.domain import resolution
from annotate.engine.features.texts import Texts
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.signals.key_points import Ticked
from annotate.services.reads import Ledger
from annotate.services.training import predictions, warm_start
from annotate.store import Store


def signals(store: Store, ledger: Ledger, from_earlier: bool) -> list[Ticked]:
    """One for each trait that has key points. One that the earlier model had, in the same words, starts from that."""
    project = ledger.project
    ticked = {case.first.rank: case.ticks for case in ledger.training if case.ticks}
    digests = Texts(predictions.texts_of(store, project.id, list(ticked))).digests.tolist()
    ticks, step = dict(zip(digests, ticked.values(), strict=True)), resolution.resolve(project.policy.resolution, [1])
    earlier, found = warm_start.earlier_model(store, project.id) if from_earlier else None, []
    for place, trait in enumerate(project.rubric.traits):
        model = earlier.models[place] if earlier and place < len(earlier.models) else None
        finder, ids = model.finder if isinstance(model, SignalProcess) else None, {}
        if earlier and finder:
            texts = {point.text for point in trait.key_points}
            ids = {
                p.text: p.id for p in earlier.rubric.traits[place].key_points if p.text in texts and p.id in finder.ids
            }
        if trait.key_points:
            found.append(Ticked(place, trait, ticks, step, finder, ids))
    return found
