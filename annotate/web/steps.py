"""What the pages of a project or a test say first, and the button for its next step."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

import streamlit as st

from annotate.services.exams import wording
from annotate.services.handle import Handle
from annotate.services.progress.next_step import Do
from annotate.services.status import ExamStatus, ProjectStatus, Status
from annotate.web import outcomes, places, session, widgets

_LEADS_TO = {
    Do.SCORE: (places.SCORE, "On screen"),
    Do.KEY_POINTS: (places.SETTINGS, "Key points"),
    Do.SCORERS: (places.TEAM, "Scorers"),
    Do.APPEALS: (places.RESULTS, "Appeals"),
    Do.SETTLE: (places.TEAM, "Disputes"),
    Do.RAISE_BUDGET: (places.SETTINGS, "Goal"),
    Do.SCORE_BLANKS: (places.SETTINGS, "Total"),
    Do.FINISH: (places.RESULTS, "Finish"),
    Do.REOPEN: (places.RESULTS, "Finish"),
    Do.RESCORE: (places.RESULTS, "Finish"),
    Do.DOWNLOAD: (places.RESULTS, "Scores"),
}


def in_students(status: Status, warnings: Sequence[str] = ()) -> None:
    with st.container():
        if sentences := status.in_students():
            widgets.notice(sentences)
        widgets.warnings(warnings)


def items_table(status: ExamStatus, is_shown: Callable[[str], bool] = lambda heading: "QWK" not in heading) -> None:
    """Each name opens its item."""
    table = wording.items_table(status.progress)
    kept = [at for at, heading in enumerate(table.columns) if is_shown(heading)]
    rows = [[row[at] for at in kept] for row in (table.columns, *table.rows)]
    widgets.table(rows, [f"/progress?project={item.project.id}" for item in status.progress.items])


def button(assessment: Handle, status: Status) -> None:
    step = status.next_step()
    with st.container(horizontal=True, width="content") if step.in_groups else nullcontext():
        is_pressed = st.button(step.button, f"step-{assessment.key}-{step.do.name}", type="primary")
        if step.in_groups and st.button("Score in groups", f"groups-of-{assessment.key}"):
            places.go(*_LEADS_TO[Do.SCORE], assessment, item=step.in_groups, groups=1)
    if not is_pressed:
        return
    if step.do in _LEADS_TO:
        places.go(*_LEADS_TO[step.do], assessment, item=step.item)
    if isinstance(status, ExamStatus):
        places.go(places.PROGRESS, project=step.item)
    _in_one_project(assessment, status, step.do)


def _in_one_project(project: Handle, status: ProjectStatus, do: Do) -> None:
    progress = status.progress
    if do is Do.QUEUE_FLAGGED:
        outcomes.act(lambda: project.fill_queue(flagged=True))
    elif do is Do.ENLARGE_HOLDOUT and (advice := progress.outlook.advice):
        outcomes.act(lambda: project.set_goal(enlarge_holdout_by=advice.enlarge_by))
    elif do is Do.BRING_BACK:
        outcomes.act(lambda: project.set_goal(all_by_hand=True))
    elif do is Do.OPEN_STUCK:
        places.go(places.ESSAYS, "All essays", project, essay=progress.round.stuck[0])
    elif do is Do.OPEN_TEST and progress.project.item:
        places.go(places.PROGRESS, test=progress.project.item.exam_id)
    else:
        places.go(places.ESSAYS, "All essays", project, show="pending")


def beyond_scoring(assessment: Handle) -> None:
    """Above the scoring screen, which would go on serving essays to a lead whose next step is another."""
    status = session.status(assessment)
    if (step := status.next_step()).do not in (Do.SCORE, Do.OPEN_TEST):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice(step.sentence)
            button(assessment, status)
