"""Take students' words out of a workspace for good: one essay, or a whole project."""

import shutil
from collections.abc import Iterable

from annotate.features.texts import Texts
from annotate.models import embeddings
from annotate.project.cycle import rounds
from annotate.project.jobs import lanes
from annotate.project.jobs.pacing import ESSAYS_PER_PART, one_part
from annotate.project.reads import scorebook
from annotate.project.reads.ledger import Ledger
from annotate.project.scoring import examples
from annotate.store import deliveries, erasures, essays, events, jobs, projects
from annotate.store.database import Store

ELSEWHERE = "Backups and downloads from before still have it."


def erase_essay(store: Store, project_id: int, actor: str, name: str) -> str:
    """Its id and its score stay. It no longer trains or measures a model.

    Where another student has the same text, this essay may stand for both, so it takes that student's copy.
    """
    with store.writing() as db:
        project, entry = projects.get(db, project_id), essays.named(db, project_id, name)
        score = scorebook.Scorebook.load(db, Ledger.load(db, project), [entry]).score(entry)
        deliveries.seal(db, project_id, [(entry.id, score)] * (score.source == scorebook.MACHINE))
        texts = essays.texts(db, [entry.id])
        erasures.erase(db, entry.id)
        examples.check_qualification_set(db, project)
        twins = [] if entry.rank is None else essays.with_ranks(db, project_id, [entry.rank])
        kept = [each for each in twins if not each.erased]
        gone = [each.id for each in twins if each.erased] or [entry.id]
        erasures.set_texts(db, gone, essays.texts(db, [kept[0].id])[0] if kept else "")
        if entry.rank is not None and not kept:
            erasures.forget_rank(db, project_id, entry.rank)
            rounds.after_reads(db, project)
        if not project.frozen_model:
            lanes.retrain(db, project_id)
        events.add(db, project_id, actor, action := f"Erased the essay {entry.name}.")
    _forget(store, Texts(texts).digests.tolist())
    return f"{action} {f'{kept[0].name} has the same text, and keeps it. ' if kept else ''}{ELSEWHERE}"


def delete_project(store: Store, project_id: int) -> str:
    """It goes from view at once. If this is cut short, the next import or deletion takes the rest."""
    with store.writing() as db:
        name = projects.get(db, project_id).name
        projects.update(db, project_id, ready=False, created_at=0)
        for kind in lanes.LANES.keys() - {lanes.SIMULATE}:
            jobs.forget(db, project_id, kind)
    digests: list[int] = []
    while True:
        with one_part(store) as db:
            texts = essays.texts(db, some := erasures.some_essays(db, project_id, ESSAYS_PER_PART))
            erasures.delete_essays(db, some)
            if not some:
                projects.discard_unpublished(db)
                break
        digests += Texts(texts).digests.tolist()
    _forget(store, digests)
    return f"Deleted the project {name!r}. {ELSEWHERE}"


def _forget(store: Store, digests: Iterable[int]) -> None:
    embeddings.forget(store.cache, set(digests))
    for checkpoint in store.cache.glob("*-checkpoint-*"):  # It has a network's vocabulary.
        checkpoint.unlink(missing_ok=True)
    shutil.rmtree(store.downloads, ignore_errors=True)  # A killed server can leave a backup there.
    store.scrub()
