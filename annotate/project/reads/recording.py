"""Store a read, whether it came from the browser or from a file."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.errors import AnnotateError
from annotate.store import essays, queue, reads, rereads, rounds
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.reads import ADJUDICATION, FIRST, INDEPENDENT, QUEUE, REVIEW, SECOND, Judgement, Read

MAX_COMMENT_CHARACTERS = 5000
CORRECTED, UNCHANGED = "corrected", "unchanged"

# A person has one standing read of an essay among these purposes, and one of each other purpose.
_LIVE_WORK = (*INDEPENDENT, REVIEW)
_WHAT_A_READ_SAYS = ("points", "code", "comment", "student_comment", "errors")


def checked_comment(comment: str) -> str:
    if len(comment) > MAX_COMMENT_CHARACTERS:
        raise AnnotateError(f"A comment can have {MAX_COMMENT_CHARACTERS:,} characters at most.")
    return comment.strip()


def own_read(db: Database, essay_id: int, person_id: int, purpose: str = FIRST) -> Read | None:
    return _own(reads.of_essay(db, essay_id), person_id, purpose)


def says_the_same(read: Read, judgement: Judgement) -> bool:
    return all(getattr(read, field) == getattr(judgement, field) for field in _WHAT_A_READ_SAYS)


def was_withdrawn(db: Database, essay_id: int, person_id: int) -> bool:
    every = reads.history_of_essay(db, essay_id)
    return any(r.person_id == person_id and r.status == "withdrawn" and r.purpose in _LIVE_WORK for r in every)


def store_read(db: Database, project: Project, judgement: Judgement, purpose: str = FIRST) -> str:
    """Returns the purpose that it got, or CORRECTED, or UNCHANGED if it was there already."""
    if essays.is_erased(db, judgement.essay_id):
        judgement = replace(judgement, comment="", student_comment="", errors=None)
    standing = reads.of_essay(db, judgement.essay_id)
    own = _own(standing, judgement.person_id, purpose)
    independent = [read for read in standing if read.purpose in INDEPENDENT]
    if own and own.purpose == REVIEW and not independent:  # The read that it checked was withdrawn.
        reads.add(db, project, judgement, FIRST, replaces=own.id)
        return FIRST
    if own:
        is_overruled = any(read.purpose == purpose == ADJUDICATION and read.id > own.id for read in standing)
        if says_the_same(own, judgement) and not is_overruled:
            return UNCHANGED
        reads.add(db, project, judgement, own.purpose, replaces=own.id)
        return CORRECTED
    if purpose in _LIVE_WORK:
        purpose = _purpose_now(db, project, judgement.essay_id, purpose, independent)
    if purpose == rereads.purpose_of(db, judgement.essay_id):
        rereads.drop(db, judgement.essay_id)
    reads.add(db, project, judgement, purpose)
    return purpose


def _own(standing: Sequence[Read], person_id: int, purpose: str) -> Read | None:
    family = _LIVE_WORK if purpose in _LIVE_WORK else (purpose,)
    return next((read for read in reversed(standing) if read.person_id == person_id and read.purpose in family), None)


def _purpose_now(db: Database, project: Project, essay_id: int, served_as: str, earlier: Sequence[Read]) -> str:
    """It depends on what is there when the read arrives, more than on why the essay was served."""
    if not earlier:
        is_queued = served_as == QUEUE or queue.has(db, essay_id)
        return QUEUE if is_queued and not rounds.wants(db, project.id, essay_id) else FIRST
    if served_as == REVIEW:
        return REVIEW
    is_from_queue = all(read.purpose == QUEUE for read in earlier)
    return rereads.purpose_of(db, essay_id) or (QUEUE if is_from_queue else SECOND)
