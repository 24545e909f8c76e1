"""A test's goal and weights, what a missing answer counts for, and deleting it."""

import streamlit as st

from annotate.planning.evidence import Goal
from annotate.project.delivering.regrading import LOWEST
from annotate.project.exam_handle import ExamHandle
from annotate.project.exams import wording
from annotate.project.exams.overview import ExamProgress
from annotate.project.exams.roll import item_of
from annotate.project.exams.steering import ITEMS, TOTAL
from annotate.web import goal_editor, outcomes, widgets
from annotate.web.forms import Form
from annotate.web.settings import keeping


def show(exam: ExamHandle) -> None:
    now = exam.status().progress
    for title, part in {"Goal": _goal, "Missing answers": _missing, "Weights": _weights}.items():
        st.subheader(title, anchor=False)
        with st.container():
            part(exam, now)
    st.caption("An item's rubric, model and rules are under Settings and Team, once you have opened that item.")
    keeping.deleting(exam, "test")


def _goal(exam: ExamHandle, now: ExamProgress) -> None:
    stored, form = now.exam, Form(f"test-goal-{exam.id}")
    widgets.aside(wording.students(now))
    aim = now.items[0].project.aim
    was = (Goal(stored.goal), TOTAL) if stored.goal else (aim, ITEMS if aim.of in ("delivered", "machine") else aim.of)
    chosen = goal_editor.edit(form, ("standard", "differ", TOTAL, ITEMS), *was)
    form.number("budget", "Budget of reads", stored.budget, empty=0, placeholder="No limit")
    form.switch("all_by_hand", "Score every answer by hand", all(item.project.all_by_hand for item in now.items))
    form.save("Save goal", lambda: exam.set_goal(**goal_editor.changes(form, chosen)))


def _missing(exam: ExamHandle, now: ExamProgress) -> None:
    missing = wording.missing_answers(now)
    if now.exam.missing_is_lowest:
        st.write("An answer that is blank or has a condition code counts as its item's lowest score in the total.")
    else:
        st.write("A student gets no total while one of their answers is blank, or has a condition code.")
    if missing:
        widgets.notice(f"Just now, {missing}.", "warning")
    if (missing or not now.exam.missing_is_lowest) and st.button("Count them as the lowest score"):
        outcomes.act(lambda: exam.score_blanks(LOWEST))
    code = next(iter(now.items[0].project.rubric.codes), None)
    if code and (missing or now.exam.missing_is_lowest) and st.button("Leave those students with no total"):
        outcomes.act(lambda: exam.score_blanks(code))


def _weights(exam: ExamHandle, now: ExamProgress) -> None:
    st.write("The total is the sum of the items' scores, each times its weight.")
    form = Form(f"test-weights-{exam.id}")
    with st.container(horizontal=True):
        for name, weight in (
            {item.name: item_of(item.project).weight for item in now.items} | now.exam.scored_items
        ).items():
            form.text(name, widgets.as_label(name), str(weight), width=160)
    form.save("Save weights", lambda: exam.configure(weights=form.changes()), primary=False)
