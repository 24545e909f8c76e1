import pytest

from annotate.services import lanes, worker
from annotate.services.progress.next_step import Do
from annotate.services.scoring.desk import Desk
from annotate.services.workspace import Workspace
from tests.services.exams import science


@pytest.mark.usefixtures("no_minimum_time")
def test_the_only_scorer_and_the_lead_are_told_what_a_skip_holds_up(store):
    science.create(store.folder, science.ANSWERS[:12])
    workspace = Workspace(store, "Lead")
    [exam] = workspace.exams()
    exam.set_goal(qwk=0.8)
    token = workspace.invite("Ann", *exam.project_ids).rpartition("/")[2]
    desks = [Desk(store, token, each) for each in exam.project_ids]
    desks[0].skip(desks[0].current().ticket)
    for _ in range(3):
        for desk in desks:
            while ticket := desk.current().ticket:
                desk.submit(ticket, [str(ticket % 3)])
            for kind in (lanes.ADVANCE, lanes.BALANCE):
                worker.catch_up(store, desk.project_id, kind)
    assert "You skipped what is left of Puddle" in desks[-1].current().message
    step = exam.status().next_step()
    assert (step.do, step.item) == (Do.OPEN_ITEM, desks[0].project_id) and "up to you" in step.sentence
