"""The kinds of job, and the lane that each runs in. Each lane has a worker of its own."""

from annotate.store import jobs
from annotate.store.database import Database

ADVANCE = "advance"
SCORE_ALL = "score-all"
EMBED = "embed"
SIMULATE = "simulate"

# Rounds have a lane to themselves, so that scorers never wait behind long work.
ROUNDS = "rounds"
LANES = {ADVANCE: ROUNDS, SCORE_ALL: "background", EMBED: "encoder", SIMULATE: "simulations"}


def request(db: Database, subject_id: int, kind: str) -> None:
    jobs.request(db, subject_id, kind, LANES[kind])
