"""Make a language model's scores a signal."""

import numpy as np

from annotate.errors import AnnotateError, option
from annotate.files.numbers import numbers_of
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.signals import consent
from annotate.store import essays, replies, signals

# A signal gives way unasked only to one that has numbers for at least this share as many essays.
NEARLY_AS_MANY = 0.95


def use_replies(edit: Edit, shown: consent.Sending) -> None:
    """The lead's word that the scores so far will do, however few they are."""
    consent.remember(edit, shown)
    edit.make(changes.STOP_LLM)
    publish(edit, shown.endpoint.model, shown.request, may_lose=True)


def publish(edit: Edit, model: str, request: str, *, may_lose: bool = False) -> None:
    """Its scores replace those of any earlier language model, all at once."""
    db, project = edit.db, edit.project
    scored = {rank: each.points for rank, each in replies.of_request(db, project.id, request).items() if each.points}
    if not scored:
        raise AnnotateError(f"{model} gave no essay a score. `annotate replies` shows what it said.")
    entries = [each for each in essays.with_ranks(db, project.id, scored) if not each.erased]
    old = [each for each in signals.listed(db, project.id) if each.llm]
    if old and not may_lose and len(entries) < NEARLY_AS_MANY * old[0].essays:
        raise AnnotateError(
            f"The signal was left as it is: it has the scores of {old[0].llm} for {old[0].essays:,} essays, and this "
            f"time {model} has scored only {len(entries):,}. Send the rest again, or replace it anyway with "
            f"{option('use_replies')}.",
            "use_replies",
        )
    new = {
        name: np.array(numbers_of(trait.scale))[[points[place] for points in scored.values()]]
        for place, (name, trait) in enumerate(zip(consent.signal_names(project), project.rubric.traits, strict=True))
    }
    known = signals.by_rank(db, project.id, list(scored))
    if (
        old
        and all((each.llm, each.essays) == (model, len(entries)) for each in old)
        and all(np.array_equal(known.get(name, ()), values) for name, values in new.items())
    ):
        return
    for signal in old:
        signals.remove(db, signal.id)
    for place, (name, values) in enumerate(new.items()):
        by_rank = dict(zip(scored, values.tolist(), strict=True))
        signal_id = signals.add(db, project.id, name, place, model)
        signals.put_values(db, signal_id, [(each.id, by_rank[each.rank or 0]) for each in entries])
    edit.make(changes.SIGNALS, f"Took the scores of {model} for {len(entries):,} essays as a signal.")
