"""Essays that go out in a file, to be scored elsewhere."""

import numpy as np

from annotate.files.writing import Sheet
from annotate.project.reads import prompts
from annotate.project.reads.masking import masked_texts
from annotate.store import essays, people, queue, rereads, rounds
from annotate.store.database import Database
from annotate.store.projects import Project


def sheet(
    db: Database, project: Project, blind: bool = False, second_reader: str | None = None, review: bool = False
) -> Sheet:
    """The open round's essays that still need a first read, or those that wait for another which this person may give.

    With `review`, the review queue's instead. Several traits get an empty column each.
    """
    person = people.named(db, " ".join((second_reader or "").split()))
    if review:
        ids = [task.essay_id for task in queue.waiting(db, project, person.id if person else None)]
    elif second_reader is None:
        latest = rounds.latest(db, project.id)
        ids = [each.essay_id for each in rounds.unread(db, latest.id)] if latest and latest.is_open else []
    else:
        ids = [task.essay_id for task in rereads.waiting(db, project.id, person.id if person else None)]
        ids = np.random.default_rng(project.seed).permutation(ids).tolist()  # Else the holdout would come first.
    names = [each.blind_name if blind else each.name for each in essays.by_id(db, ids)]
    texts = masked_texts(db, project, ids) if blind else essays.texts(db, ids)
    traits = project.rubric.columns if len(project.trait_ids) > 1 else []
    filled = {"essay_id": names, "essay": texts} | (
        {"prompt": prompts.of_stored(db, project, ids)} if project.task_column else {}
    )
    rows = [(*cells, *[None] * len(traits)) for cells in zip(*filled.values(), strict=True)]
    return Sheet([*filled, *traits], rows, to_fill=project.rubric.columns)
