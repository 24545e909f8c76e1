"""Take students' words out of a workspace for good: one essay, or a whole project."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.files.wording import start_of
from annotate.project import changes
from annotate.project.changes import Consent, Edit, editing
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

ELSEWHERE = "Backups and downloads from before still have it."


@contextmanager
def removing(
    store: Store, project_id: int, actor: str, done: str, consent: Consent = False
) -> Iterator[tuple[Edit, list[str]]]:
    """An edit that takes texts out. It adds them to the list, and their traces are scrubbed afterwards."""
    texts: list[str] = []
    with leftovers.alone(store):
        leftovers.finish(store)
        with editing(store, project_id, actor, consent) as edit:
            yield edit, texts
            leftovers.note_traces(edit.db)
        with leftovers.owing_traces(done):
            leftovers.scrub(store, [*Texts(texts).digests.tolist(), *leftovers.drop_unpublished(store)])


def open_alerts(db: Database, project_id: int, name: str | None = None) -> list[Alert]:
    """Of the project, or of every version of one student's essay."""
    waiting = [alert for alert in alerts.of_project(db, project_id) if alert.closed_by is None]
    if name is None:
        return waiting
    own = {version.id for version in resubmissions.versions(db, essays.named(db, project_id, name).id)}
    return [alert for alert in waiting if alert.essay_id in own]


def name_alerts(waiting: Sequence[Alert]) -> str:
    lines = [f"{each.essay}, from {each.person or 'the watch list'}: {start_of(each.reason, 200)}" for each in waiting]
    return "\n".join([f"Open alerts of possible harm: {len(waiting):,}.", *lines])


def check_alerts(waiting: Sequence[Alert], confirmed: int) -> None:
    """The lead confirms with their number, which shows that they saw the list, and that it has not grown since."""
    if waiting and len(waiting) != confirmed:
        raise AnnotateError(
            f"{name_alerts(waiting)}\nNothing was erased, as they would go too. Close each alert first, "
            "or confirm their number with --open-alerts."
        )


def erase_essay(store: Store, project_id: int, actor: str, name: str, confirmed_alerts: int) -> str:
    """Its id and its score stay. It no longer trains or measures a model."""
    with removing(store, project_id, actor, f"{name.strip()} is erased from every list and export") as (edit, texts):
        check_alerts(open_alerts(edit.db, project_id, name), confirmed_alerts)
        erase(edit, name, texts)
    with store.reading() as db:
        others = {other for text in texts if text for other in erasures.projects_with_text(db, text, project_id)}
    for other in sorted(others):
        edit.tell(f"The project {other!r} has the same text, until you erase it there too.")
    return f"{edit.outcome} {ELSEWHERE}"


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


def delete_project(store: Store, project_id: int, actor: str, confirmed_alerts: int) -> str:
    """It goes from view at once, and from the files in parts."""
    with removing(store, project_id, actor, "The project is deleted") as (edit, _):
        check_alerts(open_alerts(edit.db, project_id), confirmed_alerts)
        unpublish(edit)
        left = projects.of_exam(edit.db, edit.project.item.exam_id) if edit.project.item else []
        for other in left[:1]:
            Edit(edit.db, other, actor).make(changes.TOTAL, f"Deleted the item {edit.project.name!r}.")
            exams.update(edit.db, projects.exam_of(edit.db, other.id) or 0, is_current=False)
    total = " The test's total no longer has this item." if left else ""
    return f"Deleted the project {edit.project.name!r}.{total} {ELSEWHERE}"


def unpublish(edit: Edit) -> None:
    edit.make(changes.DELETE)
    projects.update(edit.db, edit.project.id, ready=False)
