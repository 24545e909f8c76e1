"""A project's first screen: one plain sentence, one button for the next step, and then the curve."""

from dataclasses import astuple

import streamlit as st

from annotate.project.overview import advice, status_text
from annotate.project.overview.next_step import next_step
from annotate.project.overview.progress import Progress
from annotate.web import charts, outcomes, session, steps, widgets

MAX_COMMENTS = 200


def what_next(now: Progress) -> None:
    step, round_ = next_step(now), now.round
    widgets.headline(step.sentence)
    steps.button(project, now, step)
    with st.container():
        if round_.is_open:
            st.progress(1 - round_.unread / round_.size, status_text.round_summary(now), width=520)
        if round_.readers:
            widgets.aside(f"Reading now: {', '.join(round_.readers)}")
        for share, text in status_text.background_work(now):
            st.progress(share, text, width=520)
        loose_ends = status_text.unsettled(now)
        widgets.warnings([text for text in status_text.warnings(now) if text not in loose_ends])


def curve(now: Progress) -> None:
    st.subheader("How well the model scores", anchor=False)
    widgets.aside(f"{status_text.quality(now)} {widgets.QWK}")
    if not any(each.qwk for each in now.qualities):
        return
    by_name = {each.name: each for each in now.qualities}
    if len(by_name) > 1:
        widgets.frame(status_text.traits_table(now))
    quality = by_name[widgets.pick("Curve of", list(by_name))]
    if (table := charts.curve_table(quality.curve)).empty:
        st.caption("Not estimable: every holdout score of this trait is the same.")
        return
    charts.show(charts.learning_curve, table, quality.human_qwk, now.project.goal)
    st.caption(
        f"The holdout is {now.holdout_measured} random essays that people scored, and that never train the model. "
        "“Length alone” is a model that only counts words and letters."
    )
    if now.project.policy.reads_twice:
        st.caption("The model is compared with two reads together, which is easier than one scorer with another.")
    details = st.expander("Where model and scorers disagree", key=f"disagreeing-{project.id}", on_change="rerun")
    if details.open:
        with details:
            if quality.confusion is not None:
                for column, chart in zip(
                    st.columns(2, gap="large"), (charts.confusion_matrix, charts.distributions), strict=True
                ):
                    with column:
                        charts.show(chart, quality.confusion, quality.labels)
            widgets.frame(table.round(3))


def this_round(now: Progress) -> None:
    with st.expander("The forecast, and this round"):
        holdout = f"{now.holdout_scores:,} of {now.project.settings.holdout:,}"
        counts = f"Essays: {now.counts.essays:,}. Training scores: {now.training_scores:,}. Holdout scores: {holdout}."
        st.text("\n".join(filter(None, [advice.in_figures(now), advice.effort(now), counts])))
        if (unscorable := now.round.stuck or now.round.blocking) and st.button("Set aside what nobody can score"):
            outcomes.act(lambda: project.set_aside(unscorable))
        if now.round.is_open:
            st.caption("If you close the round early, the model learns from the scores so far. No score is lost.")
            if st.button(f"Close round {now.round.number} early", f"closing-{project.id}-{now.round.number}"):
                outcomes.act(lambda: project.close_round(now.round.number))


@session.refreshed(2)
def dashboard() -> None:
    now = session.progress(project)
    what_next(now)
    with st.container():
        curve(now)
    with st.container():
        if loose_ends := status_text.unsettled(now):
            with st.expander("What is left before every score is final"):
                st.text("\n".join(loose_ends))
    this_round(now)
    if now.comments:
        with st.expander(f"Scorers' comments and skips: {len(now.comments):,}", key=f"comments-{project.id}"):
            widgets.table([["Essay", "Scorer", "Score", "Comment"], *map(astuple, now.comments[:MAX_COMMENTS])])


project = session.lead_project()
dashboard()
