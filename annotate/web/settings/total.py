"""How a test's items add up: their weights, and what a missing answer counts for."""

import streamlit as st

from annotate.project.delivering.regrading import LOWEST
from annotate.project.exams import wording
from annotate.project.exams.roll import item_of
from annotate.project.handle import Handle
from annotate.project.status import ExamStatus
from annotate.web import outcomes, session, widgets
from annotate.web.forms import Form


def show(test: Handle) -> None:
    status = session.status(test)
    assert isinstance(status, ExamStatus)
    exam, items, missing = status.progress.exam, status.progress.items, wording.missing_answers(status.progress)
    st.subheader("Missing answers", anchor=False)
    with st.container():
        if exam.missing_is_lowest:
            st.write("An answer that is blank or has a condition code counts as its item's lowest score in the total.")
        else:
            st.write("A student gets no total while one of their answers is blank, or has a condition code.")
        if missing:
            widgets.notice(f"Just now, {missing}.", "warning")
        if missing or not exam.missing_is_lowest:
            outcomes.button("Count them as the lowest score", lambda: test.score_blanks(LOWEST))
        if (codes := items[0].project.rubric.codes) and (missing or exam.missing_is_lowest):
            outcomes.button("Leave those students with no total", lambda: test.score_blanks(codes[0]))
    st.subheader("Weights", anchor=False)
    st.write("The total is the sum of the items' scores, each times its weight.")
    form, weights = Form(f"weights-{test.id}"), {item.name: item_of(item.project).weight for item in items}
    with st.container(horizontal=True):
        for name, weight in (weights | exam.scored_items).items():
            form.text(name, widgets.as_label(name), str(weight), width=160)
    form.save("Save weights", lambda: test.configure(weights=form.changes()), primary=False)
