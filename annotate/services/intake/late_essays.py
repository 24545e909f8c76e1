"""Essays that come after the project began. They are scored and screened, but never train or join the holdout."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from annotate import parallel
from annotate.domain import Entry, Project, plain
from annotate.engine.sampling import identity
from annotate.errors import AnnotateError, option, some
from annotate.files import Source, Table
from annotate.files.columns import NO_ID, Columns, find_columns, question_column
from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay, is_blank
from annotate.files.table import FILES, ID_NAMES, MAX_ROWS
from annotate.services import changes, receipts, rounds
from annotate.services.changes import Edit
from annotate.services.intake import erasing, resubmissions
from annotate.services.intake.resubmissions import Choice, Resubmission
from annotate.services.reads import Ledger, prompts
from annotate.services.receipts import Doubt, Receipt
from annotate.services.signals import columns
from annotate.store import Database, alerts, deliveries, erasures, essays, flags, leases, projects, uploads
from annotate.store import resubmissions as stored_resubmissions


@dataclass(frozen=True)
class Arrival:
    """What a file would add to a project whose essays are `entries`. `ranks` are by the identity of a text.

    `replaces` has the earlier essay of each fresh one that has one, by id. `changed` are the resubmissions,
    and `choice` is what the lead said of them. `doubts` are about erased essays, and the fresh ones' signals.
    """

    file: EssayFile
    digest: str
    fresh: list[Essay]
    entries: list[Entry]
    ranks: dict[bytes, int]
    replaces: dict[str, Entry]
    changed: list[Resubmission]
    choice: Choice
    doubts: list[str]

    @property
    def receipt(self) -> "Added":
        taken = sum(each.id in self.replaces for each in self.changed)
        others = {
            "Already there": len(self.file.essays) - len(self.fresh) - len(self.changed) + taken,
            "Blank": sum(is_blank(essay.text) and not essay.is_unreadable for essay in self.fresh),
            "For you to score": sum(essay.is_unreadable for essay in self.fresh),
            "Resubmissions taken": taken,
            "Resubmitted" if self.choice is None else "Resubmissions left out": len(self.changed) - taken,
        }
        counts = [f"New essays: {len(self.fresh) - taken:,}.", *(f"{kind}: {n:,}." for kind, n in others.items() if n)]
        shown = [(essay.id, essay.text) for essay in (self.fresh or self.file.essays)[: receipts.FIRST_ROWS]]
        doubts = [*self.file.warnings(self.fresh), *self.doubts]
        if self.changed and self.choice is None:
            doubts.append(resubmissions.question([each.id for each in self.changed]))
        first_rows = receipts.first_rows(["Id", "Essay"], shown)
        return Added(
            self.file.columns, " ".join(counts), first_rows, list(map(Doubt, doubts)), resubmitted=self.changed
        )


@dataclass(frozen=True, kw_only=True)
class Added(Receipt):
    """`resubmitted` has the students for whom the project has other work than the file."""

    resubmitted: Sequence[Resubmission]

    def __str__(self) -> str:
        """Until they are stored, it shows each resubmission."""
        shown = [] if self.upload else self.resubmitted
        return "\n".join([*map(str, shown), super().__str__()])


def like_the_first(items: Sequence[Project], source: Source) -> Source:
    """Where the user says nothing, it is read as the first file of this project, or of a test's items, was."""
    firsts = [item.headings for item in items if item.headings]
    if not firsts:
        return replace(source, keep_template=True)
    first = firsts[0]
    return replace(
        source,
        usual_one_per=first.one_per,
        attempts=source.attempts or first.attempts,
        question=source.question or (first.question if first.one_per else None),
        works=tuple(item.item.name for item in items if item.item) if len(items) > 1 else (),
        words_only=source.words_only or first.words_only,
        keep_template=source.keep_template or first.template is None,
        template=tuple(key for each in firsts for key in each.template or ()),
    )


def with_the_first_question(project: Project, table: Table) -> Table:
    if project.task_column and table.named([plain(project.task_column)]):
        table = replace(table, source=replace(table.source, task_column=project.task_column))
    question = project.headings.question if project.headings else None
    if question is None or table.source.question:
        return table
    asked = replace(table, source=replace(table.source, question=question))
    return table if question_column(asked) is None else asked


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
    raise AnnotateError(f"{file.name}: {cause}. Choose the ids with {option('id_column')}.", "id_column")


def arrival(db: Database, project_id: int, file: EssayFile, choice: Choice = None) -> Arrival:
    """Essays that are there already are passed over, so the same file can be given again."""
    entries, superseded = essays.entries(db, project_id), stored_resubmissions.earlier_versions(db, project_id)
    known = _identities(db, [*entries, *superseded])
    digest = hashlib.sha256(b"".join(identity(essay.text) for essay in file.essays)).hexdigest()
    earlier = resubmissions.earlier(entries, file.essays, file.is_of_files)
    differing = [
        essay.id
        for essay in file.essays
        if essay.id in earlier and resubmissions.differs(db, essay, earlier[essay.id], known[earlier[essay.id].id])
    ]
    changed, replaces = [], {}
    if not (differing and file.is_numbered):
        changed = [name for name in differing if not resubmissions.is_empty_place(db, earlier[name])]
        kept = set(changed) - resubmissions.taken(choice, changed)
        replaces = {name: earlier[name] for name in differing if name not in kept}
        fresh = [essay for essay in file.essays if essay.id not in earlier or essay.id in replaces]
    elif any(each.digest == digest and not each.undone for each in uploads.of_project(db, project_id)):
        fresh = []
    else:
        last = max((int(entry.name) for entry in entries if entry.name.isdecimal()), default=0)
        fresh = [replace(essay, id=str(number)) for number, essay in enumerate(file.essays, last + 1)]
    if len(entries) + len(fresh) > MAX_ROWS:
        raise AnnotateError(f"A project can have {MAX_ROWS:,} essays at most, so nothing was added.")
    project = projects.get(db, project_id)
    apart = _kept_apart(db, project, entries)
    whole = (entry for entry in (*entries, *superseded) if not entry.erased and entry.rank not in apart)
    ranks = {known[entry.id]: entry.rank for entry in whole if entry.rank is not None}
    taken = {essay.id for essay in fresh}
    if in_use := sorted(taken & stored_resubmissions.unlisted_names(db, project_id)):
        raise AnnotateError(f"The id {in_use[0]!r} belongs to an earlier version of an essay. Give that row another.")
    erased = [name for name, old in earlier.items() if old.erased and name not in taken]
    doubts = [
        *resubmissions.of_erased(erased),
        *columns.doubts_of_late(db, project, fresh),
        *prompts.doubts_of_late(project.task_column, fresh),
    ]
    by_id = {essay.id: essay for essay in file.essays}
    described = resubmissions.described(db, project, [(earlier[name], by_id[name]) for name in changed])
    return Arrival(file, digest, fresh, entries, ranks, replaces, described, choice, doubts)


def for_one_item(db: Database, project: Project, new: Arrival) -> Arrival:
    """A student who is new to the test would get a total from this item alone."""
    items = projects.of_exam(db, project.item.exam_id) if project.item else []
    others = [item for item in items if item.id != project.id]
    known = {entry.name for item in others for entry in essays.entries(db, item.id)}
    if not others or not (strangers := [essay for essay in new.fresh if essay.id not in known]):
        return new
    filled = {plain(heading) for essay in strangers for heading, cell in essay.other.items() if cell.strip()}
    if answered := [item.short_name for item in others if item.headings and plain(item.headings.text) in filled]:
        raise AnnotateError(
            f"{new.file.name} has new students' answers to {some(answered)} too. Add it to the whole test."
        )
    doubt = f"These students have no answer to the test's other items: {some([essay.id for essay in strangers])}."
    return replace(new, doubts=[*new.doubts, doubt])


def _kept_apart(db: Database, project: Project, entries: Sequence[Entry]) -> set[int | None]:
    """Ranks whose machine score is out. A late copy counts as another text, or its read would change that score."""
    if not project.is_out:
        return set()
    given = deliveries.stored(db, project.id)
    return {entry.rank for entry in entries if entry.id in given} - Ledger.load(db, project).begun


def add(edit: Edit, new: Arrival, part_of: int | None = None) -> Added:
    """In one transaction, so that a kill or a full disk leaves none of them."""
    db, project, receipt = edit.db, edit.project, new.receipt
    note_new_files(db, essays.entries(db, project.id), new.file.essays)
    if not new.fresh:
        return receipt
    if essays.entries(db, project.id) != new.entries:
        raise AnnotateError("The project's essays changed meanwhile, so nothing was added. Try again.")
    upload_id = uploads.add(db, project, uploads.ESSAYS, new.file.name, new.digest, edit.actor, part_of=part_of)
    ranks, count = dict(new.ranks), essays.rank_count(db, project.id)
    for old in new.replaces.values():
        _make_way(db, project.id, old)
    for essay in new.fresh:
        rank = None if is_blank(essay.text_to_score) else ranks.setdefault(identity(essay.text), count)
        essay_id = essays.add(db, project.id, essay, rank, rank not in (None, count), upload_id)
        if essay.id in new.replaces:
            stored_resubmissions.link(db, essay_id, new.replaces[essay.id].id)
        if rank == count:
            count += 1
        elif rank is not None:
            _note_copy(db, project.id, essay_id, rank)
    columns.store_late(db, project, new.fresh)
    uploads.finish(db, upload_id, receipt.counts)
    edit.make(changes.ADD_ESSAYS, f"Added {new.file.name}, as upload {part_of or upload_id}. {receipt.counts}")
    if any(entry.rank is not None for entry in new.replaces.values()):
        leases.take_back(
            db, essays.ids_by_rank(db, project.id, list(stored_resubmissions.superseded_ranks(db, project.id)))
        )
        rounds.after_reads(db, project)
    rounds.open_if_none(db, project)
    return replace(receipt, upload=part_of or upload_id)


def _make_way(db: Database, project_id: int, old: Entry) -> None:
    if resubmissions.is_empty_place(db, old):  # There is nothing to keep as a version.
        erasing.take_words(db, project_id, old)
        erasures.remove(db, old.id)
    else:
        stored_resubmissions.supersede(db, project_id, old)


def _note_copy(db: Database, project_id: int, essay_id: int, rank: int) -> None:
    """A student who goes back to their own earlier text has copied nothing, and has its alerts already."""
    own = stored_resubmissions.versions(db, essay_id)[:-1]
    if all(version.rank != rank for version in own):
        flags.add_near_copy(db, project_id, rank)  # At once, or it could be delivered before it is screened.
        alerts.pass_on(db, essays.ids_by_rank(db, project_id, [rank])[0], essay_id)


def _identities(db: Database, entries: Sequence[Entry]) -> dict[int, bytes]:
    ids = [entry.id for entry in entries]
    return dict(zip(ids, map(identity, parallel.fetched_batches(ids, partial(essays.texts, db))), strict=True))


def note_new_files(db: Database, entries: Sequence[Entry], new: Sequence[Essay]) -> None:
    """Add them to the list of each student's files. The order in which downloads come then makes no difference."""
    with_files = [essay for essay in new if essay.other.get(FILES)]
    earlier = resubmissions.earlier(entries, with_files)
    for essay in with_files:
        if (old := earlier.get(essay.id)) is None or old.erased:
            continue
        [columns] = essays.other_columns_of(db, [old.id])
        known = columns.get(FILES, "").splitlines()
        names = {PurePosixPath(path).name for path in known}
        added = [path for path in essay.other[FILES].splitlines() if PurePosixPath(path).name not in names]
        if known and added and not resubmissions.differs(db, essay, old, identity(essays.texts(db, [old.id])[0])):
            essays.set_other_columns(db, old.id, columns | {FILES: "\n".join([*known, *added])})
