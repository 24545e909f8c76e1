"""Long writes are made in small parts, so that scorers can write in between."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from annotate.store import leases
from annotate.store.database import Database, Store

ESSAYS_PER_PART = 250
# Another process asks for SQLite's lock only this often, so it would miss a shorter gap.
GAP_SECONDS = 0.025
SCORING_SECONDS = 600


@contextmanager
def one_part(store: Store) -> Iterator[Database]:
    with store.writing() as db:
        yield db
        is_anyone_scoring = leases.last_served_at(db) > time.time() - SCORING_SECONDS
    if is_anyone_scoring:
        time.sleep(GAP_SECONDS)
