"""Essays that come after the project began. They are scored and screened, but never train or join the holdout."""

from collections.abc import Sequence

from annotate.errors import AnnotateError
from annotate.files.essays import Essay, is_blank
from annotate.files.table import MAX_ROWS
from annotate.project.jobs import lanes
from annotate.project.jobs.pacing import ESSAYS_PER_PART, one_part
from annotate.sampling import identity
from annotate.store import essays, events, flags
from annotate.store.database import Store
from annotate.store.essays import Entry

CHUNK = 2000


def add(store: Store, project_id: int, actor: str, new: Sequence[Essay]) -> str:
    """Those that are there already are passed over, so the same file can be given again."""
    with store.reading() as db:
        entries = essays.entries(db, project_id)
    known = _identities(store, entries)
    by_name = {entry.name: entry for entry in entries}
    for essay in new:
        if (old := by_name.get(essay.id)) and not old.erased and known[old.id] != identity(essay.text):
            raise AnnotateError(f"The project has another essay with the id {essay.id!r}, so nothing was added.")
    fresh = [essay for essay in new if essay.id not in by_name]
    if len(entries) + len(fresh) > MAX_ROWS:
        raise AnnotateError(f"A project can have {MAX_ROWS:,} essays at most, so nothing was added.")
    ranks = {known[entry.id]: entry.rank for entry in entries if entry.rank is not None and not entry.erased}
    for start in range(0, len(fresh), ESSAYS_PER_PART):
        with one_part(store) as db:
            count = essays.rank_count(db, project_id)
            for essay in fresh[start : start + ESSAYS_PER_PART]:
                if essays.exists(db, project_id, essay.id):
                    raise AnnotateError("Someone else is adding these essays too. Try again when they are done.")
                rank = None if is_blank(essay.text) else ranks.setdefault(identity(essay.text), count)
                essays.add(db, project_id, essay, rank, is_copy=rank not in (None, count), stratum=1)
                if rank is not None and rank != count:  # At once, or it could be delivered before it is screened.
                    flags.add_near_copy(db, project_id, rank)
                count += rank == count
            for kind in (lanes.WATCH, lanes.SCREEN, lanes.SCORE_ALL, lanes.DETECT):
                lanes.request(db, project_id, kind)
    action = f"Added late essays: {len(fresh):,}."
    if fresh:
        with store.writing() as db:
            events.add(db, project_id, actor, action)
    return action + f" Already there: {len(new) - len(fresh):,}." * (len(fresh) < len(new))


def _identities(store: Store, entries: Sequence[Entry]) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    for start in range(0, len(entries), CHUNK):
        ids = [entry.id for entry in entries[start : start + CHUNK]]
        with store.reading() as db:
            found.update(zip(ids, map(identity, essays.texts(db, ids)), strict=True))
    return found
