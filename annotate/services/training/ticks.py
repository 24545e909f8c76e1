"""What a project's ticks teach its model."""

from annotate.domain import Ticks, resolution
from annotate.engine.features.texts import Texts
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.signals.key_points import Ticked
from annotate.services.reads import Ledger, opinions
from annotate.services.training import predictions, warm_start
from annotate.store import Store

# A trusted language model's verdicts on so many texts teach too, where no person has ticked.
MOST_BORROWED = 600


def signals(store: Store, ledger: Ledger, from_earlier: bool) -> list[Ticked]:
    """One for each trait that has key points. One that the earlier model had, in the same words, starts from that."""
    project = ledger.project
    ticked = {case.first.rank: case.ticks for case in ledger.training if case.ticks}
    ticked = _by_language_model(store, ledger) | ticked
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


def _by_language_model(store: Store, ledger: Ledger) -> dict[int, Ticks]:
    project = ledger.project
    with store.reading() as db:
        found = opinions.in_use(db, project, project.pool[:MOST_BORROWED]) if opinions.is_trusted(db, ledger) else {}
    return {rank: Ticks(each.has, frozenset(own.id for own in each.ruled)) for rank, each in found.items()}
