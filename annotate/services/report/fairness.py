"""The delivered scores by group: how far each group's lie from what people would have given it."""

from collections.abc import Mapping, Sequence

import numpy as np

from annotate.engine.acceptance.figures import Figure
from annotate.engine.planning.bias import Bias
from annotate.engine.planning.sitting import NO_TEXT, Item
from annotate.services.reads import Ledger, evidence, measures, subgroups
from annotate.store import Database, essays, versions


def of_project(db: Database, ledger: Ledger, headings: Sequence[str]) -> dict[str, list[Figure]]:
    """By the title of each table. With several traits and no total, each trait has its own."""
    project, found = ledger.project, {}
    if not headings:
        return {}
    known, every = evidence.load(db, ledger, versions.delivered(db, project.id)), measures.of(project)
    ids, ranks = essays.ids_and_ranks(db, project.id).T
    ranks = np.where((ranks < 0) | np.isin(ids, list(ledger.rulings)), NO_TEXT, ranks)
    for measure in every[-1:] if project.rubric.has_total else every:
        scale, own = measures.on_one_scale(ledger, known, measure, [])
        bias, about = Bias([Item(own, scale.values, ranks)]), f", on {measure.name}" * (len(every) > 1)
        for heading in headings:
            groups = subgroups.of_project(db, project.id, heading)
            found[heading + about] = by_group(bias, {name: np.isin(ids, own) for name, own in groups.items()})
    return found


def by_group(bias: Bias, groups: Mapping[str, np.ndarray]) -> list[Figure]:
    return [
        Figure(name, name, bias.of(own), int(own.sum()), form="{:+.2f}") for name, own in groups.items() if own.any()
    ]
