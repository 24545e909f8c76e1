"""A project's first screen: one plain sentence, one button for the next step, and then the curve."""

from dataclasses import astuple

import streamlit as st

from annotate.models import READER
from annotate.project.overview import advice, plan_text, status_text
from annotate.project.overview.next_step import next_step
from annotate.project.overview.progress import Progress
from annotate.web import charts, outcomes, plan_charts, session, steps, widgets

MAX_COMMENTS = 200


def what_next(now: Progress) -> None:
    step, round_ = next_step(now), now.round
    widgets.headline(step.sentence)
    steps.button(project, now, step)
    steps.in_students(now)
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
    st.subheader("How good the scores are", anchor=False)
    widgets.aside(
        f"{status_text.quality(now)} {widgets.QWK} {plan_text.DELIVERED if now.forecast and now.main.qwk else ''}"
    )
    if now.start.agreement:
        widgets.aside(now.start.agreement)
    if not any(each.qwk for each in now.qualities):
        return
    by_name = {each.name: each for each in now.qualities}
    if len(by_name) > 1:
        widgets.frame(status_text.traits_table(now))
    quality = by_name[widgets.pick("Curve of", list(by_name))]
    if (table := charts.curve_table(quality.curve)).empty:
        st.caption("Not estimable: every holdout score of this trait is the same.")
        return
    goal = now.project.goal if now.project.goal_of == "machine" else None
    charts.show(charts.learning_curve, table, quality.human_qwk, goal)
    unseen = "each set against a model that has not seen its score" if now.forecast else "which never train the model"
    st.caption(
        f"This is the machine alone. The holdout is {now.holdout_measured} random essays that people scored, {unseen}. "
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


def better_model(now: Progress) -> None:
    if said := status_text.little_saved(now):
        widgets.aside(said)
    if now.reader_offer:
        widgets.aside(now.reader_offer)
        if st.button("Use gp-reader"):
            outcomes.act(lambda: project.configure(model=READER))


def trade(now: Progress) -> None:
    forecast, stored = now.forecast, now.project
    if stored.is_frozen or now.is_all_by_hand:
        return
    if forecast:
        st.subheader("What more reads buy", anchor=False)
        widgets.aside(advice.in_figures(now))
    if forecast and len(forecast.curve) > 1 and not stored.follows_total:
        if forecast.curve[0].differing is not None:
            goal_at = None if forecast.is_ready else now.outlook.made + forecast.needs.likely
            charts.show(plan_charts.differing, forecast.curve, goal_at, stored.budget)
        if not stored.aim.is_for_students:
            goal = stored.goal if stored.goal_of == "delivered" else None
            charts.show(plan_charts.trade, forecast.curve, goal, stored.budget)
            st.caption("The goal is met when “what can be shown”, with 95% confidence, reaches it.")
    if stored.all_by_hand and st.button("Go back to the goal"):
        outcomes.act(lambda: project.set_goal(all_by_hand=False))
    if not stored.all_by_hand and st.button("Score the rest by hand"):
        outcomes.act(lambda: project.set_goal(all_by_hand=True))


def this_round(now: Progress) -> None:
    with st.expander("The forecast, and this round"):
        counts = (
            f"{now.counts.essays:,} essays, {now.training_scores:,} training scores, {status_text.holdout_count(now)}."
        )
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
        better_model(now)
    with st.container():
        trade(now)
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
