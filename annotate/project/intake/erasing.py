"""Take students' words out of a workspace for good: one essay, or a whole project."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotate.features.texts import Texts
from annotate.project import changes
from annotate.project.changes import Edit, editing
from annotate.project.cycle import rounds
from annotate.project.intake import leftovers
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.roster import SHORTEST_PIECE, WORD, folded, name_in
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.project.scoring import examples
from annotate.store import erasures, essays, exams, projects
from annotate.store.database import Database, Store
from annotate.store.essays import Entry

ELSEWHERE = "Backups and downloads from before still have it."


@contextmanager
def removing(store: Store, project_id: int, actor: str, done: str) -> Iterator[tuple[Edit, list[str]]]:
    """An edit that takes texts out. It adds them to the list, and their traces are scrubbed afterwards."""
    texts: list[str] = []
    with leftovers.alone(store):
        leftovers.finish(store)
        with editing(store, project_id, actor) as edit:
            yield edit, texts
            leftovers.note_traces(edit.db)
        with leftovers.owing_traces(done):
            leftovers.scrub(store, [*Texts(texts).digests.tolist(), *leftovers.drop_unpublished(store)])


def erase_essay(store: Store, project_id: int, actor: str, name: str) -> str:
    """Its id and its score stay. It no longer trains or measures a model."""
    with removing(store, project_id, actor, f"{name.strip()} is erased from every list and export") as (edit, texts):
        erase(edit, name, texts)
    with store.reading() as db:
        others = erasures.projects_with_text(db, texts[0], project_id) if texts[0] else []
    for other in others:
        edit.tell(f"The project {other!r} has the same text, until you erase it there too.")
    return f"{edit.outcome} {ELSEWHERE}"


def erase(edit: Edit, name: str, texts: list[str]) -> None:
    """Inside `removing`, whose `texts` it adds to."""
    project_id = edit.project.id
    db, entry = edit.db, essays.named(edit.db, project_id, name)
    score = Scorebook.of_scores(db, Ledger.load(db, edit.project), [entry]).score(entry)
    texts += essays.texts(db, [entry.id])
    _forget_file_names(db, project_id, entry)
    keeper = take_words(db, project_id, entry)
    examples.check_qualification_set(db, edit.project)
    if entry.rank is not None and keeper is None:
        rounds.after_reads(db, edit.project)
    edit.make(changes.ERASE, f"Erased the essay {entry.name}.")
    if keeper:
        edit.tell(f"{keeper.name} has the same text, and keeps it.")
    if score == PENDING:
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
    twins = [] if entry.rank is None else essays.with_ranks(db, project_id, [entry.rank])
    keeper = next((each for each in twins if not each.erased), None)
    erasures.set_texts_of_erased(db, entry.id, essays.texts(db, [keeper.id])[0] if keeper else "")
    if entry.rank is not None and keeper is None:
        erasures.forget_rank(db, project_id, entry.rank)
    return keeper


def delete_project(store: Store, project_id: int, actor: str) -> str:
    """It goes from view at once, and from the files in parts."""
    with removing(store, project_id, actor, "The project is deleted") as (edit, _):
        unpublish(edit)
        left = projects.of_exam(edit.db, edit.project.item.exam_id) if edit.project.item else []
        for other in left[:1]:
            Edit(edit.db, other, actor).make(changes.TOTAL, f"Deleted the item {edit.project.name!r}.")
            exams.update(edit.db, projects.exam_of(edit.db, other.id) or 0, is_settled=False)
    total = " The test's total no longer has this item." if left else ""
    return f"Deleted the project {edit.project.name!r}.{total} {ELSEWHERE}"


def unpublish(edit: Edit) -> None:
    edit.make(changes.DELETE)
    projects.update(edit.db, edit.project.id, ready=False)
