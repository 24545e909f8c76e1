"""Draw the essays that get a second read."""

import math

import numpy as np

from annotate.store import reads, rereads, rounds
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.purposes import Purpose

# The holdout is where people are compared with the machine, so its essays are so many times as likely.
HOLDOUT_WEIGHT = 4
FEW_READS = 256


def is_draw_due(db: Database, project: Project) -> bool:
    """After a first read. A draw goes through every read, so it is made only each time that they grow by about 5%."""
    latest, made = rounds.latest(db, project.id), reads.count(db, project.id)
    return latest is None or not latest.is_open or made < FEW_READS or made % 2 ** (made.bit_length() - 5) == 0


def draw(db: Database, project: Project) -> None:
    """Bring second reads, made and awaited, up to the lead's share of the essays read. No score plays a part."""
    policy = project.policy
    if not policy.second_share:
        return
    ids, ranks, has_second, is_example = rereads.standing(db, project.id).T
    read, twice = len(ids), int(has_second.sum())
    wanted = math.ceil(round(policy.second_share * read, 6)) - twice
    # Scorers have seen the scores of examples, so those are read again only where the rule needs it.
    once = (has_second == 0) & ((is_example == 0) | policy.reads_twice)
    if wanted > 0 and once.any():
        ids, ranks = ids[once], ranks[once]
        weights = np.where(ranks < project.settings.holdout, HOLDOUT_WEIGHT, 1)
        rng = np.random.default_rng([project.seed, read, twice])
        chosen = rng.choice(ids, min(wanted, len(ids)), replace=False, p=weights / weights.sum())
        rereads.add(db, project.id, chosen.tolist(), Purpose.SECOND)


def redraw(db: Database, project: Project) -> None:
    """An audit's second reads stay."""
    if not project.is_frozen:
        rereads.drop_seconds(db, project.id)
        rereads.drop_unread(db, project.id)
    draw(db, project)
