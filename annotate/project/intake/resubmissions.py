"""A later download has other work under an id that the project knows. Only the lead can say which counts."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.files.submissions.layouts import participant_number
from annotate.files.table import FILES
from annotate.project.receipts import some
from annotate.sampling import identity
from annotate.store import originals, rulings
from annotate.store.database import Database
from annotate.store.essays import Entry

REPLACE, KEEP = "replace", "keep"
COUNTED = {None: "Resubmitted", REPLACE: "Resubmissions that replace the earlier", KEEP: "Resubmissions left out"}


def check(choice: str | None) -> None:
    if choice not in COUNTED:
        raise AnnotateError(f"--resubmitted is {REPLACE} or {KEEP}, and not {choice!r}.")


def earlier(entries: Sequence[Entry], new: Sequence[Essay]) -> dict[str, Entry]:
    """By the new essays' ids. A project may know a student as `Participant 7300`, or by the whole name of a file."""
    known = {participant_number(entry.name): entry for entry in entries} | {entry.name: entry for entry in entries}
    own_ids = {essay.id for essay in new}
    found: dict[str, Entry] = {}
    for essay in new:
        paths = essay.other.get(FILES, "").splitlines()
        stems = [PurePosixPath(path).stem for path in paths]
        aliases = [participant_number(essay.id), *(name for name in (*paths, *stems) if essay.id in name)]
        for name in (essay.id, *(alias for alias in aliases if alias not in own_ids)):
            if name in known:
                found.setdefault(essay.id, known[name])
    return found


def differs(db: Database, essay: Essay, old: Entry, old_identity: bytes) -> bool:
    """What was erased never comes back. Where there is no text to compare, the files are compared."""
    if old.erased:
        return False
    if essay.is_unreadable or old.unreadable:
        return [file.content for file in essay.originals] != [file.content for file in originals.of_essay(db, old.id)]
    return identity(essay.text) != old_identity


def is_empty_place(db: Database, old: Entry) -> bool:
    """A worksheet lists the students who have yet to hand in. Their first work is no resubmission."""
    return old.is_blank and rulings.latest(db, old.id) is None


def question(ids: Sequence[str]) -> str:
    return (
        f"The project has another essay with the id {some(list(map(repr, ids)), 10)}. If that is a resubmission, "
        f"say with --resubmitted whether to {REPLACE} the earlier essay or to {KEEP} it."
    )


def warnings(ids: Sequence[str], choice: str | None) -> list[str]:
    if not ids or choice == KEEP:
        return []
    if choice is None:
        return [question(ids)]
    listed = some(list(map(repr, ids)), 10)
    return [f"The earlier essay of {listed} is erased, and its score counts no more. Undo does not bring it back."]


def of_erased(ids: Sequence[str]) -> list[str]:
    if not ids:
        return []
    return [
        f"The essay of {some(list(map(repr, ids)), 10)} was erased, so what this file has under that id is left out, "
        "and any earlier score stands. If it is new work, read it yourself and regrade the student."
    ]
