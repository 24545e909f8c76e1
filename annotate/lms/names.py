"""What the name of a file in a download says, and what a name may hold on the way back."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

# What a file is: the student's own, a page that the system made of what they typed, their link, or its receipt.
OWN, TYPED, LINK, RECEIPT = "own", "typed", "link", "receipt"
MAX_PIECE = 60
UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_GROUP = re.compile(
    r"(?i)(?<![^\W\d_])(groups?|teams?|grup(pe|p?o|a)|groupe|groep|équipe|equipo|группа|小组|グループ)(?![^\W\d_])"
)


class Owner(NamedTuple):
    """Whose a file is. `title` is the student's own name for it, and `work` its assignment where there are several.

    `attempt` is a number or a date. Of two uploads, the later has the greater `serial`.
    """

    id: str
    name: str = ""
    kind: str = OWN
    attempt: str = ""
    title: str = ""
    work: str = ""
    serial: int = 0


class Download(NamedTuple):
    """`owners` are by path, and `about` says what they were taken from. `caution` is about handing back.

    Where attempts are `cumulative`, each has only the files that the student added.
    """

    about: str
    owners: dict[str, Owner]
    caution: str = ""
    cumulative: bool = False


def are_groups(names: Collection[str]) -> bool:
    return 2 * sum(bool(_GROUP.search(name)) for name in names) > len(names)


def bare_id(spelled: str) -> str:
    """A spreadsheet may save 4100 as 4100.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", spelled)


def composed(name: str) -> str:
    """A Mac stores é as two characters."""
    return unicodedata.normalize("NFC", name).strip() or name


def safe(piece: str) -> str:
    """Moodle ignores a name that starts with a dot or a tilde."""
    return UNSAFE.sub("-", piece).lstrip(".~ ")[:MAX_PIECE] or "student"
