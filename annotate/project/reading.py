"""Store a read, whether it came from the browser or from a file."""

from annotate.store import reads
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.reads import Judgement, Read

MAX_COMMENT_CHARACTERS = 5000


def own_read(db: Database, essay_id: int, person_id: int) -> Read | None:
    return next((read for read in reads.of_essay(db, essay_id) if read.person_id == person_id), None)


def store_read(db: Database, project: Project, judgement: Judgement) -> str:
    """Returns what it was: 'first', 'second', 'corrected', or 'unchanged' if it was there already."""
    if own := own_read(db, judgement.essay_id, judgement.person_id):
        if (own.point, own.comment, own.errors) == (judgement.point, judgement.comment, judgement.errors):
            return "unchanged"
        reads.add(db, project, judgement, own.purpose, replaces=own.id)
        return "corrected"
    purpose = "second" if reads.of_essay(db, judgement.essay_id) else "first"
    reads.add(db, project, judgement, purpose)
    return purpose
