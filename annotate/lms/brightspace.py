"""Brightspace: its download of submissions, and its export of grades."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from annotate.files import Row, Table
from annotate.files.table import Known
from annotate.lms.names import OWN, Download, Owner, composed

_FILE = re.compile(r"(?:^|/)(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>[^/]*?\d{4}[^/]*?)(?:/| - )(?P<title>.*)")
_CLOCK = re.compile(r"(?<= )(\d\d?)h?(\d\d)(?= ?[APap]\.? ?[Mm]\.?$|$)")  # A name cannot have the colon.
_MAXIMUM = re.compile(r"<[^<>]*MaxPoints:([\d.,]+)")


def download(paths: Sequence[str]) -> Download:
    files = {path: file for path in paths if (file := _FILE.search(path))}
    owners = {
        path: Owner(file["id"], composed(file["name"]), OWN, _time(file["time"]), PurePosixPath(file["title"]).stem)
        for path, file in files.items()
    }
    return Download("This is a download from Brightspace. The ids are its user numbers.", owners, cumulative=True)


def _time(spelled: str) -> str:
    has_year_and_clock = len(re.findall(r"\d{3,4}|\dh\d", spelled)) > 1
    return _CLOCK.sub(r"\1:\2", spelled) if has_year_and_clock else spelled


def grades_as_table(table: Table, head: Sequence[Row]) -> Table | None:
    """Each row ends in `#`, and each id begins with one."""
    marked = [at for at in range(len(table.columns)) if all(row.cells[at].strip().startswith("#") for row in head)]
    ids = [at for at in marked if all(row.cells[at].strip() != "#" for row in head)]
    if not ids or ids == marked:
        return None

    def change(cells: list[str]) -> list[str]:
        return [cell.strip().removeprefix("#") if at in marked else cell for at, cell in enumerate(cells)]

    maxima = {at: maximum[1] for at, heading in enumerate(table.columns) if (maximum := _MAXIMUM.search(heading))}
    return replace(
        table.changed(change), known=Known(ids[0], None, list(maxima), "This is a gradebook from Brightspace.", maxima)
    )
