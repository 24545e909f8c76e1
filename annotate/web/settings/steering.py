"""The goal, the budget, and how the next rounds are picked."""

from typing import Any

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.overview.plan_text import DELIVERED
from annotate.web import rounds_editor, widgets
from annotate.web.forms import Form

GOALS = {"delivered": "The scores that are delivered", "machine": "The machine alone"}


def goal(project: Handle) -> None:
    stored, form = project.project, Form(f"goal-{project.id}")
    st.write(f"{widgets.QWK} The usual goal is 0.70.")
    if stored.follows_total:
        widgets.notice(
            "The test's goal is on its total, so this item needs none. One that you give it must be met too."
        )
    with st.container(horizontal=True):
        form.number("qwk", "QWK to show", stored.goal or None, whole=False)
        of = stored.goal_of
        if stored.is_planned:
            of = form.choice("of", "Of", list(GOALS), of, format_func=GOALS.__getitem__, width=260)
        form.number("budget", "Budget of reads", stored.budget, empty=0, placeholder="No limit")
    if stored.is_planned:
        st.caption(DELIVERED)
    st.caption("No round opens past the budget, which counts every read. Leave it empty for no limit.")
    form.switch("all_by_hand", "Score every essay by hand", stored.all_by_hand)
    always: dict[str, Any] = {"of": of}  # A QWK alone would be taken for the machine's.
    form.save("Save goal", lambda: project.set_goal(**form.changes() | always))


def rounds(project: Handle) -> None:
    form = Form(f"settings-{project.id}")
    st.write("The open round stays as it is, and the next one uses these.")
    changes = rounds_editor.edit(project.project.settings, project.project.is_planned, form)
    form.save("Save settings", lambda: project.configure(**changes()))
