"""Undo one upload by itself, of scores, of late essays or of signals."""

from collections.abc import Sequence

from annotate.errors import AnnotateError
from annotate.files.reading import TABLES
from annotate.files.writing import Sheet
from annotate.project import changes, receipts
from annotate.project.changes import Consent, Edit, editing
from annotate.project.cycle import rounds
from annotate.project.intake import erasing
from annotate.project.reads import moves
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.project.timestamps import as_time
from annotate.store import deliveries, erasures, essays, exams, reads, resubmissions, rulings, signals, uploads
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database, Store
from annotate.store.deliveries import HUMAN
from annotate.store.essays import Entry
from annotate.store.reads import Judgement, Read
from annotate.store.uploads import Upload


def sheet(every: Sequence[Upload]) -> Sheet:
    rows = [
        (
            each.id,
            as_time(each.created_at),
            each.name,
            each.kind,
            each.scorer,
            each.summary,
            "yes" if each.undone else "",
        )
        for each in every
    ]
    return Sheet(["upload", "time", "file", "kind", "scorer", "stored", "undone"], rows)


def undo(store: Store, project_id: int, actor: str, number: int, consent: Consent = False) -> str:
    with store.reading() as db:
        kind = _find(db, project_id, number).kind
    if kind == uploads.SCORES:
        with editing(store, project_id, actor, consent) as edit, moves.asking(edit):
            _undo_scores(edit, _find(edit.db, project_id, number))
    elif kind == uploads.SIGNALS:
        with editing(store, project_id, actor) as edit:
            _undo_signals(edit, _find(edit.db, project_id, number))
    else:
        removing = erasing.removing(store, project_id, actor, "The upload is undone", consent)
        with removing as (edit, texts), moves.asking(edit):
            texts += _undo_essays(edit, _find(edit.db, project_id, number))
    return edit.outcome


def _find(db: Database, project_id: int, number: int) -> Upload:
    for upload in uploads.of_project(db, project_id):
        if upload.id == number:
            if upload.undone:
                raise AnnotateError(f"Upload {number} was undone already.")
            return upload
    raise AnnotateError(f"This project has no upload {number}.")


def _undo_scores(edit: Edit, upload: Upload) -> None:
    """Its reads stay in the history, and count no more. A score that it corrected stands again."""
    db, project = edit.db, edit.project
    if upload.freeze != project.freezes:
        changes.check(project, changes.UNDO_BEHIND_FREEZE)
    history = reads.history(db, project.id)
    own = [read for read in history if read.upload_id == upload.id]
    earlier = {read.origin: read for read in history if read.upload_id != upload.id and read.status == "corrected"}
    for read in own:
        if read.origin in earlier and read.status == "withdrawn":
            raise AnnotateError(f"{read.person}'s reads are withdrawn. Undo the withdrawal first.")
        if read.origin in earlier and read.status == "current":
            reads.add(db, project, _again(earlier[read.origin]), read.purpose, replaces=read.id)
    uploads.mark_undone(db, upload.id)
    erased = essays.erased_ranks(db, project.id)
    brought_back = [rank for rank in uploads.ranks_set_aside(db, upload.id) if rank not in erased]
    essays.bring_back(db, project.id, brought_back)
    if project.frozen_over:
        _drop_stored(edit, own)
    edit.make(changes.UNDO_SCORES, f"Undid upload {upload.id}, {upload.name}. Scores taken back: {len(own):,}.")
    ranks = sorted({*(read.rank for read in own), *brought_back})
    assigned = [
        rank
        for rank, essay_id in zip(ranks, essays.ids_by_rank(db, project.id, ranks), strict=True)
        if stored_rounds.times_assigned(db, essay_id)
    ]
    rounds.after_taking_back(db, project, assigned)


def _again(read: Read) -> Judgement:
    """It belongs to the upload that first brought it, so undoing that one takes it too."""
    return Judgement(
        read.essay_id, read.person_id, None, read.points, read.code, read.comment, None, read.errors, read.upload_id
    )


def _drop_stored(edit: Edit, undone: Sequence[Read]) -> None:
    """Hand scores that a freeze stored before workspace format 8, and that had only these reads to rest on."""
    entries = essays.with_ranks(edit.db, edit.project.id, {read.rank for read in undone})
    book = Scorebook.of_scores(edit.db, Ledger.load(edit.db, edit.project), entries)
    by_hand = [entry for entry in entries if entry.id in book.stored and book.stored[entry.id].source == HUMAN]
    deliveries.drop(edit.db, [entry.id for entry in by_hand if book.by_hand(entry) == PENDING])


def _undo_signals(edit: Edit, upload: Upload) -> None:
    signals.undo_upload(edit.db, edit.project.id, upload.id)
    uploads.mark_undone(edit.db, upload.id)
    edit.make(changes.SIGNALS, f"Undid upload {upload.id}, {upload.name}. Its numbers are no longer used.")


def _undo_essays(edit: Edit, upload: Upload) -> list[str]:
    """Earlier versions count again, unless they were erased. Returns the texts that went."""
    db, project_id = edit.db, edit.project.id
    every, earlier = essays.of_upload(db, project_id, upload.id), resubmissions.replaced_by(db, project_id, upload.id)
    lost = {essay_id for essay_id, old in earlier.items() if old.erased and not old.is_blank}
    entries = [entry for entry in every if entry.id not in lost]
    _check_essays_may_go(edit, upload, entries, has_resubmissions=bool(earlier))
    texts, reinstated = essays.texts(db, [entry.id for entry in entries]), 0
    for entry, other in zip(entries, essays.other_columns_of(db, [each.id for each in entries]), strict=True):
        erasing.take_words(db, project_id, entry)
        erasures.remove(db, entry.id)
        erasures.name_for_alerts(db, entry, upload.id)
        resubmissions.link(db, entry.id, None)
        old = earlier.get(entry.id)
        if old and old.erased:
            erasures.restore_blank(db, old.id, entry.name, other)
        elif old:
            resubmissions.reinstate(db, old)
            reinstated += 1
    uploads.mark_undone(db, upload.id)
    if edit.project.item:
        exams.drop_students_with_no_essay(db, edit.project.item.exam_id)
    back = f" Earlier versions that count again: {reinstated:,}." if reinstated else ""
    edit.make(
        changes.REMOVE_ESSAYS, f"Undid upload {upload.id}, {upload.name}. Essays taken out: {len(entries):,}.{back}"
    )
    if len(entries) == len(every) == 1 and not upload.name.lower().endswith(TABLES):  # It is that student's own file.
        erasures.forget_file_name(db, project_id, erasures.FileAbout(upload.id, upload.name, True))
    if len(entries) < len(every):
        edit.tell("Resubmissions whose earlier version was erased stay.")
    rounds.after_reads(db, edit.project)
    return texts


def _check_essays_may_go(edit: Edit, upload: Upload, entries: Sequence[Entry], has_resubmissions: bool) -> None:
    db, project_id = edit.db, edit.project.id
    if later := resubmissions.later_uploads(db, project_id, upload.id):
        raise AnnotateError(f"Upload {later[0]} has newer versions of essays in this one. Undo that first.")
    ruled = {essay_id for essay_id, each in rulings.standing(db, project_id).items() if each.kind != rulings.BLANK}
    if scored := [entry.name for entry in entries if entry.id in ruled or reads.of_essay(db, entry.id)]:
        way_back = " To go back to an earlier version, add its file again, and take it." if has_resubmissions else ""
        raise AnnotateError(
            f"People have scored essays of this upload ({receipts.some(scored)}), and no read is thrown away. "
            "If those scores came in a file, undo that first. Otherwise erase the essays that should not be here."
            + way_back
        )
    going = {entry.id for entry in entries}
    if waiting := [alert for alert in erasing.open_alerts(db, project_id) if alert.essay_id in going]:
        raise AnnotateError(
            f"{erasing.name_alerts(waiting)}\nNothing was undone, as these essays would go. Close each alert under "
            "Essays, Alerts, or with `annotate alerts`, and then undo the upload."
        )
