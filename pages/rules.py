"""The rules by which a team scores."""

import streamlit as st

from annotate.project.scoring import rules
from annotate.resolution import RULES
from annotate.web import session, widgets

project = session.lead_project()
old, key = project.policy, f"rules-{project.id}"

st.write("One person working alone needs none of this.")
left, right = st.columns(2, gap="large")
with left:
    st.subheader("Second reads", anchor=False)
    resolution = st.selectbox("An essay's score", list(RULES), list(RULES).index(old.resolution), key=f"{key}-rule")
    st.caption(RULES[resolution])
    share = 100.0
    if resolution == "first":
        share = st.number_input("Second reads, %", 0.0, 100.0, 100 * old.second_share, 5.0, "%g", key=f"{key}-share")
        st.caption("Drawn at random, mostly from the holdout, and read blind by someone else. 10% is usual.")
    else:
        widgets.notice("Under this rule every essay that people score is read twice, so that all are treated alike.")
    if resolution != old.resolution:
        widgets.notice("Another rule changes the scores so far, and the learning curve starts again.", "warning")
    gap = st.number_input("Adjudicate reads more steps apart than", 0, 200, old.adjudicate_over, key=f"{key}-gap")
    first = st.checkbox("Serve waiting second reads before anything else", old.seconds_first, key=f"{key}-first")
with right:
    st.subheader("Checks on scorers", anchor=False)
    most = 100 * rules.MAX_VALIDITY_SHARE
    validity = st.number_input("Validity papers, %", 0.0, most, 100 * old.validity_share, 5.0, "%g", key=f"{key}-valid")
    st.caption("Mixed in unseen, once you have made some under Examples. Each scorer gets each paper once.")
    qualify = st.checkbox("New scorers must qualify", old.qualification, key=f"{key}-qualify")
    st.caption("They score the qualification set with feedback. Those who fail get the second set, if there is one.")

if st.button("Save rules", type="primary"):
    with widgets.showing_errors():
        rules.change(
            session.store(),
            project.id,
            session.lead().name,
            resolution=resolution,
            second_share=share / 100,
            adjudicate_over=gap,
            seconds_first=first,
            validity_share=validity / 100,
            qualification=qualify,
        )
        widgets.notice("Saved.", "success")
