"""Store a read, from the browser or from a file, and find the errors that readers marked."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.domain import Judgement, Marked, Project, Purpose, Read
from annotate.errors import AnnotateError
from annotate.services.reads import appeal_reads
from annotate.services.reads.ledger import Ledger
from annotate.store import Database, essays, queue, reads, replies, rereads, rounds

MAX_COMMENT_CHARACTERS = 5000
CORRECTED, UNCHANGED = "corrected", "unchanged"

_WHAT_A_READ_SAYS = ("points", "code", "comment", "student_comment", "errors", "ticks")


def checked_comment(comment: str) -> str:
    if len(comment) > MAX_COMMENT_CHARACTERS:
        raise AnnotateError(f"A comment can have {MAX_COMMENT_CHARACTERS:,} characters at most.")
    return comment.strip()


def own_read(db: Database, essay_id: int, person_id: int, purpose: Purpose = Purpose.FIRST) -> Read | None:
    return _own(reads.of_essay(db, essay_id), person_id, purpose)


def says_the_same(read: Read, judgement: Judgement) -> bool:
    return all(getattr(read, field) == getattr(judgement, field) for field in _WHAT_A_READ_SAYS)


def was_withdrawn(db: Database, essay_id: int, person_id: int) -> bool:
    every = reads.history_of_essay(db, essay_id)
    return any(r.person_id == person_id and r.status == "withdrawn" and r.purpose.is_blind for r in every)


def store_read(db: Database, project: Project, judgement: Judgement, purpose: Purpose = Purpose.FIRST) -> str:
    """Returns the purpose that it got, or CORRECTED, or UNCHANGED if it was there already."""
    if essays.is_erased(db, judgement.essay_id):
        judgement = replace(judgement, comment="", student_comment="", errors=None)
    standing = reads.of_essay(db, judgement.essay_id)
    own = _own(standing, judgement.person_id, purpose)
    independent = [read for read in standing if read.purpose.is_independent]
    if own and own.purpose == Purpose.REVIEW and not independent:  # The read that it checked was withdrawn.
        reads.add(db, project, judgement, Purpose.FIRST, replaces=own.id)
        return Purpose.FIRST
    if own:
        is_overruled = any(read.purpose == purpose == Purpose.ADJUDICATION and read.id > own.id for read in standing)
        if says_the_same(own, judgement) and not is_overruled:
            return UNCHANGED
        reads.add(db, project, replace(judgement, suggested=own.suggested), own.purpose, replaces=own.id)
        appeal_reads.follow(db, project, judgement.essay_id)
        return CORRECTED
    if purpose.is_blind:
        purpose = _purpose_now(db, project, judgement.essay_id, purpose, independent)
    if purpose == Purpose.FIRST or (purpose.is_blind and judgement.upload_id):  # Several may fill in one batch.
        judgement = replace(judgement, suggested=replies.suggested(db, judgement.essay_id))
    awaited = rereads.purpose_of(db, judgement.essay_id)
    if purpose == awaited or (awaited == Purpose.TRAIT and purpose.is_independent):
        rereads.drop(db, judgement.essay_id)
    reads.add(db, project, judgement, purpose)
    appeal_reads.follow(db, project, judgement.essay_id)
    return purpose


def _own(standing: Sequence[Read], person_id: int, purpose: Purpose) -> Read | None:
    """A person has one standing blind read of an essay, and one of each other purpose."""
    theirs = (read for read in reversed(standing) if read.person_id == person_id)
    return next(
        (read for read in theirs if read.purpose == purpose or (read.purpose.is_blind and purpose.is_blind)), None
    )


def _purpose_now(db: Database, project: Project, essay_id: int, served_as: Purpose, earlier: Sequence[Read]) -> Purpose:
    """It depends on what is there when the read arrives, more than on why the essay was served."""
    if not earlier:
        is_queued = served_as == Purpose.QUEUE or queue.has(db, essay_id)
        return Purpose.QUEUE if is_queued and not rounds.wants(db, project.id, essay_id) else Purpose.FIRST
    if served_as == Purpose.REVIEW:
        return Purpose.REVIEW
    is_from_queue = all(read.purpose == Purpose.QUEUE for read in earlier)
    return rereads.purpose_of(db, essay_id) or (Purpose.QUEUE if is_from_queue else Purpose.SECOND)


def marked_up(standing: Sequence[Read]) -> list[Read]:
    """Of an essay's reads, those that marked its errors, or said that it has none."""
    return [read for read in standing if read.errors is not None and read.purpose.is_blind]


def marked_training_essays(db: Database, ledger: Ledger) -> list[tuple[str, list[Read]]]:
    """The text of each that someone marked up, with those reads."""
    found = [reads for case in ledger.training if (reads := marked_up(case.compared))]
    return list(zip(essays.texts(db, [reads[0].essay_id for reads in found]), found, strict=True))


def marks_for_training(db: Database, ledger: Ledger) -> list[Marked]:
    """A model learns from the first reader who marked each essay."""
    return [Marked(text, reads[0].errors) for text, reads in marked_training_essays(db, ledger)]
