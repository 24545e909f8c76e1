"""A scorer's earlier comments for students, to use again.

Scorers press a comment's key without looking, so a key that has been given out never adds another.
"""

from collections import defaultdict
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

from annotate.domain import comments
from annotate.store import Database, people, reads

MAX_OFFERED = 200
# The first comments get the digits. The letters are kept for later ones that are used again.
DIGITS, LETTERS = "123456789", ascii_lowercase


@dataclass(frozen=True)
class Earlier:
    text: str
    key: str | None


@dataclass(frozen=True)
class Bank:
    comments: list[Earlier]


class _Use(NamedTuple):
    read_id: int
    line: int


def of_scorer(db: Database, project_id: int, person_id: int) -> Bank:
    """Each line counts by itself. Those with keys come first, then the most used, and of those the newest."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    for read_id, comment in reads.student_comments_by(db, project_id, person_id).items():
        for place, text in enumerate(_lines(comment)):
            uses[text].append(_Use(read_id, place))
    keys = _keys(db, project_id, person_id, uses)
    keyed = sorted(uses.keys() & keys.keys(), key=keys.__getitem__)
    others = sorted(uses.keys() - keys.keys(), key=lambda text: (len(uses[text]), uses[text][0]), reverse=True)
    return Bank([Earlier(text, keys.get(text)) for text in [*keyed, *others][:MAX_OFFERED]])


def _keys(db: Database, project_id: int, person_id: int, uses: dict[str, list[_Use]]) -> dict[str, str]:
    """By comment. Those that are due a key get one."""
    given = people.comment_keys(db, project_id, person_id)
    keys = {_lines(each.comment)[each.line]: each.key for each in given if each.comment}
    taken = {each.key for each in given}
    free = [key for key in DIGITS + LETTERS if key not in taken]
    for text, own in uses.items():
        if free and text not in keys and (free[0] in DIGITS or len(own) > 1):
            keys[text] = free.pop(0)
            people.add_comment_key(db, project_id, person_id, keys[text], *own[0])
    return keys


def _lines(comment: str) -> list[str]:
    return list(filter(None, map(comments.reusable, comments.lines(comment))))
