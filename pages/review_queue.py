"""Which essays still need a person."""

import streamlit as st

from annotate.project.delivering import doubtful, review_queue
from annotate.project.delivering.review_queue import FlaggedEssay
from annotate.project.overview import essay_view
from annotate.screening import FLAGS
from annotate.web import session, widgets

MAX_LISTED = 500

project, store, me = session.lead_project(), session.store(), session.lead().name


def look_through(held: list[FlaggedEssay]) -> None:
    with st.container(horizontal=True):
        flag = st.selectbox("Flag", list(review_queue.by_flag(held)), key=f"flag-{project.id}", width=220)
        same = {each.entry.name: each for each in held if flag in each.flags}
        essay = same[st.selectbox("Essay", list(same)[:MAX_LISTED], key=f"flagged-{project.id}", width=300)]
    with st.container(horizontal=True):
        if st.button("Release this essay", f"release-{essay.entry.id}"):
            widgets.done(review_queue.release(store, project.id, me, [essay.entry.name]))
        if st.button(f"Release all {len(same):,} with this flag", f"release-{project.id}-{flag}"):
            widgets.done(review_queue.release(store, project.id, me, same))
    if essay.like:
        st.text(f"It is most like {essay.like}.")
    widgets.essay([(essay_view.text_of(store, essay.entry.id), False)])


def flagged_essays() -> None:
    found = review_queue.listing(store, project)
    unread = [each for each in found if each.state in ("held", "scored")]
    if not found:
        widgets.notice("No essay has a flag." if project.screened else "The essays are being checked. Come back soon.")
        return
    counts, open_ = review_queue.by_flag(found), review_queue.by_flag(unread)
    widgets.table(
        [["Flag", "Meaning", "Essays", "Not dealt with"], *([f, FLAGS[f], counts[f], open_[f]] for f in counts)]
    )
    if unread and st.button("Have scorers read the flagged essays", type="primary"):
        widgets.done(review_queue.queue_flagged(store, project.id, me))
    if held := [each for each in found if each.state in ("held", "queued")]:
        with st.expander("Look through them, and release some to the machine"):
            look_through(held)
    widgets.downloads(project, "flags", "Flagged essays")


def doubtful_essays() -> None:
    with st.container(horizontal=True):
        size = st.number_input("Reads that you can afford", 0, 100_000, 0, 25, key=f"afford-{project.id}", width=220)
        mark = st.text_input(
            "Pass mark, if any", placeholder="The lowest that passes", key=f"pass-{project.id}", width=220
        )
    if size:
        widgets.notice(str(offered := doubtful.offer(store, project, size, mark.strip() or None)))
        if st.button(
            f"Have scorers read these {len(offered.ranks):,}", f"accept-{project.id}-{hash(tuple(offered.ranks))}"
        ):
            widgets.done(review_queue.accept(store, project.id, me, offered))


widgets.show_done()
if waiting := review_queue.waiting(store, project):
    widgets.notice(
        f"Waiting in the queue: {waiting:,}. Scorers get these first. Their reads train and measure nothing."
    )
    if st.button("Empty the queue"):
        widgets.done(review_queue.clear(store, project.id, me))

st.subheader("Flagged essays", anchor=False)
label = "A flagged essay stays pending until a person reads it, or you release it"
if st.toggle(label, project.holds_flagged, key=f"hold-{project.id}-{project.holds_flagged}") != project.holds_flagged:
    review_queue.set_holding(store, project.id, me, not project.holds_flagged)
    st.rerun()
with widgets.showing_errors():
    flagged_essays()

st.subheader("Doubtful essays", anchor=False)
st.caption("Those on which the model is least confident, or likeliest to be on the wrong side of a pass mark.")
with widgets.showing_errors():
    doubtful_essays()
