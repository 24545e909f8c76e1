"""Store a read, whether it came from the browser or from a file."""

from dataclasses import replace

from annotate.errors import AnnotateError
from annotate.store import essays, reads, rereads
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.reads import ADJUDICATION, FIRST, QUALIFICATION, QUEUE, REVIEW, SECOND, VALIDITY, Judgement, Read

MAX_COMMENT_CHARACTERS = 5000

# A person has one standing read of an essay in each of these families.
_FAMILY = {FIRST: FIRST, SECOND: FIRST, REVIEW: FIRST} | {
    each: each for each in (ADJUDICATION, VALIDITY, QUALIFICATION, QUEUE)
}


def checked_comment(comment: str) -> str:
    if len(comment) > MAX_COMMENT_CHARACTERS:
        raise AnnotateError(f"A comment can have {MAX_COMMENT_CHARACTERS:,} characters at most.")
    return comment.strip()


def own_read(db: Database, essay_id: int, person_id: int, purpose: str = FIRST) -> Read | None:
    own = (read for read in reversed(reads.of_essay(db, essay_id)) if read.person_id == person_id)
    return next((read for read in own if _FAMILY[read.purpose] == _FAMILY[purpose]), None)


def store_read(db: Database, project: Project, judgement: Judgement, purpose: str = FIRST) -> str:
    """Returns the purpose that it got, or 'corrected', or 'unchanged' if it was there already.

    Whether a read is the first or the second depends on what is there when it arrives, not on why it was served.
    """
    if essays.is_erased(db, judgement.essay_id):
        judgement = replace(judgement, comment="", errors=None)
    own = own_read(db, judgement.essay_id, judgement.person_id, purpose)
    is_unread = not any(read.purpose in (FIRST, SECOND) for read in reads.of_essay(db, judgement.essay_id))
    if own and own.purpose == REVIEW and is_unread:  # The read that it checked was withdrawn.
        reads.add(db, project, judgement, FIRST, replaces=own.id)
        return FIRST
    if own:
        fields = ("points", "code", "comment", "errors")
        is_last = purpose != ADJUDICATION or own.id == max(
            read.id for read in reads.of_essay(db, own.essay_id) if read.purpose == ADJUDICATION
        )
        if is_last and all(getattr(own, field) == getattr(judgement, field) for field in fields):
            return "unchanged"
        reads.add(db, project, judgement, own.purpose, replaces=own.id)
        return "corrected"
    if _FAMILY[purpose] == FIRST:
        if is_unread:
            purpose = FIRST
        elif purpose != REVIEW:
            purpose = rereads.purpose_of(db, judgement.essay_id) or SECOND
    if purpose == rereads.purpose_of(db, judgement.essay_id):
        rereads.drop(db, judgement.essay_id)
    reads.add(db, project, judgement, purpose)
    return purpose
