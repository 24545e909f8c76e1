"""Comments that were drafted for students, each of which the lead approves or dismisses."""

import streamlit as st

from annotate.services.delivery.drafts import Comment
from annotate.services.handle import Handle
from annotate.web import outcomes, widgets
from annotate.web.forms import Form

AT_ONCE, EXAMPLES = 10, 3


def show(project: Handle) -> None:
    comments = project.drafted_comments()
    waiting = [each for each in comments if each.approved_by is None]
    st.write(
        "No student sees a drafted comment until you approve it, and it goes out only while their score stays. "
        "Comments that your scorers reuse are drafted for the essays that the machine scored, where they usually fit. "
        "A language model can draft others, under Settings."
    )
    widgets.aside(f"Waiting for you: {len(waiting):,}. Approved: {len(comments) - len(waiting):,}.")
    for comment in waiting[:AT_ONCE]:
        _decide(project, comment)
    if approved := {each.number: each.text for each in comments if each.approved_by}:
        with st.expander("Take back one that is approved"):
            number = st.selectbox("Approved comment", list(approved), format_func=approved.__getitem__)
            outcomes.button("Dismiss it", lambda: project.decide_comment(number, False), f"taking-back-{number}")


def _decide(project: Handle, comment: Comment) -> None:
    form, names = Form(f"comment-{comment.number}"), [entry.name for entry in comment.students]
    with st.container(border=True):
        for entry, score in list(zip(comment.students, comment.scores, strict=True))[:EXAMPLES]:
            with st.expander(widgets.as_label(f"{entry.name}, scored {score}"), expanded=len(names) == 1):
                widgets.essay([(project.text_of(entry.id), False)])
        text = form.lines(
            "text", "Comment" if len(names) == 1 else f"Comment for {len(names):,} students", comment.text
        )
        left_out = form.several("left out", "Leave out", names, placeholder="Nobody") if len(names) > 1 else []
        with st.container(horizontal=True):
            form.save("Approve", lambda: project.decide_comment(comment.number, True, text, left_out))
            outcomes.button("Dismiss", lambda: project.decide_comment(comment.number, False), f"{form.key}-dismiss")
