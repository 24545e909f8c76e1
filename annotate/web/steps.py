"""What a project's pages say first, and the button for its next step."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.overview import standard_text
from annotate.project.overview.next_step import Do, Step, next_step
from annotate.project.overview.progress import Progress
from annotate.web import outcomes, places, session, widgets

_LEADS_TO = {
    Do.SCORE: (places.SCORE, "On screen"),
    Do.SETTLE: (places.TEAM, "Disputes"),
    Do.RAISE_BUDGET: (places.SETTINGS, "Goal"),
    Do.FINISH: (places.RESULTS, "Finish"),
    Do.REOPEN: (places.RESULTS, "Finish"),
    Do.RESCORE: (places.RESULTS, "Finish"),
    Do.DOWNLOAD: (places.RESULTS, "Scores"),
}


def in_students(now: Progress) -> None:
    with st.container():
        if said := standard_text.students(now):
            widgets.notice(said)


def button(project: Handle, now: Progress, step: Step) -> None:
    if not st.button(step.button, f"step-{project.id}-{step.do.name}", type="primary"):
        return
    if step.do is Do.QUEUE_FLAGGED:
        outcomes.act(lambda: project.fill_queue(flagged=True))
    elif step.do is Do.ENLARGE_HOLDOUT and now.outlook.advice:
        more = now.outlook.advice.enlarge_by
        outcomes.act(lambda: project.set_goal(enlarge_holdout_by=more))
    elif step.do is Do.BRING_BACK:
        outcomes.act(lambda: project.set_goal(all_by_hand=True))
    elif step.do is Do.OPEN_STUCK:
        places.go(places.ESSAYS, "All essays", project=project.id, essay=now.round.stuck[0])
    elif step.do is Do.OPEN_TEST and now.project.item:
        places.go(places.TEST, test=now.project.item.exam_id)
    elif step.do is Do.OPEN_PENDING:
        places.go(places.ESSAYS, "All essays", project=project.id, show="pending")
    else:
        places.go(*_LEADS_TO[step.do], project=project.id)


def beyond_scoring(project: Handle) -> None:
    """Above the scoring screen, which would go on serving essays to a lead whose next step is another."""
    now = session.progress(project)
    step = next_step(now)
    if step.do not in (Do.SCORE, Do.OPEN_TEST):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice(step.sentence)
            button(project, now, step)
