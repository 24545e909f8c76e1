"""An earlier version gives its student no score, and changes nothing for anybody else."""

from io import BytesIO
from zipfile import ZipFile

from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay
from annotate.services.reads import Ledger, evidence
from annotate.services.workspace import Workspace
from annotate.store import Store, versions
from tests.helpers import (
    DEMO,
    TEXTS,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    find_project,
    handle_of,
    progress,
    record,
    screened,
    start_project,
)
from tests.services.intake.test_erasing import exported, on_disk

LONG = sorted(DEMO[:30], key=lambda essay: len(essay.text))[-3:]


def resubmit(store, project, texts):
    essays = [Essay(name, text) for name, text in texts.items()]
    return handle_of(store, project).add_essays(EssayFile("again.csv", essays), resubmitted="replace").upload


def test_a_resubmission_retrains_nothing_and_moves_nobody_else(store):
    original, reviser, returner = LONG
    project = start_project(store, [*DEMO[:95], Essay("twin", original.text)], batch_size=10)
    record(store, project, {*batch_ids(store, project), *(essay.id for essay in LONG)})

    def state():
        advance(store, project)
        now = screened(store, project)
        rows = exported(store, now)
        with store.reading() as db:
            ledger, version = Ledger.load(db, now), versions.latest(db, project.id)
            known = evidence.load(db, ledger, version)
        return rows, (version.id, ledger.training_ids, known.tickets.tolist(), (known.weights[:95] > 0).tolist())

    before, model = state()
    assert "near-copy" in before["twin"]["flags"]
    changed = {original.id: TEXTS[100], reviser.id: f"{reviser.text} That is all.", returner.id: TEXTS[101]}
    resubmit(store, project, changed)
    resubmit(store, project, {returner.id: returner.text})
    after, same_model = state()
    assert same_model == model and after.keys() == before.keys()
    assert {name for name in before if after[name] != before[name]} == {original.id, reviser.id}
    assert after[reviser.id]["flags"] == "" and after[reviser.id]["source"] != "human"
    assert progress(store, project.id).counts.essays == 96


def test_an_earlier_version_is_served_only_for_another_students_copy(store, no_minimum_time):
    shared, own = DEMO[:2]
    project = start_project(store, [*DEMO[:4], Essay("twin", shared.text)])
    upload = resubmit(store, project, {shared.id: TEXTS[100], own.id: TEXTS[101]})
    assert len(batch_ids(store, project)) == progress(store, project.id).round.size == 3
    handle_of(store, project).undo(upload)
    assert sorted(batch_ids(store, project)) == sorted(essay.id for essay in DEMO[:4])

    resubmit(store, project, {shared.id: TEXTS[100], own.id: TEXTS[101]})
    ann, served = desk_for(store, project, "Ann"), []
    for _ in range(2):
        while (view := ann.current()).text:
            served.append(view.text)
            ann.submit(view.ticket, [str(len(served) % 5)])
        advance(store, project)
    assert sorted(served) == sorted([shared.text, *TEXTS[2:4], *TEXTS[100:102]])
    assert {row["source"] for row in exported(store, project).values()} == {"human"}
    assert progress(store, project.id).pending.total == 0


def test_a_comment_that_names_the_student_does_not_pass_to_their_twin(store, no_minimum_time):
    essays = [Essay("a", TEXTS[0], {"name": "Xena Quimby"}), Essay("b", TEXTS[0]), DEMO[1]]
    project = start_project(store, essays)
    ann = desk_for(store, project, "Ann")
    while (view := ann.current()).text:
        ann.submit(view.ticket, ["3"], student_comment="Well done, Xena" * (view.text == TEXTS[0]))
    resubmit(store, project, {"a": TEXTS[100]})
    lead = handle_of(store, project)
    assert "Well done, Xena" in str(lead.essay("a").history.rows)
    with ZipFile(BytesIO(lead.feedback_pages()[0])) as pages:
        assert pages.namelist() and not any(b"Well done" in pages.read(name) for name in pages.namelist())


def test_erasing_takes_every_version_and_no_backup_brings_one_back(store, tmp_path):
    project = start_project(store, [Essay("x", "First xylophone.", {"name": "Quimby"}), *DEMO[:9]])
    lead, traces = handle_of(store, project), ["First xylophone", "Second xylophone", "Quimby", "Zither"]
    lead.regrade("x", ["2"], "Ann", "Zither")
    Workspace(store, "Lead").back_up(tmp_path / "old.db")
    resubmit(store, project, {"x": "Second xylophone."})
    assert on_disk(store, *traces) == traces
    lead.erase("x")
    assert on_disk(store, *traces) == [] and [row["essay_id"] for row in as_dicts(lead.versions("x"))] == ["x"]
    Workspace.restore(tmp_path / "old.db", tmp_path / "back", "Lead", None)
    restored = Store(tmp_path / "back")
    assert on_disk(restored, *traces) == [] and len(exported(restored, find_project(restored))) == 10
