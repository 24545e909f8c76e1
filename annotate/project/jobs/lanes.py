"""The kinds of job, and the lane that each runs in. Each lane has a worker of its own."""

from annotate.errors import AnnotateError
from annotate.store import jobs
from annotate.store.database import Database, Store

ADVANCE = "advance"
SETTLE = "settle"
SCORE_ALL = "score-all"
EMBED = "embed"
FIT = "fit"
TRAIN_DETECTOR = "train-detector"
DETECT = "detect"
FIND_SLIPS = "find-slips"
WEIGH_SIGNALS = "weigh-signals"
ASK_LLM = "ask-llm"
SCREEN = "screen"
WATCH = "watch"
BALANCE = "balance"
SIMULATE = "simulate"

# Rounds have a lane to themselves, so that scorers never wait behind long work.
ROUNDS = "rounds"
LANES = {
    ADVANCE: ROUNDS,
    SETTLE: ROUNDS,
    SCORE_ALL: "background",
    FIND_SLIPS: "background",
    WEIGH_SIGNALS: "background",
    ASK_LLM: "llm",
    SCREEN: "screening",
    WATCH: "screening",
    EMBED: "encoder",
    FIT: "encoder",
    TRAIN_DETECTOR: "detector",
    DETECT: "detector",
    BALANCE: "tests",
    SIMULATE: "simulations",
}
OF_PROJECTS = [kind for kind in LANES if kind != SIMULATE]


class Cancelled(Exception):
    """The lead no longer wants what a running job is making."""


def request(db: Database, subject_id: int, kind: str) -> None:
    jobs.request(db, subject_id, kind, LANES[kind])


def request_for_a_page(store: Store, project_id: int, kind: str, failure: str) -> None:
    """A page asks each time that it is drawn, so a job that failed is not started again. `failure` takes its error."""
    with store.writing() as db:
        if not jobs.unfinished(db, project_id, kind):
            if error := jobs.last_error(db, project_id, kind):
                raise AnnotateError(failure.format(error))
            request(db, project_id, kind)
