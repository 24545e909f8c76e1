"""The lead's first screen: how good the model is, how sure that is, and what to do next."""

from dataclasses import astuple
from typing import Literal

import pandas as pd
import streamlit as st

from annotate.project.cycle import rounds
from annotate.project.overview import advice, goal, status_text
from annotate.project.overview.progress import Progress
from annotate.web import charts, session, widgets

KINDS: dict[str, Literal["success", "warning"]] = {"ready": "success", "unreachable": "warning"}


def headline(state: Progress) -> None:
    widgets.notice(f"{advice.next_step(state)}\n{status_text.quality(state)}", KINDS.get(advice.step(state), "info"))
    next_step = state.outlook.advice
    if next_step and next_step.enlarge_by and not state.project.frozen_model:
        size = state.project.settings.holdout + next_step.enlarge_by
        if st.button(f"Enlarge the holdout to {size:,}", type="primary"):
            with widgets.showing_errors():
                goal.enlarge_holdout(session.store(), state.project.id, session.lead().name, size)
                st.rerun()
    widgets.warnings(status_text.warnings(state))
    weakest = state.weakest
    figures = {
        "Holdout QWK" + ", weakest trait" * (len(state.qualities) > 1): f"{weakest.qwk.value:.2f}"
        if weakest.qwk
        else "–",
        "Training scores": f"{state.training_scores:,}",
        "Holdout scores": f"{state.holdout_scores} of {state.project.settings.holdout}",
        "Essays": f"{state.counts.essays:,}",
    }
    if weakest.human_qwk is not None:
        figures["Scorer with scorer"] = f"{weakest.human_qwk:.2f}"
    for column, (label, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value)
    if effort := advice.effort(state):
        st.caption(effort)


def this_round(state: Progress) -> None:
    round_ = state.round
    bar, action = st.columns([3, 1], vertical_alignment="bottom")
    bar.progress(1 - round_.unread / round_.size if round_.size else 0, status_text.round_summary(state))
    if round_.readers:
        bar.text(f"Reading now: {', '.join(round_.readers)}")
    if (unscorable := round_.stuck or round_.blocking) and action.button("Set aside", width="stretch"):
        rounds.set_aside(session.store(), state.project, unscorable)
        st.rerun()
    if not round_.is_open:
        return
    with action.popover("Close round early", width="stretch", key=f"closing-{state.project.id}-{round_.number}"):
        st.write("The model learns from the scores so far, and a new batch is picked. No score is lost.")
        if st.button(f"Close round {round_.number}", type="primary"):
            with widgets.showing_errors():
                rounds.close_early(session.store(), state.project, round_.number)
                st.rerun()


def measurements(state: Progress) -> None:
    if not any(each.qwk for each in state.qualities):
        st.caption(
            "The learning curve appears here once there is a model, and a holdout to measure it on. "
            "Score essays under **Score**, or invite scorers under **Team**, **People**."
        )
        return
    by_name = {each.name: each for each in state.qualities}
    if len(by_name) > 1:
        widgets.frame(status_text.traits_table(state))
    quality = by_name[widgets.pick("Curve of", list(by_name))]
    if (table := charts.curve_table(quality.curve)).empty:
        st.caption("Not estimable: every holdout score of this trait is the same.")
        return
    charts.show(charts.learning_curve, table, quality.human_qwk, state.project.goal)
    st.caption(
        f"Every round is measured on the same {state.holdout_measured} essays, which never train the model. "
        "QWK is 1 where model and scorers always agree, and 0 for chance."
        + " The model is compared with two reads together, which is easier than one scorer with another."
        * state.project.policy.reads_twice
    )
    if quality.confusion is not None:
        both = {"Where they disagree": charts.confusion_matrix, "Scores given on the holdout": charts.distributions}
        for column, (title, chart) in zip(st.columns(2, gap="large"), both.items(), strict=True):
            with column:
                st.subheader(title, anchor=False)
                charts.show(chart, quality.confusion, quality.labels)
    with st.expander("The curve in numbers"):
        st.dataframe(table.round(3), hide_index=True)


@session.refreshed(2)
def dashboard() -> None:
    state = session.progress(project)
    headline(state)
    this_round(state)
    for share, text in status_text.background_work(state):
        st.progress(share, text)
    measurements(state)
    if state.comments:
        st.subheader("Comments and skips", anchor=False)
        columns = ["Essay", "Scorer", "Score", "Comment"]
        st.dataframe(pd.DataFrame(map(astuple, state.comments), columns=columns), hide_index=True)


project = session.lead_project()
dashboard()
