"""Essays that come after the project began. They are scored and screened, but never train or join the holdout."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from annotate import batching
from annotate.errors import AnnotateError
from annotate.files.essays import NO_ID, Columns, Essay, EssayFile, find_columns, is_blank
from annotate.files.table import ID_NAMES, MAX_ROWS, Table
from annotate.project import changes, receipts
from annotate.project.changes import Edit
from annotate.project.cycle import rounds
from annotate.project.receipts import Receipt
from annotate.rubric import plain
from annotate.sampling import identity
from annotate.store import alerts, essays, flags, uploads
from annotate.store.database import Database
from annotate.store.essays import Entry
from annotate.store.projects import Project


@dataclass(frozen=True)
class Arrival:
    """What a file would add to a project whose essays are `entries`. `ranks` are by the identity of a text."""

    file: EssayFile
    digest: str
    fresh: list[Essay]
    entries: list[Entry]
    ranks: dict[bytes, int]

    @property
    def receipt(self) -> Receipt:
        known, blank = len(self.file.essays) - len(self.fresh), sum(is_blank(essay.text) for essay in self.fresh)
        others = {"Already there": known, "Blank": blank}
        counts = [f"New essays: {len(self.fresh):,}.", *(f"{kind}: {n:,}." for kind, n in others.items() if n)]
        shown = [(essay.id, essay.text) for essay in (self.fresh or self.file.essays)[: receipts.FIRST_ROWS]]
        return Receipt(self.file.columns, " ".join(counts), receipts.first_rows(["Id", "Essay"], shown))


def columns_like_the_first(
    db: Database, project: Project, table: Table, id_column: str | None, text_column: str | None
) -> Columns:
    """Where the user names none, those that the project's first file had, if this one has them too."""
    first = project.headings
    if first and not text_column and table.named([plain(first.text)]):
        text_column = first.text
    if first and first.id and not id_column and table.named([plain(first.id)]):
        id_column = first.id
    columns = find_columns(table, id_column, text_column)
    guess = None if id_column or columns.id is None else table.columns[columns.id]
    if first and first.id is None and guess in essays.other_headings(db, project.id):
        return replace(columns, id=None)
    return columns


def check_ids(db: Database, project: Project, file: EssayFile) -> None:
    """Refuse ids that were only guessed, where the project's own come from another column."""
    first, guess = project.headings, file.id_column
    if guess and plain(guess) in ID_NAMES and guess not in essays.other_headings(db, project.id):
        return
    if first is None and guess in essays.other_headings(db, project.id):
        cause = f"{guess!r} looks like the id, but the project's ids came from another column"
    elif first and plain(first.id or NO_ID) != plain(guess or NO_ID):
        had = f"ids came from {first.id!r}, which this file lacks" if first.id else "essays are numbered"
        cause = f"the project's {had}"
    else:
        return
    raise AnnotateError(f"{file.name}: {cause}. Choose the ids with --id-column.")


def arrival(db: Database, project_id: int, file: EssayFile) -> Arrival:
    """Essays that are there already are passed over, so the same file can be given again."""
    entries = essays.entries(db, project_id)
    known = _identities(db, entries)
    by_name = {entry.name: entry for entry in entries}
    digest = hashlib.sha256(b"".join(identity(essay.text) for essay in file.essays)).hexdigest()
    clashes = [
        essay.id
        for essay in file.essays
        if (old := by_name.get(essay.id)) and not old.erased and known[old.id] != identity(essay.text)
    ]
    if not clashes:
        fresh = [essay for essay in file.essays if essay.id not in by_name]
    elif not file.is_numbered:
        raise AnnotateError(f"The project has another essay with the id {clashes[0]!r}, so nothing was added.")
    elif any(each.digest == digest and not each.undone for each in uploads.of_project(db, project_id)):
        fresh = []
    else:
        last = max(int(name) for name in by_name if name.isdecimal())
        fresh = [replace(essay, id=str(number)) for number, essay in enumerate(file.essays, last + 1)]
    if len(entries) + len(fresh) > MAX_ROWS:
        raise AnnotateError(f"A project can have {MAX_ROWS:,} essays at most, so nothing was added.")
    ranks = {known[entry.id]: entry.rank for entry in entries if entry.rank is not None and not entry.erased}
    return Arrival(file, digest, fresh, entries, ranks)


def add(edit: Edit, new: Arrival) -> Receipt:
    """In one transaction, so that a kill or a full disk leaves none of them."""
    db, project, receipt = edit.db, edit.project, new.receipt
    if not new.fresh:
        return receipt
    if essays.entries(db, project.id) != new.entries:
        raise AnnotateError("The project's essays changed meanwhile, so nothing was added. Try again.")
    upload_id = uploads.add(db, project, uploads.ESSAYS, new.file.name, new.digest, edit.actor)
    ranks, count = dict(new.ranks), essays.rank_count(db, project.id)
    for essay in new.fresh:
        rank = None if is_blank(essay.text) else ranks.setdefault(identity(essay.text), count)
        essay_id = essays.add(db, project.id, essay, rank, rank not in (None, count), upload_id)
        if rank == count:
            count += 1
        elif rank is not None:
            flags.add_near_copy(db, project.id, rank)  # At once, or it could be delivered before it is screened.
            alerts.pass_on(db, essays.ids_by_rank(db, project.id, [rank])[0], essay_id)
    uploads.finish(db, upload_id, receipt.counts)
    edit.make(changes.ADD_ESSAYS, f"Added {new.file.name}, as upload {upload_id}. {receipt.counts}")
    rounds.open_if_none(db, project)
    return replace(receipt, upload=upload_id)


def _identities(db: Database, entries: Sequence[Entry]) -> dict[int, bytes]:
    ids = [entry.id for entry in entries]
    return dict(zip(ids, map(identity, batching.fetched(ids, partial(essays.texts, db))), strict=True))
