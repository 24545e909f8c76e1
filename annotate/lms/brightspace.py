"""Brightspace: its download of submissions."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from annotate.lms.names import OWN, Owner, composed

_FILE = re.compile(r"(?:^|/)(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>[^/]*?\d{4}[^/]*?)(?:/| - )")


def owners(paths: Sequence[str]) -> dict[str, Owner]:
    files = {path: file for path in paths if (file := _FILE.search(path))}
    return {path: Owner(file["id"], composed(file["name"]), OWN, _day(file["time"])) for path, file in files.items()}


def _day(time: str) -> str:
    """Each upload has its own time, so those of one day count as one attempt. In another language, all do."""
    with suppress(ValueError):
        return datetime.strptime(" ".join(time.split()[:3]), "%b %d, %Y").date().isoformat()
    return ""
