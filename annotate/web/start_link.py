"""The lead's link that a server prints as it starts.

Printed anywhere but in a terminal, it may be kept in a log. It is then a stand-in that only this process knows, so
it dies with the server, or sooner. A browser that opens it gets the lasting token, which was never printed.
"""

import secrets
import time
from typing import NamedTuple

MINUTES = 30


class _StandIn(NamedTuple):
    token: str
    ends_at: float


_stand_ins: dict[str, _StandIn] = {}


def stand_in_for(token: str) -> str:
    printed = secrets.token_urlsafe(24)
    _stand_ins[printed] = _StandIn(token, time.time() + 60 * MINUTES)
    return printed


def token_behind(offered: str) -> str:
    """Any other token stays as it is."""
    stand_in = _stand_ins.get(offered)
    return stand_in.token if stand_in and time.time() < stand_in.ends_at else offered
