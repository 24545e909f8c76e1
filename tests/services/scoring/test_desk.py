from concurrent.futures import ThreadPoolExecutor

import pytest

from annotate.domain import Rubric, Scale, Trait
from annotate.errors import AnnotateError
from annotate.services.exports import grades
from annotate.services.progress import status_text
from annotate.services.scoring import desk
from annotate.services.scoring.access import AccessError
from annotate.services.scoring.desk import Desk
from annotate.services.workspace import Workspace
from annotate.store import Store, reads, versions
from tests.helpers import (
    DEMO,
    ID_OF,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    handle_of,
    invite,
    progress,
    record,
    start_project,
)

pytestmark = pytest.mark.usefixtures("no_minimum_time")


@pytest.fixture
def ann(store, project):
    return desk_for(store, project, "Ann")


@pytest.fixture
def bob(store, project):
    return desk_for(store, project, "Bob")


def history(store, project):
    return [
        (row["scorer"], row["score"], row["purpose"], row["status"])
        for row in as_dicts(handle_of(store, project).table("reads"))
    ]


def test_asking_again_gives_the_same_essay(ann):
    assert ann.current() == ann.current()


def test_thirty_people_at_once_get_thirty_essays(store):
    project = start_project(store)
    tokens = [desk_for(store, project, f"Scorer {number}").token for number in range(30)]
    with ThreadPoolExecutor(30) as threads:
        views = list(threads.map(lambda token: Desk(Store(store.folder), token, project.id).current(), tokens))
    assert len({view.text for view in views} - {""}) == 30


def test_a_repeated_submit_is_one_read(store, project, ann):
    ticket = ann.current().ticket
    assert ann.submit(ticket, ["3"]) == ann.submit(ticket, ["3"])
    assert history(store, project) == [("Ann", "3", "first", "current")]


def test_a_score_that_comes_too_soon_is_refused(store, project, ann, monkeypatch):
    monkeypatch.setattr(desk, "MIN_READING_SECONDS", 60)
    with pytest.raises(AnnotateError, match="too soon"):
        ann.submit(ann.current().ticket, ["3"])
    assert history(store, project) == []


def rubric_of(task="", **scales):
    return Rubric(tuple(Trait(Scale.parse(scale), name) for name, scale in scales.items()), task)


@pytest.mark.parametrize("scales", [{"Style": "1-6", "Ideas": "1-6"}, {"Ideas": "0-6", "Style": "1-6"}])
def test_a_read_of_another_rubric_than_the_projects_is_refused(store, scales):
    shown, new = rubric_of(Ideas="1-6", Style="1-6"), rubric_of(**scales)
    project = start_project(store, rubric=shown)
    ann = desk_for(store, project, "Ann")
    view = ann.current()
    handle_of(store, project).configure(rubric=new)
    with pytest.raises(desk.RubricChangedError, match="changed the rubric"):
        ann.submit(view.ticket, ["6", "1"], shown_rubric=desk.rubric_digest(shown))
    assert ann.current() == view
    assert ann.submit(view.ticket, ["1", "6"], shown_rubric=desk.rubric_digest(new)).scored_by_me == 1


def test_new_wording_refuses_no_read(store, project, ann):
    ticket = ann.current().ticket
    handle_of(store, project).configure(rubric=rubric_of("Another task.", Overall="0-4"))
    assert ann.submit(ticket, ["3"], shown_rubric=desk.rubric_digest(project.rubric)).scored_by_me == 1


def test_a_correction_reaches_the_screen_the_export_and_the_next_model(store):
    project = start_project(store)
    ann = desk_for(store, project, "Ann")
    first = ann.current()
    second = ann.submit(first.ticket, ["3"], "unsure")
    back = ann.revisit(None, earlier=True)
    assert (back.text, back.scores, back.comment) == (first.text, ["3"], "unsure")
    assert ann.submit(back.ticket, ["4"]) == second == ann.revisit(back.ticket, earlier=False)
    assert ann.revisit(None, earlier=True).scores == ["4"]
    assert history(store, project) == [("Ann", "3", "first", "corrected"), ("Ann", "4", "first", "current")]
    handle_of(store, project).close_round()
    advance(store, project)
    row = next(row for row in as_dicts(grades.sheet(store, project)) if row["essay_id"] == ID_OF[first.text])
    assert (row["score"], row["source"]) == ("4", "human")
    with store.reading() as db:
        assert versions.read_ids(db, versions.latest(db, project.id).id) == [reads.history(db, project.id)[-1].id]


def test_an_abandoned_essay_returns_and_a_late_score_is_kept(store, project, ann, bob):
    record(store, project, batch_ids(store, project)[:-1])
    held = ann.current()
    assert "Someone else is reading the last essay" in bob.current().message
    with store.writing() as db:
        db.execute("UPDATE leases SET expires_at = 1")
    ann.keep(held.ticket)
    again = bob.current()
    assert again.text == held.text
    bob.submit(again.ticket, ["2"])
    advance(store, project)
    assert ann.submit(held.ticket, ["3"]).state == "essay"
    assert history(store, project)[-2:] == [("Bob", "2", "first", "current"), ("Ann", "3", "second", "current")]


def test_closing_a_round_takes_no_essay_from_under_a_scorer(store, project, ann, bob):
    held = ann.current()
    handle_of(store, project).close_round()
    advance(store, project)
    assert ann.current() == held
    view = bob.current()
    while view.state == "essay":
        assert view.text != held.text
        view = bob.submit(view.ticket, ["1"])
    ann.submit(held.ticket, ["2"])
    assert history(store, project)[-1] == ("Ann", "2", "first", "current")


def test_a_skipped_essay_goes_to_someone_else_and_the_lead_hears_if_all_skip_it(store, project, ann, bob):
    ids = batch_ids(store, project)
    record(store, project, ids[:-1])
    skipped = ann.current()
    assert "You skipped" in ann.skip(skipped.ticket, "I know this student").message
    assert not status_text.warnings(progress(store, project.id))
    assert bob.current().text == skipped.text
    bob.skip(bob.current().ticket)
    state = progress(store, project.id)
    assert f"Nobody on the team can score {ids[-1]}" in status_text.warnings(state)[0]
    assert state.comments[-1].comment == "I know this student"


def test_an_essay_that_all_skipped_leaves_the_holdout_without_blocking_it(store, sealed):
    ann = desk_for(store, sealed, "Ann")
    view = ann.current()
    skipped = batch_ids(store, sealed)
    while view.state == "essay":
        view = ann.skip(view.ticket)
    handle_of(store, sealed).close_round()
    advance(store, sealed)
    ids = batch_ids(store, sealed)
    assert not set(skipped) & set(ids)
    record(store, sealed, ids)
    state = progress(store, sealed.id)
    assert (state.ledger.holdout_set_aside, state.holdout_measured) == (5, 5)


def test_nobody_acts_on_anothers_ticket(ann, bob):
    ticket = ann.current().ticket
    for action in (lambda: bob.submit(ticket, ["1"]), lambda: bob.skip(ticket), lambda: bob.keep(ticket)):
        with pytest.raises(AccessError):
            action()


def test_a_removed_scorer_is_out_at_once_and_their_essay_is_free(store, project, ann, bob):
    held = ann.current()
    Workspace(store, "Lead").remove("ann")
    with pytest.raises(AccessError):
        ann.submit(held.ticket, ["1"])
    assert bob.current().text == held.text
    invite(store, "Ann", project.id)
    with pytest.raises(AccessError):
        ann.current()


def test_a_replaced_link_stops_working_and_no_token_is_stored(store, ann):
    token = invite(store, "Ann", replace=True)
    with pytest.raises(AccessError):
        ann.current()
    assert Desk(store, token, ann.project_id).current().state == "essay"
    with store.reading() as db:
        assert token not in "".join(db.iterdump())


def test_a_screen_replaces_only_the_read_that_it_shows(store, project, ann):
    both = ann.current()
    first = {"errors": [(0, 3)], "student_comment": "Add a reason.", "shown_read": both.read}
    assert ann.submit(both.ticket, ["3"], **first) == ann.submit(both.ticket, ["3"], **first) == ann.current()
    for late in (ann.submit(both.ticket, ["1"], student_comment="", shown_read=both.read), ann.skip(both.ticket)):
        assert (late.state, late.not_saved) == ("scored", desk.SCORED_ELSEWHERE)
        assert (late.scores, late.student_comment, late.errors) == (["3"], "Add a reason.", ((0, 3),))
    assert history(store, project) == [("Ann", "3", "first", "current")]
    assert not ann.submit(both.ticket, ["1"], shown_read=late.read).not_saved
    assert ann.submit(both.ticket, ["2"], shown_read=late.read).scores == ["1"]


def test_an_essay_that_was_scored_under_an_older_ticket_is_not_served_again(store):
    ann = desk_for(store, start_project(store, DEMO[:1]), "Ann")
    old = ann.current()
    ann.keep(old.ticket, 0)
    new = ann.current()
    assert new.ticket != old.ticket and new.draft == old.draft
    ann.submit(old.ticket, ["3"], shown_read=old.read)
    assert ann.submit(new.ticket, ["1"], shown_read=new.read).not_saved
    assert ann.current().ticket is None


def test_a_paused_scorer_is_told_and_gets_their_notes_back(store):
    project = start_project(store, DEMO[:1])
    lead, ann = handle_of(store, project), desk_for(store, project, "Ann")
    ticket = ann.current().ticket
    lead.oversee("pause", "Ann")
    assert "does not count" in ann.submit(ticket, ["3"], "Hm", [(0, 3)], student_comment="Good start.").not_saved
    lead.oversee("resume", "Ann")
    again = ann.current()
    assert (again.scores, again.comment, again.student_comment, again.errors) == ((), "Hm", "Good start.", ((0, 3),))


def test_a_skip_says_where_the_essay_goes(store, project):
    teacher = Desk(store, invite(store, "Teacher", lead=True), project.id)
    assert "for you to score it or set it aside" in teacher.skip(teacher.current().ticket).done
    assert teacher.current().done == ""
    ann = desk_for(store, project, "Ann")
    assert ann.skip(ann.current().ticket).done == "Skipped. It goes to your lead."
    desk_for(store, project, "Bob")
    assert ann.skip(ann.current().ticket).done == "Skipped. It goes to another scorer."


def test_a_key_never_adds_another_comment(store):
    project = start_project(store)
    ann, views = desk_for(store, project, "Ann"), []

    def keys():
        return {each.key: each.text for each in ann.earlier_comments().comments if each.key}

    def write(comment):
        views.append(ann.current())
        ann.submit(views[-1].ticket, ["2"], student_comment=comment)
        return keys()

    for number in range(1, 13):
        write(f"Remark {number}")
    digits = {str(number): f"Remark {number}" for number in range(1, 10)}
    assert keys() == digits
    assert write("Remark 12") == digits | {"a": "Remark 12"}
    ann.submit(views[0].ticket, ["2"], student_comment="Reworded")
    handle_of(store, project).erase(ID_OF[views[1].text])
    del digits["1"], digits["2"]
    assert write("Remark 10") == digits | {"a": "Remark 12", "b": "Remark 10"}
