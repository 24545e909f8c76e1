"""The first screen of a project or a test: one plain sentence, and one button. The model's figures are a step down."""

from collections.abc import Callable
from dataclasses import astuple

import streamlit as st

from annotate.engine.models import READER
from annotate.services.exams import wording
from annotate.services.progress import advice, status_text
from annotate.services.progress.state import Progress
from annotate.services.status import ExamStatus, Status
from annotate.web import charts, outcomes, places, session, steps, widgets

MAX_COMMENTS = 200
FEWER_READS, FIGURES = "How to need fewer reads", "Advanced: how good the model is"


def folded(label: str, draw: Callable[[], None]) -> None:
    """It is drawn only while it is open."""
    if (part := st.expander(label, key=f"{label}-{assessment.key}", on_change="rerun")).open:
        with part:
            draw()


def offer_first_reader(status: Status) -> None:
    with st.container():
        if status.falls_short_alone():
            widgets.aside(advice.FIRST_READER)
            if st.button("Try a language model"):
                places.go(places.SETTINGS, "Language model", assessment)


def weak_traits(progress: Progress) -> None:
    if not (sentence := advice.weak_traits(progress)) or not progress.forecast:
        return
    widgets.notice(sentence, "warning")
    project, weak = progress.project, progress.forecast.weak_traits
    alone = [*weak, *(project.rubric.traits[at].name for at in project.traits_by_hand)]
    with st.container(horizontal=True):
        if advice.can_read_alone(project) and len(alone) < len(project.trait_ids):
            outcomes.button("Have it read alone", lambda: assessment.set_goal(by_hand=alone))
        if project.rubric.has_total:
            outcomes.button("Report only the total", lambda: assessment.set_goal(on_total=True))


def under_way(progress: Progress) -> None:
    round_, elsewhere = progress.round, [*status_text.unsettled(progress), *status_text.about_the_holdout(progress)]
    if round_.is_open:
        st.progress(1 - round_.unread / round_.size, status_text.round_summary(progress), width=520)
    if round_.readers:
        widgets.aside(f"Reading now: {', '.join(round_.readers)}")
    for share, text in status_text.background_work(progress):
        st.progress(share, text, width=520)
    widgets.warnings(
        [text for text in status_text.warnings(progress) if text not in (*elsewhere, str(progress.holdup))]
    )


def curve(progress: Progress) -> None:
    delivered = advice.DELIVERED if progress.forecast and progress.main.qwk else ""
    widgets.aside(f"{status_text.quality(progress)} {widgets.QWK} {delivered}")
    if progress.start.agreement:
        widgets.aside(progress.start.agreement)
    if not any(quality.qwk for quality in progress.qualities):
        return
    by_name, project = {quality.name: quality for quality in progress.qualities}, progress.project
    if len(by_name) > 1:
        widgets.frame(status_text.traits_table(progress))
    quality = by_name[widgets.pick("Curve of", list(by_name))]
    if (table := charts.curve_table(quality.curve)).empty:
        st.caption("Not estimable: every holdout score of this trait is the same.")
        return
    charts.show(charts.learning_curve, table, quality.human_qwk, project.goal if project.goal_of == "machine" else None)
    unseen = (
        "each set against a model that has not seen its score" if progress.forecast else "which never train the model"
    )
    st.caption(
        f"This is the machine alone. The holdout is {progress.holdout_measured} random essays that people scored, "
        f"{unseen}. “Length alone” is a model that only counts words and letters."
    )
    if project.policy.reads_twice:
        st.caption("The model is compared with two reads together, which is easier than one scorer with another.")

    def disagreements() -> None:
        if quality.confusion is not None:
            pair = (charts.confusion_matrix, charts.distributions)
            for column, chart in zip(st.columns(2, gap="large"), pair, strict=True):
                with column:
                    charts.show(chart, quality.confusion, quality.labels)
        widgets.frame(table.round(3))

    folded("Where model and scorers disagree", disagreements)


def trade(progress: Progress) -> None:
    forecast, project = progress.forecast, progress.project
    if forecast:
        st.subheader("What more reads buy", anchor=False)
        widgets.aside(advice.in_figures(progress))
    if forecast and len(forecast.curve) > 1 and not (project.follows_total or project.pass_marks):
        if forecast.curve[0].differing is not None:
            goal_at = None if forecast.is_ready else progress.outlook.made + forecast.needs.likely
            charts.show(charts.differing, forecast.curve, goal_at, project.budget)
        if not project.aim.is_for_students:
            goal = project.goal if project.goal_of == "delivered" else None
            charts.show(charts.trade, forecast.curve, goal, project.budget)
            st.caption("The goal is met when “what can be shown”, with 95% confidence, reaches it.")
    label = "Go back to the goal" if project.all_by_hand else "Score the rest by hand"
    outcomes.button(label, lambda: assessment.set_goal(all_by_hand=not project.all_by_hand))


def this_round(progress: Progress) -> None:
    round_, holdout = progress.round, status_text.holdout_count(progress)
    counts = f"{progress.counts.essays:,} essays, {progress.training_scores:,} training scores, {holdout}."
    st.text("\n".join(filter(None, [advice.in_figures(progress), advice.effort(progress), counts, progress.confirmed])))
    widgets.warnings(status_text.about_the_holdout(progress))
    if unscorable := round_.stuck or round_.blocking:
        outcomes.button("Set aside what nobody can score", lambda: assessment.set_aside(unscorable))
    if round_.is_open:
        st.caption("If you close the round early, the model learns from the scores so far. No score is lost.")
        key = f"closing-{assessment.key}-{round_.number}"
        outcomes.button(f"Close round {round_.number} early", lambda: assessment.close_round(round_.number), key)


def of_a_project(progress: Progress) -> None:
    """Each part that may come or go has a container, so that those below it stay open as they were."""
    with st.container():
        weak_traits(progress)
    with st.container():
        under_way(progress)
    with st.container():
        if not (progress.project.is_frozen or progress.is_all_by_hand):
            trade(progress)
    with st.container():
        if loose_ends := status_text.unsettled(progress):
            with st.expander("What is left before every score is final"):
                widgets.notice("\n".join(loose_ends))
    with st.container():
        if helps := list(filter(None, [status_text.little_saved(progress), progress.reader_offer])):
            with st.expander(FEWER_READS):
                widgets.aside(" ".join(helps))
                if progress.reader_offer:
                    outcomes.button("Use gp-reader", lambda: assessment.configure(model=READER))
    with st.expander("The forecast, and this round"):
        this_round(progress)
    folded(FIGURES, lambda: curve(progress))
    if comments := progress.comments:
        with st.expander(f"Scorers' comments and skips: {len(comments):,}", key=f"comments-{assessment.key}"):
            widgets.table([["Essay", "Scorer", "Score", "Comment"], *map(astuple, comments[:MAX_COMMENTS])])


def of_a_test(status: ExamStatus) -> None:
    with st.container():
        widgets.warnings(list(wording.warnings(status.progress)))
    st.subheader("Items", anchor=False)
    widgets.aside(f"{status.size()}. Open an item to see what more reads would buy.")
    steps.items_table(status)
    with st.container():
        if little_saved := wording.little_saved(status.progress):
            with st.expander(FEWER_READS):
                widgets.aside(f"{little_saved} If only the total counts, put the goal on it, under Settings.")

    def figures() -> None:
        total = wording.figures(status.progress) or "The total is first judged when no item has a round open."
        widgets.aside(f"The goal is {wording.goal_of(status.progress)}. {total} {widgets.QWK} {advice.DELIVERED}")
        steps.items_table(status, lambda heading: heading == "Item" or "QWK" in heading)

    folded(FIGURES, figures)


@session.refreshed(2)
def dashboard() -> None:
    status = session.status(assessment)
    widgets.headline(status.next_step().sentence)
    steps.button(assessment, status)
    steps.in_students(status)
    offer_first_reader(status)
    if isinstance(status, ExamStatus):
        of_a_test(status)
    else:
        of_a_project(status.progress)


assessment = session.assessment()
dashboard()
