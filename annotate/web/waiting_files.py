"""Gradebooks that a lead has uploaded, from the page that took them to the route that gives them back.

They are held in memory alone. The page hands one in again whenever it runs, and the grades are filled in afresh
at each download.
"""

import secrets
import threading
from typing import NamedTuple

from annotate.files.source import Source
from annotate.services.exports.gradebook import Choices
from annotate.services.handle import Handle

MAX_WAITING = 32


class Waiting(NamedTuple):
    assessment: Handle
    source: Source
    choices: Choices


_WAITING: dict[str, Waiting] = {}
_LOCK = threading.Lock()


def hand_in(file: Waiting) -> str:
    """Returns its ticket, which stays the same while the file and the choices do."""
    with _LOCK:
        ticket = next((each for each, known in _WAITING.items() if known == file), secrets.token_hex(16))
        _WAITING.pop(ticket, None)
        _WAITING[ticket] = file
        if len(_WAITING) > MAX_WAITING:
            del _WAITING[next(iter(_WAITING))]
    return ticket


def find(ticket: str) -> Waiting | None:
    return _WAITING.get(ticket)
