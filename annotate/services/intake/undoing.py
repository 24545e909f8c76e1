"""Undo one upload by itself, of scores, of late essays or of signals."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack

from annotate.domain import HUMAN, Entry, Judgement, Project, Read
from annotate.errors import AnnotateError, some
from annotate.files import Sheet
from annotate.files.reading import TABLES
from annotate.files.writing import as_time
from annotate.services import changes, rounds
from annotate.services.changes import AssessmentEdit, Consent, Edit, Outcome, editing_items
from annotate.services.intake import erasing
from annotate.services.reads import PENDING, Ledger, Scorebook, scorebook
from annotate.store import (
    Database,
    Store,
    deliveries,
    erasures,
    essays,
    exams,
    reads,
    resubmissions,
    rulings,
    signals,
    uploads,
)
from annotate.store import rounds as stored_rounds
from annotate.store.uploads import Upload

Around = Callable[[AssessmentEdit], AbstractContextManager[object]]


def listing(db: Database, items: Sequence[Project]) -> list[Upload]:
    """Oldest first. A file that went to several items is there once, with what each got."""
    if len(items) == 1:
        return [upload._replace(id=upload.number) for upload in uploads.of_project(db, items[0].id)]
    files: dict[int, list[Upload]] = {}
    for item in items:
        for part in uploads.of_project(db, item.id):
            files.setdefault(part.number, []).append(part._replace(summary=f"{item.short_name}: {part.summary}"))
    return [_joined(number, parts) for number, parts in sorted(files.items())]


def _joined(number: int, parts: Sequence[Upload]) -> Upload:
    standing = [part for part in parts if not part.undone]
    summaries = (part.summary + " That was undone." * bool(standing and part.undone) for part in parts)
    return parts[0]._replace(id=number, summary=" ".join(summaries), undone=not standing)


def sheet(listed: Sequence[Upload]) -> Sheet:
    rows = [
        (file.id, as_time(file.created_at), file.name, file.kind, file.scorer, file.summary, "yes" * file.undone)
        for file in listed
    ]
    return Sheet(["upload", "time", "file", "kind", "scorer", "stored", "undone"], rows)


def undo(
    store: Store, project_ids: Sequence[int], actor: str, number: int, consent: Consent, around: Around
) -> Outcome:
    """In each of these items that the file went to. `around` asks about whatever else that may move."""
    with store.reading() as db:
        takes_texts = _parts(db, project_ids, number)[0].kind == uploads.ESSAYS
    with ExitStack() as stack:
        if takes_texts:
            edit, texts = stack.enter_context(
                erasing.removing(store, project_ids, actor, "The upload is undone", consent)
            )
        else:
            edit, texts = stack.enter_context(editing_items(store, project_ids, actor, consent)), []
        parts = {part.project_id: part for part in _parts(edit.db, project_ids, number)}
        with around(edit):
            edit.each(_undo_part, parts, texts)
    return edit.outcome


def _parts(db: Database, project_ids: Sequence[int], number: int) -> list[Upload]:
    """Those that still stand."""
    every = [part for each in project_ids for part in uploads.of_project(db, each) if part.number == number]
    if not every:
        raise AnnotateError(f"There is no upload {number} here.", "upload")
    if not (standing := [part for part in every if not part.undone]):
        raise AnnotateError(f"Upload {number} was undone already.")
    if standing[0].kind == uploads.ESSAYS and len(standing) < uploads.standing_parts(db, number):
        raise AnnotateError(f"Upload {number} brought answers to other items too. Undo it for the whole test.")
    return standing


def _undo_part(edit: Edit, parts: Mapping[int, Upload], texts: list[str]) -> None:
    if (upload := parts.get(edit.project.id)) is None:
        return
    if upload.kind == uploads.SIGNALS:
        _undo_signals(edit, upload)
        return
    with scorebook.asking_first(edit):
        if upload.kind == uploads.SCORES:
            _undo_scores(edit, upload)
        else:
            texts += _undo_essays(edit, upload)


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
            reads.add(db, project, _again(db, earlier[read.origin]), read.purpose, replaces=read.id)
    uploads.mark_undone(db, upload.id)
    erased = essays.erased_ranks(db, project.id)
    brought_back = [rank for rank in uploads.ranks_set_aside(db, upload.id) if rank not in erased]
    essays.bring_back(db, project.id, brought_back)
    if project.frozen_over:
        _drop_stored(edit, own)
    edit.make(changes.UNDO_SCORES, f"Undid upload {upload.number}, {upload.name}. Scores taken back: {len(own):,}.")
    ranks = sorted({*(read.rank for read in own), *brought_back})
    assigned = [
        rank
        for rank, essay_id in zip(ranks, essays.ids_by_rank(db, project.id, ranks), strict=True)
        if stored_rounds.times_assigned(db, essay_id)
    ]
    rounds.after_taking_back(db, project, assigned)


def _again(db: Database, read: Read) -> Judgement:
    """It belongs to the upload that first brought it, so undoing that one takes it too."""
    said = {
        name: getattr(read, name)
        for name in ("code", "comment", "errors", "student_comment", "ticks", "in_group", "suggested", "adjusted_by")
    }
    return Judgement(
        read.essay_id, read.person_id, reads.round_id(db, read.id), read.points, upload_id=read.upload_id, **said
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
    edit.make(changes.SIGNALS, f"Undid upload {upload.number}, {upload.name}. Its numbers are no longer used.")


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
        _undo_scored_elsewhere(edit, edit.project.item.exam_id, upload)
        exams.drop_students_with_no_essay(db, edit.project.item.exam_id)
    back = f" Earlier versions that count again: {reinstated:,}." if reinstated else ""
    edit.make(
        changes.REMOVE_ESSAYS, f"Undid upload {upload.number}, {upload.name}. Essays taken out: {len(entries):,}.{back}"
    )
    if len(entries) == len(every) == 1 and not upload.name.lower().endswith(TABLES):  # It is that student's own file.
        erasures.forget_file_name(db, project_id, erasures.FileAbout(upload.id, upload.name, True))
    if len(entries) < len(every):
        edit.tell("Resubmissions whose earlier version was erased stay.")
    rounds.after_reads(db, edit.project)
    return texts


def _undo_scored_elsewhere(edit: Edit, exam_id: int, upload: Upload) -> None:
    """A score that a later file has changed again stays."""
    changed = uploads.scored_elsewhere(edit.db, upload.id)
    for student in exams.students(edit.db, exam_id) if changed else ():
        brought = changed.get(student.name, {})
        earlier = {item: before for item, (before, after) in brought.items() if student.scores.get(item) == after}
        if earlier:
            scores = {item: score for item, score in {**student.scores, **earlier}.items() if score is not None}
            exams.set_scores(edit.db, exam_id, student.name, scores)
    if changed:
        edit.make(changes.TOTAL, f"Took back the scores from elsewhere of {len(changed):,} students.")


def _check_essays_may_go(edit: Edit, upload: Upload, entries: Sequence[Entry], has_resubmissions: bool) -> None:
    db, project_id = edit.db, edit.project.id
    if later := resubmissions.later_uploads(db, project_id, upload.id):
        raise AnnotateError(f"Upload {later[0]} has newer versions of essays in this one. Undo that first.")
    ruled = {essay_id for essay_id, each in rulings.standing(db, project_id).items() if each.kind != rulings.BLANK}
    if scored := [entry.name for entry in entries if entry.id in ruled or reads.of_essay(db, entry.id)]:
        way_back = " To go back to an earlier version, add its file again, and take it." if has_resubmissions else ""
        raise AnnotateError(
            f"People have scored essays of this upload ({some(scored)}), and no read is thrown away. "
            "If those scores came in a file, undo that first. Otherwise erase the essays that should not be here."
            + way_back
        )
    going = {entry.id for entry in entries}
    if waiting := [alert for alert in erasing.open_alerts(db, [edit.project]) if alert.essay_id in going]:
        raise AnnotateError(
            f"{erasing.name_alerts(waiting)}\nNothing was undone, as these essays would go. Close each alert under "
            "Essays, Alerts, or with `annotate alerts`, and then undo the upload."
        )
