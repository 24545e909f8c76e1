"""Open and close rounds. Nothing here fits a model, so the web process may call it."""

import math
import sys
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from annotate.domain import Item, Project, Purpose
from annotate.errors import NotInItem
from annotate.services import changes, lanes
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, ledger_cache, pending
from annotate.store import (
    Database,
    Store,
    appeals,
    deliveries,
    essays,
    events,
    exams,
    jobs,
    leases,
    projects,
    queue,
    reads,
    rereads,
    rounds,
    versions,
)
from annotate.store.rounds import Round

# How long scorers wait for the worker before they get a random batch.
PATIENCE_SECONDS = 20.0
# The holdout is where people are compared with the machine, so its essays are so many times as likely.
HOLDOUT_WEIGHT = 4
FEW_READS = 256
USUAL_SECOND_SHARE = 0.1


def affordable(db: Database, ledger: Ledger) -> int:
    """How many more essays the budget pays for, with their second reads and those that are still to come."""
    project = ledger.project
    left = ledger.reads_left - len(list(rereads.waiting(db, project.id)))
    if project.item and project.item.budget:
        left = min(left, left_in_the_test(db, project.item) + len(rounds.unread_ranks(db, project.id)))
    return max(int(left / (1 + project.policy.second_share)), 0)


def left_in_the_test(db: Database, item: Item) -> int:
    """Of a test's budget, once its items have had the reads that they wait for."""
    ids = exams.item_ids(db, item.exam_id)
    promised = sum(len(rounds.unread_ranks(db, each)) + len(list(rereads.waiting(db, each))) for each in ids)
    return (item.budget or 0) - sum(exams.reads_by_item(db, item.exam_id).values()) - promised


def open_round(db: Database, ledger: Ledger, picks: Sequence[int], strategy: str) -> None:
    """Mix the picked ranks with the next holdout essays. Nothing opens past the budget, or once frozen.

    When pool and holdout are used up, the reserve and the late essays follow, so that people can read them all.
    """
    project, settings = ledger.project, ledger.project.settings
    again = [rank for rank in ledger.requeued if rank >= project.barred]
    picks = [rank for rank in dict.fromkeys([*picks, *again]) if rank not in ledger.closed]
    holdout = ledger.unread_holdout[: max(settings.batch_size, -(-settings.holdout // 2))]
    holdout = sorted({*holdout, *(rank for rank in ledger.requeued if rank < project.barred)})
    if not (picks or holdout):
        picks = next_unread(ledger, chain(ledger.reserve, range(project.pool_end, ledger.rank_count)))
    room = affordable(db, ledger)
    holdout = holdout[: max(room - len(picks), room // 2)]
    picks = picks[: room - len(holdout)]
    if project.is_learning and (picks or holdout):
        number = _next_number(db, project.id)
        rounds.add(db, project.id, number, strategy, _mixed(db, ledger, number, [*picks, *holdout]))


def open_planned(db: Database, ledger: Ledger, reasons: Mapping[int, str], strategy: str) -> None:
    """With these ranks, by why each is read. The round is named for the strategy only if that picked some."""
    project = ledger.project
    ranks = [rank for rank in reasons if rank not in ledger.closed][: affordable(db, ledger)]
    if ranks and not project.is_frozen:
        number, random = _next_number(db, project.id), [rank for rank in ranks if reasons[rank] == "random"]
        name = strategy if "strategy" in reasons.values() else reasons[ranks[0]]
        rounds.add(db, project.id, number, name, _mixed(db, ledger, number, ranks, random))


def _next_number(db: Database, project_id: int) -> int:
    latest = rounds.latest(db, project_id)
    return latest.number + 1 if latest else 1


def last_closed(latest: Round | None) -> int:
    """The number of the last round that is over, or 0."""
    return latest.number - latest.is_open if latest else 0


def after_taking_back(db: Database, project: Project, again: Collection[int] = (), first: Sequence[int] = ()) -> None:
    """After reads were withdrawn, restored or undone. Essays that lost their reads join the open round, or the next.

    `again` has the ranks of any others that should. Those that are to be read `first` head a round of their own.
    """
    in_use = versions.latest(db, project.id)
    versions.retire(db, project.id, reads.withdrawn_ids(db, project.id))
    if versions.latest(db, project.id) != in_use:
        changes.set_off(db, project.id, changes.LOSE_MODEL)
    if first:
        _put_first(db, Ledger.load(db, projects.get(db, project.id)), first)
    if (latest := rounds.latest(db, project.id)) and latest.is_open:
        ledger = Ledger.load(db, project)
        lost = sorted({*(() if project.is_frozen else ledger.requeued), *again} - ledger.closed)
        rounds.assign(db, latest.id, _mixed(db, ledger, latest.number, lost))
    redraw_second_reads(db, project)
    after_reads(db, project)


def _put_first(db: Database, ledger: Ledger, ranks: Sequence[int]) -> None:
    project, latest = ledger.project, rounds.latest(db, ledger.project.id)
    if ids := essays.ids_by_rank(db, project.id, paid_for(db, ledger, [r for r in ranks if r not in ledger.closed])):
        others = [each.essay_id for each in rounds.unread(db, latest.id)] if latest and latest.is_open else []
        close_open(db, project)
        open_or_extend(db, project.id, "again", [*ids, *others])


def open_if_none(db: Database, project: Project) -> None:
    """After a change that may give a project with no open round something to read."""
    latest = rounds.latest(db, project.id)
    if latest is None or not latest.is_open:
        changes.set_off(db, project.id, changes.END_ROUND)


def extend(db: Database, ledger: Ledger, ranks: Sequence[int]) -> None:
    """Add these to the open round, if there is one, as far as the budget goes."""
    if (latest := rounds.latest(db, ledger.project.id)) and latest.is_open:
        rounds.assign(db, latest.id, _mixed(db, ledger, latest.number, paid_for(db, ledger, ranks)))


def open_or_extend(db: Database, project_id: int, strategy: str, essay_ids: Sequence[int]) -> None:
    if (latest := rounds.latest(db, project_id)) and latest.is_open:
        rounds.assign(db, latest.id, essay_ids)
    else:
        rounds.add(db, project_id, _next_number(db, project_id), strategy, essay_ids)


def close_open(db: Database, project: Project) -> None:
    if (latest := rounds.latest(db, project.id)) and latest.is_open:
        rounds.close(db, latest.id)
        draw_second_reads(db, project)


def paid_for(db: Database, ledger: Ledger, ranks: Sequence[int]) -> list[int]:
    """Those that the open round lacks, as far as the budget goes once that round is read."""
    unread = rounds.unread_ranks(db, ledger.project.id)
    return [rank for rank in ranks if rank not in unread][: max(affordable(db, ledger) - len(unread), 0)]


def _mixed(
    db: Database, ledger: Ledger, number: int, ranks: Sequence[int], random: Sequence[int] | None = None
) -> list[int]:
    """Shuffled, but the `random` ones keep their order, so that what has been read of them is always a random sample.

    By default those are all that the holdout can reach, and its reserve.
    """
    project = ledger.project
    order = np.random.default_rng([project.seed, number]).permutation(np.array(ranks, int))
    if random is None:
        random = sorted(rank for rank in ranks if rank < max(ledger.holdout_end, project.barred))
    order[np.isin(order, random)] = random
    return essays.ids_by_rank(db, project.id, order.tolist())


def next_unread(ledger: Ledger, ranks: Iterable[int]) -> list[int]:
    return list(islice((rank for rank in ranks if rank not in ledger.closed), ledger.project.settings.batch_size))


def is_overdue(db: Database, project_id: int) -> bool:
    latest = rounds.latest(db, project_id)
    if latest is None or latest.closed_at is None or time.time() - latest.closed_at <= PATIENCE_SECONDS:
        return False
    return is_training(db, project_id)


def is_training(db: Database, project_id: int) -> bool:
    job = jobs.latest(db, project_id, lanes.ADVANCE)
    return job is not None and job.state != "done"


def open_stopgap(store: Store, project_id: int) -> None:
    """Keep scorers busy while training is slow, or the worker is down."""
    with ledger_cache.writing(store, project_id) as (db, ledger):
        if is_overdue(db, project_id):
            open_random(db, ledger)


def open_random(db: Database, ledger: Ledger) -> None:
    """For when no model can pick. A project that was last found ready needs none.

    The pool is in random order already, so its first unread essays are a random batch.
    """
    if ledger.project.all_by_hand or not ledger.is_ready:
        open_round(db, ledger, next_unread(ledger, ledger.project.pool), "random")


def after_reads(db: Database, project: Project, draw: bool = True) -> None:
    """Close the round if it is complete, and have the worker learn from whatever no open round will pass on.

    Without `draw`, second reads are drawn only if the round closes.
    """
    if draw:
        draw_second_reads(db, project)
    if (latest := rounds.latest(db, project.id)) and latest.is_open and rounds.has_unread(db, latest.id):
        return
    close_open(db, project)
    changes.set_off(db, project.id, changes.END_ROUND)


def close_early(edit: Edit, number: int | None = None) -> None:
    """Unread essays go back to the pool or the holdout's queue, but those that nobody can read are set aside.

    `number` guards against closing a round that opened since the lead last looked.
    """
    db, project = edit.db, edit.project
    latest = rounds.latest(db, project.id)
    if latest is None or not latest.is_open or number not in (None, latest.number):
        raise NotInItem("That round is not open.")
    unread = len(rounds.unread(db, latest.id))
    if unreadable := pending.stuck_in_round(db, Ledger.load(db, project), latest):
        _set_aside(edit, [each.name for each in unreadable])
    close_open(db, project)
    edit.make(changes.END_ROUND, f"Closed round {latest.number} early. Essays left unread: {unread:,}.")


def set_aside(edit: Edit, names: Sequence[str]) -> None:
    """Serve these essays no more. A holdout essay that still lacks a read leaves the holdout."""
    _set_aside(edit, names)
    after_reads(edit.db, edit.project)


def _set_aside(edit: Edit, names: Sequence[str]) -> None:
    essays.set_aside(edit.db, [essays.named(edit.db, edit.project.id, name).id for name in names])
    edit.make(changes.SET_ASIDE, f"Set aside {', '.join(names)}.")


def awaited(db: Database, ledger: Ledger) -> set[int]:
    """The ranks that someone is due to read blind: in the open round, the holdout or the queue, or again."""
    project = ledger.project
    ids = [task.essay_id for task in (*rereads.waiting(db, project.id), *queue.waiting(db, project))]
    ranks = {each.rank for each in essays.by_id(db, [*ids, *appeals.unread(db, project.id)]) if each.rank is not None}
    return ranks | rounds.unread_ranks(db, project.id) | set(() if project.is_frozen else ledger.unread_holdout)


def is_draw_due(db: Database, project: Project) -> bool:
    """After a first read. A draw goes through every read, so it is made only each time that they grow by about 5%."""
    latest, made = rounds.latest(db, project.id), reads.count(db, project.id)
    return latest is None or not latest.is_open or made < FEW_READS or made % 2 ** (made.bit_length() - 5) == 0


def ask_for_traits(db: Database, ledger: Ledger) -> None:
    """Have people score the traits that the machine does not, of every text that it scored. No budget cuts those."""
    project = ledger.project
    rereads.drop_all(db, project.id, Purpose.TRAIT)
    ranks = sorted({*pending.lacking_traits(db, ledger).values()} - rounds.unread_ranks(db, project.id))
    rereads.add(db, project.id, essays.ids_by_rank(db, project.id, ranks), Purpose.TRAIT)


def drop_half_scores(db: Database, project: Project) -> None:
    """Those that still wait for a trait have not gone out, and the goal under which they were given is over."""
    rereads.drop_all(db, project.id, Purpose.TRAIT)
    deliveries.drop(db, pending.lacking_traits(db, Ledger.load(db, project)))


def follow_the_team(db: Database, project: Project) -> Project:
    """Two scorers check each other, unless the lead has chosen otherwise."""
    if (
        project.has_own_share
        or project.policy.second_share
        or not project.is_learning
        or reads.team_size(db, project.id) < 2
    ):
        return project
    if not projects.get(db, project.id).policy.second_share:
        projects.update(db, project.id, second_share=USUAL_SECOND_SHARE)
        events.add(db, project.id, "Annotate", f"Set second reads: {USUAL_SECOND_SHARE:.0%}, as there are two scorers.")
    return projects.get(db, project.id)


def draw_second_reads(db: Database, project: Project) -> None:
    """Bring second reads, made and awaited, up to the lead's share of the essays read. No score plays a part."""
    policy = follow_the_team(db, project).policy
    if not policy.second_share:
        return
    ids, ranks, has_second, is_example = rereads.standing(db, project.id).T
    read, twice = len(ids), int(has_second.sum())
    wanted = math.ceil(round(policy.second_share * read, 6)) - twice
    if not project.has_own_share:  # The open round was sized before there were any.
        wanted = min(wanted, _unpromised(db, project))
    # Scorers have seen the scores of examples, so those are read again only where the rule needs it.
    once = (has_second == 0) & ((is_example == 0) | policy.reads_twice)
    if wanted > 0 and once.any():
        ids, ranks = ids[once], ranks[once]
        weights = np.where(ranks < project.settings.holdout, HOLDOUT_WEIGHT, 1)
        rng = np.random.default_rng([project.seed, read, twice])
        chosen = rng.choice(ids, min(wanted, len(ids)), replace=False, p=weights / weights.sum())
        rereads.add(db, project.id, chosen.tolist(), Purpose.SECOND)


def _unpromised(db: Database, project: Project) -> int:
    promised = (
        reads.count(db, project.id)
        + len(rounds.unread_ranks(db, project.id))
        + len(list(rereads.waiting(db, project.id)))
    )
    left = project.budget - promised if project.budget else sys.maxsize
    return min(left, left_in_the_test(db, project.item)) if project.item and project.item.budget else left


def redraw_second_reads(db: Database, project: Project) -> None:
    """An audit's second reads stay."""
    if not project.is_frozen:
        rereads.drop_all(db, project.id, Purpose.SECOND)
        rereads.drop_unread(db, project.id)
    draw_second_reads(db, project)


def cut_to_budget(edit: Edit) -> None:
    _keep(edit, affordable(edit.db, Ledger.load(edit.db, edit.current)))


def cut_items_to_budget(edits: Sequence[Edit]) -> int:
    """For a test's budget. The largest rounds give way first. Returns how many answers were left out."""
    db, items = edits[0].db, [edit.current for edit in edits]
    if not (items[0].item and items[0].item.budget):
        return 0
    sizes = [len(rounds.unread_ranks(db, item.id)) for item in items]
    per_text = 1 + max(item.policy.second_share for item in items)
    room = max(int((left_in_the_test(db, items[0].item) + sum(sizes)) / per_text), 0)
    for _ in range(sum(sizes) - room):
        sizes[sizes.index(max(sizes))] -= 1
    return sum(map(_keep, edits, sizes))


def _keep(edit: Edit, room: int) -> int:
    """A smaller round takes its place, so that a batch which is already out still counts as the plan's reads.

    Essays that are on someone's screen stay first. An audit is the lead's own choice, and is never cut.
    """
    db, project = edit.db, edit.current
    latest = rounds.latest(db, project.id)
    if latest is None or not latest.is_open or project.is_frozen:
        return 0
    unread = [each.essay_id for each in rounds.unread(db, latest.id)]
    if len(unread) <= room:
        return 0
    on_screen = {lease.essay_id for lease in leases.running(db, project.id, time.time())}
    kept = sorted(unread, key=lambda each: each not in on_screen)[:room]
    close_open(db, project)
    if kept:
        open_or_extend(db, project.id, latest.strategy, kept)
    said = f"Closed round {latest.number}. The budget pays for {room:,} of its {len(unread):,} unread essays."
    edit.make(changes.END_ROUND, said)
    return len(unread) - room
