"""The kinds of job, and the lane that each runs in. Each lane has a worker of its own."""

from annotate.store import jobs
from annotate.store.database import Database

ADVANCE = "advance"
SCORE_ALL = "score-all"

# Rounds have a lane to themselves, so that scorers never wait behind long work.
LANES = {ADVANCE: "rounds", SCORE_ALL: "background"}


def request(db: Database, project_id: int, kind: str) -> None:
    jobs.request(db, project_id, kind, LANES[kind])
