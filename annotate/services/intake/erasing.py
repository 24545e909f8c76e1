"""Take students' words out of a workspace for good: one student's, or a whole project or test."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from annotate.domain import Entry, Project
from annotate.engine.features.texts import Texts
from annotate.errors import AnnotateError, NotInItem, option, some, start_of
from annotate.services import changes, rounds
from annotate.services.changes import AssessmentEdit, Consent, Edit, Outcome, editing_items
from annotate.services.intake import leftovers, resubmissions
from annotate.services.reads import PENDING, Ledger, Scorebook
from annotate.services.reads.roster import SHORTEST_PIECE, WORD, folded, name_in
from annotate.services.scoring import access, examples
from annotate.store import Database, Store, alerts, backups, erasures, essays, exams, projects
from annotate.store import examples as stored_examples
from annotate.store import resubmissions as stored_resubmissions
from annotate.store.alerts import Alert

ELSEWHERE = "Backups and downloads from before still have it."
ACTOR = "Restore"
UNKNOWN = (
    "The workspace that this backup came from was not found, nor any note of what was erased or removed since. "
    "So all is as it was at the time of the backup, and the links of that time work."
)


@contextmanager
def removing(
    store: Store, project_ids: Sequence[int], actor: str, done: str, consent: Consent = False
) -> Iterator[tuple[AssessmentEdit, list[str]]]:
    """An edit that takes texts out. It adds them to the list, and their traces are scrubbed afterwards."""
    texts: list[str] = []
    with leftovers.alone(store):
        leftovers.finish(store)
        with editing_items(store, project_ids, actor, consent) as edit:
            yield edit, texts
            leftovers.note_traces(edit.db)
        with leftovers.owing_traces(done):
            leftovers.scrub(store, [*Texts(texts).digests.tolist(), *leftovers.drop_unpublished(store)])


def open_alerts(db: Database, items: Sequence[Project], name: str | None = None) -> list[Alert]:
    """Of these items, or of every version of one student's work in them. Of several items, each names its own."""
    waiting = []
    for item in items:
        raised = [alert for alert in alerts.of_project(db, item.id) if alert.closed_by is None]
        if name is not None:
            raised = _on_the_work_of(db, item, name, raised)
        where = f" in {item.short_name}" if len(items) > 1 else ""
        waiting += [alert._replace(essay=alert.essay + where) for alert in raised]
    return waiting


def _on_the_work_of(db: Database, item: Project, name: str, raised: Sequence[Alert]) -> list[Alert]:
    try:
        versions = stored_resubmissions.versions(db, essays.named(db, item.id, name).id)
    except NotInItem:
        return []
    return [alert for alert in raised if alert.essay_id in {version.id for version in versions}]


def name_alerts(waiting: Sequence[Alert]) -> str:
    lines = [f"{each.essay}, from {each.person or 'the watch list'}: {start_of(each.reason, 200)}" for each in waiting]
    return "\n".join([f"Open alerts of possible harm: {len(waiting):,}.", *lines])


def _check_alerts(edit: AssessmentEdit, name: str | None, confirmed: int) -> None:
    """The lead confirms with their number, which shows that they saw the list, and that it has not grown since."""
    waiting = open_alerts(edit.db, [item.project for item in edit.items], name)
    if waiting and len(waiting) != confirmed:
        raise AnnotateError(
            f"{name_alerts(waiting)}\nNothing was erased, as they would go too. Close each alert first, "
            f"or confirm their number with {option('open_alerts')}.",
            "open_alerts",
        )


def erase_student(store: Store, project_ids: Sequence[int], actor: str, name: str, confirmed_alerts: int) -> Outcome:
    """Their id and their scores stay. Their work no longer trains or measures a model."""
    with removing(store, project_ids, actor, f"{name.strip()} is erased from every list and export") as (edit, texts):
        _check_alerts(edit, name, confirmed_alerts)
        edit.each(erase, name, texts)
    with store.reading() as db:
        others = {other for text in texts if text for other in erasures.projects_with_text(db, text, project_ids[0])}
    erased_from = {item.project.name for item in edit.items}
    for other in sorted(others - erased_from):
        edit.tell(f"The project {other!r} has the same text, until you erase it there too.")
    edit.tell(ELSEWHERE)
    return edit.outcome


def erase(edit: Edit, name: str, texts: list[str]) -> None:
    """Every version of the student's, whichever is named. Inside `removing`, whose `texts` it adds to."""
    db, project_id = edit.db, edit.project.id
    *earlier, entry = versions = resubmissions.versions_of(db, essays.named(db, project_id, name).id)
    score = Scorebook.of_scores(db, Ledger.load(db, edit.project), [entry]).score(entry)
    texts += essays.texts(db, [version.id for version in versions])
    keepers = {}
    for version in versions:
        _forget_file_names(db, project_id, version)
        erasures.erase_alerts(db, project_id, version)
        keepers[version.rank] = take_words(db, project_id, version)
    for version in earlier:
        erasures.remove(db, version.id)
    examples.check_qualification_set(db, edit.project)
    if any(rank is not None for rank in keepers):
        rounds.after_reads(db, edit.project)
    with_earlier = f", and its earlier versions: {len(earlier):,}" if earlier else ""
    edit.make(changes.ERASE, f"Erased the essay {entry.name}{with_earlier}.")
    for keeper in filter(None, keepers.values()):
        edit.tell(f"{keeper.name} has the same text, and keeps it.")
    if score == PENDING and essays.has_name(db, project_id, entry.name):
        edit.tell("It has no score. Regrade it to give it one.")


def _forget_file_names(db: Database, project_id: int, entry: Entry) -> None:
    """A file that is about one student is usually named after them, and one about several may be."""
    name = name_in(essays.other_columns_of(db, [entry.id])[0])
    words = [word for word in WORD.findall(folded(name)) if len(word) >= SHORTEST_PIECE]
    for file in erasures.files_about(db, entry.id):
        if file.is_theirs_alone or any(word in folded(file.name) for word in words):
            erasures.forget_file_name(db, project_id, file)


def take_words(db: Database, project_id: int, entry: Entry) -> Entry | None:
    """Returns another student's essay with the same text, if there is one.

    This essay may stand for both, so it then takes that student's copy.
    """
    erasures.erase(db, entry.id)
    twins = [] if entry.rank is None else essays.with_ranks(db, project_id, [entry.rank], with_earlier=True)
    keeper = next((each for each in twins if not each.erased), None)
    erasures.set_texts_of_erased(db, entry.id, essays.texts(db, [keeper.id])[0] if keeper else "")
    if entry.rank is not None and keeper is None:
        erasures.forget_rank(db, project_id, entry.rank)
    return keeper


def delete(store: Store, project_ids: Sequence[int], actor: str, what: str, confirmed_alerts: int) -> Outcome:
    """`what` names the project, the item or the test. It goes from view at once, and from the files in parts."""
    with removing(store, project_ids, actor, f"T{what[1:]} is deleted") as (edit, _):
        _check_alerts(edit, None, confirmed_alerts)
        for item in edit.items:
            item.make(changes.DELETE)
            projects.update(edit.db, item.project.id, ready=False)
        edit.tell(f"Deleted {what}.")
        _leave_the_test(edit)
        edit.tell(ELSEWHERE)
    return edit.outcome


def _leave_the_test(edit: AssessmentEdit) -> None:
    """An item cannot go while totals that are out rest on it."""
    deleted, actor = edit.items[0].project, edit.items[0].actor
    left = projects.of_exam(edit.db, deleted.item.exam_id) if deleted.item else []
    if not (left and deleted.item):
        return
    if deleted.item.weight and any(item.is_out for item in (deleted, *left)):
        raise AnnotateError(
            f"The totals of {edit.exam.name!r} are out, and {deleted.item.name} counts in them. Set its weight to 0 "
            "first, which shows you whose total would change. Nothing was deleted."
        )
    Edit(edit.db, left[0], actor).make(changes.TOTAL, f"Deleted the item {deleted.name!r}.")
    exams.update(edit.db, edit.exam.id, is_current=False)
    edit.tell("The test's total no longer has this item.")


def finish_restoring(store: Store, score_first: Callable[[int], None] = lambda _: None) -> list[str]:
    """Returns what was done. It is due until it has ended, so the next opening takes it up after a kill.

    `score_first` gets each project that is about to lose essays, whose machine scores can never be made afterwards.
    """
    with store.reading() as db:
        due = backups.due_after_restore(store, db)
    if due is None or store.is_read_only:
        return []
    said = []
    with store.writing() as db:
        for name in erasures.people_to_remove(db, due):
            access.remove(db, ACTOR, name)
            said.append(f"Removed {name} again.")
        if count := erasures.end_links(db, due):
            said.append(f"Ended again the links that were replaced since the backup: {count:,}.")
        by_project = erasures.essays_to_erase(db, due)
    for project_id in by_project:
        score_first(project_id)
        with removing(store, [project_id], ACTOR, "What was erased since the backup is erased") as (
            edit,
            texts,
        ):
            said += _erase(edit.items[0], erasures.essays_to_erase(edit.db, due).get(project_id, []), texts)
    erasures.note_removals(store, due)
    with store.writing() as db:
        backups.end_restore(db)
    return said


def _erase(edit: Edit, names: Sequence[str], texts: list[str]) -> list[str]:
    """The essay that took one's place in the qualification set may be newer than the backup."""
    said = [f"Erased again in {edit.project.name!r}: {len(names):,} ({some(names)})."]
    qualifying = stored_examples.of_project(edit.db, edit.project.id, stored_examples.QUALIFICATION_SETS[0])
    students = (stored_resubmissions.versions(edit.db, each.essay_id)[-1] for each in qualifying)
    if edit.project.policy.qualification and any(student.name in names for student in students):
        projects.update(edit.db, edit.project.id, qualification=False)
        edit.make(changes.RULES, action := "Turned qualification off, as an essay of its set is erased.")
        said.append(action)
    for name in names:
        erase(Edit(edit.db, edit.current, ACTOR), name, texts)
    return said
