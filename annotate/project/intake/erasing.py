"""Take students' words out of a workspace for good: one student's, or a whole project or test."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotate.errors import AnnotateError, NotInItem, option
from annotate.features.texts import Texts
from annotate.files.wording import start_of
from annotate.project import changes
from annotate.project.changes import AssessmentEdit, Consent, Edit, Outcome, editing_items
from annotate.project.cycle import rounds
from annotate.project.intake import essay_versions, leftovers
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.roster import SHORTEST_PIECE, WORD, folded, name_in
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.project.scoring import examples
from annotate.store import alerts, erasures, essays, exams, projects, resubmissions
from annotate.store.alerts import Alert
from annotate.store.database import Database, Store
from annotate.store.essays import Entry
from annotate.store.projects import Project

ELSEWHERE = "Backups and downloads from before still have it."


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
        versions = resubmissions.versions(db, essays.named(db, item.id, name).id)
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
    *earlier, entry = versions = essay_versions.of_student(db, essays.named(db, project_id, name).id)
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
