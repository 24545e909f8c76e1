"""The goal, the budget, and how the next rounds are picked."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from annotate.planning.evidence import Goal
from annotate.project.exam_handle import ExamHandle
from annotate.project.exams.steering import ITEMS, TOTAL
from annotate.project.handle import Handle
from annotate.web import goal_editor, items, rounds_editor, session, steps, widgets
from annotate.web.forms import Form


def goal(assessment: Handle) -> None:
    form = Form(f"goal-{assessment.key}")
    session.refreshed(3)(lambda: steps.in_students(session.status(assessment)))()
    aim, budget = _aim(assessment, form)
    form.number("budget", "Budget of reads", budget, empty=0, placeholder="No limit")
    st.caption("Rounds stop at the budget, which counts every read, also by hand. Leave it empty for no limit.")
    form.switch("all_by_hand", "Score every essay by hand", all(item.all_by_hand for item in assessment.projects))
    form.save("Save goal", lambda: assessment.set_goal(**goal_editor.changes(form, aim)))


def _aim(assessment: Handle, form: Form) -> tuple[Callable[[], dict[str, Any]], int | None]:
    """Draw the goal's boxes. Returns what they hold, and the stored budget."""
    first = assessment.projects[0]
    if isinstance(assessment, ExamHandle):
        exam, of_items = assessment.exam, ITEMS if first.aim.of in ("delivered", "machine") else first.aim.of
        stored = (Goal(exam.goal), TOTAL) if exam.goal else (first.aim, of_items)
        return goal_editor.edit(form, ("standard", "differ", TOTAL, ITEMS), *stored), exam.budget
    if first.follows_total:
        widgets.notice(
            "The test's goal is on its total, so this item needs none. One that you give it must be met too."
        )
    return goal_editor.edit(
        form, goal_editor.OF_A_PROJECT if first.is_planned else ["machine"], first.aim
    ), first.budget


def rounds(assessment: Handle) -> None:
    form, first = Form(f"settings-{assessment.key}"), assessment.projects[0]
    st.write("The open round stays as it is, and the next one uses these.")
    items.note_differences(
        assessment, lambda item: (item.settings.strategy, item.settings.batch_size, item.settings.model)
    )
    changes = rounds_editor.edit(first.settings, first.is_planned, form, can_be_sealed=first.item is None)
    form.save("Save settings", lambda: assessment.configure(**changes()))
