"""The rules by which a team scores, and the examples that hold it to the rubric."""

import streamlit as st

from annotate.domain import Policy
from annotate.domain.resolution import FIRST, RULES
from annotate.services.handle import Handle
from annotate.services.scoring.examples import Candidate, short_sets, suggested_points
from annotate.store.examples import Example
from annotate.web import judging, outcomes, session, widgets
from annotate.web.forms import Form

MAX_OFFERED = 500
USES = {
    "anchor": "Anchor: shown beside every essay",
    "qualification": "Qualification: about ten, for new scorers",
    "qualification-2": "Second qualification set, for those who fail the first",
    "validity": "Validity paper: mixed in unseen",
}


def show_rules(assessment: Handle) -> None:
    stored, form = assessment.projects[0].policy, Form(f"rules-{assessment.key}")
    st.write("One person working alone needs none of this.")
    session.note_differences(assessment, lambda item: item.policy)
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
            st.caption(
                "Drawn at random, and read blind by someone else. A second scorer sets this to 10%, unless you choose."
            )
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


def show_examples(project: Handle) -> None:
    rubric = project.project.rubric
    with st.container():
        if made := project.examples():
            _made(project, made)
    st.subheader("Add an example", anchor=False)
    candidates = {each.case.first.essay: each for each in project.example_candidates()[:MAX_OFFERED]}
    if not candidates:
        widgets.notice("Examples are made from scored training essays. Score some first.")
        return
    labels = {name: f"{name}: {rubric.describe(suggested_points(each.case))}" for name, each in candidates.items()}
    chosen = st.selectbox(
        "Scored essay", list(labels), format_func=labels.__getitem__, key=f"candidate-{project.id}", width=420
    )
    st.caption("Essays that measure the model are never offered. Those on which two scorers agreed come first.")
    with judging.beside_the_essay(project, candidates[chosen].case):
        _make(project, candidates[chosen])


def _made(project: Handle, made: list[Example]) -> None:
    st.subheader("Examples", anchor=False)
    widgets.records(project.table("examples"))
    widgets.warnings(short_sets(made))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [example.essay for example in made]
        unwanted = st.selectbox("Example to remove", names, None, key=f"unwanted-{project.id}", width=300)
        if unwanted and st.button("Remove"):
            outcomes.act(lambda: project.remove_example(unwanted))


def _make(project: Handle, candidate: Candidate) -> None:
    rubric, case = project.project.rubric, candidate.case
    widgets.warnings([candidate.caution] if candidate.caution else [])
    form = Form(f"example-{case.first.essay_id}")
    use = form.choice("use", "Use", list(USES), "anchor", format_func=USES.__getitem__)
    labels = [label or "" for label in judging.score_boxes(form, rubric, suggested_points(case))]
    rationale = form.lines("rationale", "Rationale", placeholder="Why it has this score")
    form.save("Add example", lambda: project.add_example(case.first.essay, use, rationale, labels))
