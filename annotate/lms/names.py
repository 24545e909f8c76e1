"""What the name of a file in a download says, and what a name may hold on the way back."""

import re
import unicodedata
from typing import NamedTuple

# What a file is: the student's own, a page that the system made of what they typed, their link, or its receipt.
OWN, TYPED, LINK, RECEIPT = "own", "typed", "link", "receipt"
MAX_PIECE = 60
UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')


class Owner(NamedTuple):
    """Of one student's attempts, the later has the greater `attempt`."""

    id: str
    name: str = ""
    kind: str = OWN
    attempt: str = ""


def composed(name: str) -> str:
    """A Mac stores é as two characters."""
    return unicodedata.normalize("NFC", name).strip() or name


def safe(piece: str) -> str:
    """Moodle ignores a name that starts with a dot or a tilde."""
    return UNSAFE.sub("-", piece).lstrip(".~ ")[:MAX_PIECE] or "student"
