"""Where gp-reader is likely to help, and what it would cost."""

from math import ceil

from annotate import learner
from annotate.models.signals import readers
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Quality
from annotate.store import essays
from annotate.store.database import Database

# Above this, length and wording already tell most of the score, and a reader adds .01 or so.
HELPS_BELOW = 0.72
FEWEST_UNREAD = 50
# On two cores, of an old processor and of a new one.
CHARACTERS_PER_MINUTE = (300_000, 800_000)


def offer(db: Database, ledger: Ledger, traits: list[Quality]) -> str | None:
    project, measured = ledger.project, [each.qwk.value for each in traits if each.qwk]
    is_going_on = not (project.is_frozen or project.all_by_hand or ledger.is_ready)
    if project.settings.model != learner.DEFAULT_MODEL or not is_going_on or min(measured, default=1) >= HELPS_BELOW:
        return None
    if ledger.rank_count - len(ledger.begun) < FEWEST_UNREAD:
        return None
    ids = essays.ids_by_rank(db, project.id, range(project.barred, project.barred + readers.FIRST_TEXTS))
    chosen, lengths = readers.for_pool(essays.beginnings(db, ids, readers.FIRST_CHARACTERS)), essays.lengths(db, ids)
    characters = sum(lengths) / len(lengths) * ledger.rank_count * (1.5 if chosen.meaning else 1)
    most, least = (ceil(characters / rate) for rate in CHARACTERS_PER_MINUTE)
    minutes = "a minute" if most == 1 else f"{least:,} to {max(most, least + 1):,} minutes"
    return (
        "A model that reads for meaning and control of the language, gp-reader, is likely to do better on these "
        f"essays. It downloads {sum(each.megabytes for each in chosen if each) / 1000:.1f} GB once, and then reads "
        f"for about {minutes} on a laptop. No essay leaves this machine, and scoring goes on meanwhile."
    )
