"""A scorer's earlier comments for students, to use again."""

from collections import Counter
from dataclasses import dataclass

from annotate.store import reads
from annotate.store.database import Database

MAX_OFFERED = 200


@dataclass(frozen=True)
class Earlier:
    """`since` rises in the order of first use, which keeps a comment's place on the screen steady."""

    text: str
    since: int


@dataclass(frozen=True)
class Bank:
    comments: list[Earlier]


def of_scorer(db: Database, project_id: int, person_id: int) -> Bank:
    """Each line counts by itself. The most used come first, and of those the newest."""
    comments = reads.student_comments_by(db, project_id, person_id)
    uses = Counter(line.strip() for comment in comments for line in comment.splitlines() if line.strip())
    every = [Earlier(text, since) for since, text in enumerate(uses)]
    every.sort(key=lambda each: (uses[each.text], each.since), reverse=True)
    return Bank(every[:MAX_OFFERED])
