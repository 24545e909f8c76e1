"""Where a test stands: one sentence, one button, and its items."""

import streamlit as st

from annotate.project.exam_handle import ExamHandle
from annotate.project.exams import wording
from annotate.project.exams.overview import ExamProgress
from annotate.project.overview.next_step import Do, Step, counted
from annotate.project.overview.plan_text import DELIVERED
from annotate.web import places, session, widgets

_TABS = {Do.RAISE_BUDGET: "Settings", Do.SCORE_BLANKS: "Settings", Do.FINISH: "Finish", Do.DOWNLOAD: "Scores"}


def show(exam: ExamHandle) -> None:
    session.refreshed(3)(lambda: _state(exam))()


def card(exam: ExamHandle) -> None:
    """For Home."""
    now = exam.status().progress
    step = wording.next_step(now)
    with st.container(border=True):
        widgets.subheading(now.exam.name, badge=step.state)
        widgets.aside(_counts(now))
        st.text(step.sentence)
        with st.container(horizontal=True):
            _button(exam, step)
            if st.button("Open the test", f"open-test-{exam.id}"):
                places.go(places.TEST, test=exam.id)
        _items(now)


def in_answers(now: ExamProgress) -> None:
    with st.container():
        if said := wording.students(now):
            widgets.notice(f"{said} Each item's page says what more reads would buy.")


def _state(exam: ExamHandle) -> None:
    now = exam.status().progress
    step = wording.next_step(now)
    widgets.headline(step.sentence)
    _button(exam, step)
    in_answers(now)
    with st.container():
        widgets.warnings(list(wording.warnings(now)))
    st.subheader("How good the totals are", anchor=False)
    figures = wording.figures(now) or "The total is first judged when no item has a round open."
    widgets.aside(f"The goal is {wording.goal_of(now)}. {figures} {widgets.QWK} {DELIVERED}")
    with st.container():
        if said := wording.little_saved(now):
            widgets.aside(f"{said} If only the total counts, a goal on it, under Settings, takes fewer reads.")
    st.subheader("Items", anchor=False)
    widgets.aside(_counts(now))
    _items(now)


def _counts(now: ExamProgress) -> str:
    items = counted(len(now.items) + len(now.exam.scored_items), "item")
    budget = f" of a budget of {now.exam.budget:,}" if now.exam.budget else " so far"
    return f"A test of {items} · {counted(now.students, 'student')} · {counted(now.reads, 'read')}{budget}"


def _items(now: ExamProgress) -> None:
    widgets.sheet(wording.items_table(now), [f"/progress?project={item.project.id}" for item in now.items])


def _button(exam: ExamHandle, step: Step) -> None:
    if not st.button(step.button, f"test-step-{exam.id}-{step.do.name}", type="primary"):
        return
    if step.do is Do.SCORE:
        places.go(places.SCORE, "On screen", project=step.item)
    if step.do is Do.OPEN_ITEM:
        places.go(places.PROGRESS, project=step.item)
    places.go(places.TEST, _TABS[step.do], test=exam.id)
