"""What a project's students wrote in common, which is all that its saved model may know."""

from collections import Counter, defaultdict
from dataclasses import replace

from annotate.arrays import Ints
from annotate.project.modelling import predictions
from annotate.project.reads import prompts
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.masking import Mask
from annotate.project.reads.roster import folded, identifies, name_in
from annotate.screening.prompts import LEAST_SAMPLE, key_of
from annotate.screening.writers import writers_of
from annotate.sharing.wording import CommonWording
from annotate.store import essays, roster
from annotate.store.database import Database, Store
from annotate.store.roster import Student


def of_project(store: Store, ledger: Ledger) -> tuple[CommonWording, list[str] | None]:
    """Of the texts that the model and the checks learn from, with each one's prompt if there are several.

    Names are hidden whether or not scorers see them.
    """
    project = ledger.project
    at_hand, _ = predictions.prepared(store, project)[0].working_set(ledger.scores[0])
    with store.reading() as db:
        ranks, named = _sample(db, ledger, at_hand)
        texts, mask = essays.texts_by_rank(db, project.id, ranks), Mask.of(db, replace(project, masking=True))
        authors = defaultdict(list)
        for student in roster.students(db, project.id):
            authors[student.rank].append(student)
    writers = writers_of(texts, [_names(authors[rank]) for rank in ranks])
    masked = list(map(mask, texts, ranks))
    return CommonWording(predictions.with_numbers(store, project.id, ranks), masked, writers), named


def _sample(db: Database, ledger: Ledger, at_hand: Ints) -> tuple[list[int], list[str] | None]:
    """The holdout and its reserve, the learner's rows, and enough of each prompt."""
    project = ledger.project
    known = {*range(project.barred), *(at_hand + project.barred).tolist()}
    if project.task_column is None:
        return sorted(known), None
    named = prompts.of_stored(db, project, essays.ids_by_rank(db, project.id, range(project.pool_end)))
    ranks, so_far = [], Counter[str]()
    for rank, key in enumerate(map(key_of, named)):
        so_far[key] += 1
        if rank in known or so_far[key] <= LEAST_SAMPLE:
            ranks.append(rank)
    return ranks, [named[rank] for rank in ranks]


def _names(authors: list[Student]) -> list[str]:
    """A text that two students handed in is nobody's own."""
    names = [
        {name_in(each.columns), *(cell for heading, cell in each.columns.items() if identifies(heading, cell))}
        for each in authors
    ]
    return [folded(name.strip()) for name in set.intersection(*names) if name.strip()] if names else []
