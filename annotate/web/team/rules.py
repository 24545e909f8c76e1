"""The rules by which a team scores."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.resolution import FIRST, RULES
from annotate.store.projects import Policy
from annotate.web import items, outcomes, widgets
from annotate.web.forms import Form


def show(assessment: Handle) -> None:
    stored, form = assessment.projects[0].policy, Form(f"rules-{assessment.key}")
    st.write("One person working alone needs none of this.")
    items.note_differences(assessment, lambda item: item.policy)
    left, right = st.columns(2, gap="large")
    with left:
        _second_reads(form, stored)
    with right:
        _checks(form, stored)

    def write() -> str:
        changes = form.changes()
        shares = {name: value / 100 for name, value in changes.items() if name.endswith("_share")}
        return assessment.set_rules(**changes | shares)

    form.save("Save rules", write)
    st.subheader("Anonymous scoring", anchor=False)
    label = "Hide students' names, ids and e-mail addresses in essays"
    is_masked = all(item.masking for item in assessment.projects)
    outcomes.toggle(label, is_masked, f"masking-{assessment.key}", lambda on: assessment.configure(masking=on))
    st.caption("On the scoring screen, in batches without your ids, and in what is sent to a language model.")


def _second_reads(form: Form, stored: Policy) -> None:
    st.subheader("Second reads", anchor=False)
    resolution = form.choice("resolution", "How two reads make one score", list(RULES), stored.resolution, width=220)
    st.caption(RULES[resolution])
    with st.container():
        if resolution == FIRST:
            form.number("second_share", "Second reads, %", 100 * stored.second_share, whole=False, empty=0)
            st.caption("Drawn at random, and read blind by someone else. 10% is usual.")
        else:
            widgets.notice(
                "Under this rule every essay that people score is read twice, so that all are treated alike."
            )
        if resolution != stored.resolution:
            widgets.notice("Another rule changes the scores so far, and the learning curve starts again.", "warning")
    form.number("adjudicate_over", "Steps that two reads may differ by", stored.adjudicate_over)
    st.caption("Reads that are further apart come to you, under Disputes.")
    form.switch("seconds_first", "Serve waiting second reads before anything else", stored.seconds_first)


def _checks(form: Form, stored: Policy) -> None:
    st.subheader("Checks on scorers", anchor=False)
    form.number("validity_share", "Validity papers, %", 100 * stored.validity_share, whole=False, empty=0)
    st.caption("Mixed in unseen, once you have made some under Examples. Each scorer gets each paper once.")
    form.switch("qualification", "New scorers must qualify", stored.qualification)
    st.caption("They score the qualification set with feedback. Those who fail get the second set, if there is one.")
