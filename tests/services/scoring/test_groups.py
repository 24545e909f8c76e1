"""Like answers, scored together."""

from collections import Counter
from dataclasses import replace

import pytest

from annotate import AnnotateError
from annotate.engine.planning.evidence import Draw
from annotate.services.reads import Ledger, evidence
from annotate.services.scoring.group_desk import GroupDesk
from annotate.store import Store, projects
from tests.helpers import DEMO, invite, start_project
from tests.services.scoring import ramp
from tests.services.scoring.ramp import TEXTS, has

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("no_minimum_time")]
SCORE_OF = {text: len(has(name)) for name, text in TEXTS.items()}


@pytest.fixture
def project(tmp_path):
    return ramp.create(tmp_path / "ws", 120)


@pytest.fixture
def desk(project, tmp_path):
    return ramp.desk_of(GroupDesk, tmp_path / "ws")


def score(desk, view):
    own = [SCORE_OF[text] for text, _ in view.answers]
    [(usual, _)] = Counter(own).most_common(1)
    return desk.submit(view.ticket, [str(usual)], [at for at, each in enumerate(own) if each != usual])


def texts(view):
    return {text for text, _ in view.answers}


def random_sample(folder):
    with Store(folder).reading() as db:
        ledger = Ledger.load(db, projects.ready(db)[0])
        return set(Draw.of(evidence.load(db, ledger, None)).sample.tolist()), {
            case.first.rank for case in ledger.grouped
        }


def test_every_answer_is_seen_and_the_random_reads_come_only_when_nothing_else_is_left(project, desk):
    random, seen, view = set(project.batch()["essay"]), [], desk.current()
    while view.ticket:
        seen.append(texts(view))
        view = score(desk, view)
    first = next(at for at, screen in enumerate(seen) if screen & random)
    assert set().union(*seen[:first]) == set(TEXTS.head(120)) - random
    assert ramp.scores(project) == {name: len(has(name)) for name in TEXTS.head(120).index}
    assert set(project.export()["source"]) == {"human"} and project.uploads().empty
    assert "Answers scored in groups" in project.status().text


def test_a_group_is_never_in_the_random_sample_and_checks_no_scorer(project, desk, tmp_path):
    view = desk.current()
    for _ in range(6):
        view = score(desk, view)
    project.rules(second_reads=50)
    ramp.finish(project)
    sample, grouped = random_sample(tmp_path / "ws")
    assert len(sample) >= 50 and grouped and sample.isdisjoint(grouped)
    second = project.batch(second_reader="Cy")
    project.record(second.assign(score=second["essay"].map(SCORE_OF)), scorer="Cy")
    assert "A blind second read gave another score to 0 of" in project.status().text


def test_one_press_undoes_a_group_and_brings_it_back(project, desk):
    first = desk.current()
    second = desk.submit(first.ticket, ["3"], [0])
    assert len(project.export(reads=True)) == len(first.answers) - 1 and second.last == first.ticket
    for _ in range(2):
        again = desk.undo(second.last)
        assert again.answers == first.answers and again.last is None
    assert set(project.export(reads=True)["status"]) == {"undone"}
    score(desk, again)
    assert "current" in set(project.export(reads=True)["status"])


def test_a_second_press_or_tab_changes_nothing(project, desk):
    view = desk.current()
    assert desk.current() == view
    desk.submit(view.ticket, ["1"])
    assert not desk.submit(view.ticket, ["1"]).not_saved
    assert "another tab" in desk.submit(view.ticket, ["2"]).not_saved
    assert list(project.export(reads=True)["score"]) == ["1"] * len(view.answers)


def test_two_scorers_get_different_answers_and_no_ticket_of_the_others(project, desk, tmp_path):
    other, view = ramp.desk_of(GroupDesk, tmp_path / "ws", "Cy"), desk.current()
    assert texts(other.current()).isdisjoint(texts(view))
    with pytest.raises(AnnotateError, match="not served to you"):
        other.submit(view.ticket, ["1"])
    with pytest.raises(AnnotateError, match="Every answer is pulled out"):
        desk.submit(view.ticket, ["1"], range(len(view.answers)))
    project.team(pause="Bob")
    with pytest.raises(AnnotateError, match="paused"):
        desk.submit(view.ticket, ["1"])


def test_an_answer_that_was_read_meanwhile_keeps_that_read(project, desk):
    view = desk.current()
    name = TEXTS[view.answers[0][0] == TEXTS].index[0]
    project.record({name: 0}, scorer="Ann")
    assert "Left out" in desk.submit(view.ticket, ["3"]).done
    assert ramp.scores(project)[name] == 0


def test_groups_go_out_in_a_file_and_come_back_as_groups(project, tmp_path):
    groups = project.batch(in_groups=True)
    assert (
        set(groups["essay_id"]).isdisjoint(project.batch()["essay_id"]) and groups["group"].value_counts().max() <= 20
    )
    project.record({name: len(has(name)) for name in groups["essay_id"]}, scorer="Ann")
    ramp.finish(project)
    sample, grouped = random_sample(tmp_path / "ws")
    assert (len(sample), len(grouped)) == (50, len(groups))


def test_groups_are_offered_where_people_would_read_everything(project):
    project.goal(all_by_hand=True)
    assert "quicker to score these answers in groups" in project.status().text


def test_essays_are_not_grouped(store):
    essays = start_project(store, [replace(essay, text=essay.text * 3) for essay in DEMO[:30]])
    view = GroupDesk(store, invite(store, "Ann", essays.id), essays.id).current()
    assert view.ticket is None and "short answers" in view.message


def test_a_round_that_draws_answers_from_a_file_of_groups_gets_no_random_reads_from_it(tmp_path):
    project = ramp.create(tmp_path / "ws", 240, rubric=None, scale="0-3")
    project.goal(differ="2%")
    groups = project.batch(in_groups=True)
    project.record({name: len(has(name)) for name in project.batch()["essay_id"]}, scorer="Ann")
    assert not set(project.batch()["essay_id"]).isdisjoint(groups["essay_id"])
    project.record({name: len(has(name)) for name in groups["essay_id"]}, scorer="Ann")
    assert list(map(len, random_sample(tmp_path / "ws"))) == [50, len(groups)]


def test_once_the_scores_are_out_only_a_fresh_group_can_be_undone(project, desk, monkeypatch):
    view = desk.current()
    while view.ticket:
        view = score(desk, view)
    project.export()
    with pytest.raises(AnnotateError, match="no machine to report on"):
        project.report()
    view = score(desk, desk.undo(view.last))
    assert project.export(log=True)["action"].str.contains("Undid a group").any()
    monkeypatch.setattr("annotate.services.scoring.desk.LEASE_SECONDS", 0)
    with pytest.raises(AnnotateError, match="scores are out"):
        desk.undo(view.last)
