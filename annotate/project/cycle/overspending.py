"""Cut an open round down to what the budget pays for, once that has shrunk."""

import time
from collections.abc import Sequence

from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.cycle import rounds
from annotate.project.reads.ledger import Ledger
from annotate.store import leases
from annotate.store import rounds as stored_rounds


def cut(edit: Edit) -> None:
    _keep(edit, rounds.affordable(edit.db, Ledger.load(edit.db, edit.current)))


def cut_items(edits: Sequence[Edit]) -> int:
    """For a test's budget. The largest rounds give way first. Returns how many answers were left out."""
    db, items = edits[0].db, [edit.current for edit in edits]
    if not (items[0].item and items[0].item.budget):
        return 0
    sizes = [len(stored_rounds.unread_ranks(db, item.id)) for item in items]
    per_text = 1 + max(item.policy.second_share for item in items)
    room = max(int((rounds.left_in_the_test(db, items[0].item) + sum(sizes)) / per_text), 0)
    for _ in range(sum(sizes) - room):
        sizes[sizes.index(max(sizes))] -= 1
    return sum(map(_keep, edits, sizes))


def _keep(edit: Edit, room: int) -> int:
    """A smaller round takes its place, so that a batch which is already out still counts as the plan's reads.

    Essays that are on someone's screen stay first. An audit is the lead's own choice, and is never cut.
    """
    db, project = edit.db, edit.current
    latest = stored_rounds.latest(db, project.id)
    if latest is None or not latest.is_open or project.is_frozen:
        return 0
    unread = [each.essay_id for each in stored_rounds.unread(db, latest.id)]
    if len(unread) <= room:
        return 0
    on_screen = {lease.essay_id for lease in leases.running(db, project.id, time.time())}
    kept = sorted(unread, key=lambda each: each not in on_screen)[:room]
    rounds.close_open(db, project)
    if kept:
        rounds.open_or_extend(db, project.id, latest.strategy, kept)
    said = f"Closed round {latest.number}. The budget pays for {room:,} of its {len(unread):,} unread essays."
    edit.make(changes.END_ROUND, said)
    return len(unread) - room
