"""How the scorers compare, and what the lead can do about one."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.overview import team_tables
from annotate.project.scoring.scorers import Scorer
from annotate.web import outcomes, widgets


def show(project: Handle) -> None:
    team = project.team()
    widgets.warnings(team.warnings)
    st.subheader("Scorer with scorer", anchor=False)
    if next(iter(team.between.values())).pairs:
        widgets.frame(team_tables.between_table(team))
    else:
        widgets.notice("Not estimable yet: no essay has two reads. Set a share of second reads under Rules.")
    st.text(team_tables.summary(team))
    st.subheader("Each scorer", anchor=False)
    if not team.scorers:
        widgets.notice("Nobody has scored yet. Invite scorers under People.")
        return
    names = [trait.name for trait in team.project.rubric.traits]
    widgets.frame(team_tables.scorers_table(team, names.index(widgets.pick("Trait", names))))
    st.caption(
        "Checks are validity papers, and essays that someone else also read. Severity is the mean difference from the "
        "other score, in steps of the scale: below 0 is harsh. Drift is how it changed in the latest checks. Brackets "
        "hold 95% intervals. Some miss 0 by chance, so go by the warnings, which allow for that."
    )
    by_name = {scorer.name: scorer for scorer in team.scorers}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _actions(project, by_name[st.selectbox("Scorer", list(by_name), key=f"scorer-{project.id}", width=300)])


def _actions(project: Handle, scorer: Scorer) -> None:
    def offer(label: str, action: str, primary: bool = False) -> None:
        if st.button(label, f"{action}-{project.id}-{scorer.name}", type="primary" if primary else "secondary"):
            outcomes.act(lambda: project.oversee(action, scorer.name))

    if scorer.standing == "paused":
        offer("Resume", "resume")
    elif scorer.standing != "removed":
        offer("Pause", "pause")
    if scorer.standing in ("qualifying", "did not qualify"):
        offer("Let them score", "waive")
    if scorer.withdrawable:
        with st.popover("Withdraw reads", key=f"withdrawing-{scorer.name}-{scorer.withdrawn}"):
            st.write("They are paused, others score their essays again, and the model retrains. You can undo this.")
            if scorer.withdrawable > scorer.reads:
                st.write("The count includes their qualification essays, and any disputes that they settled.")
            offer(f"Withdraw all {scorer.withdrawable:,}", "withdraw", primary=True)
    if scorer.withdrawn:
        offer("Undo the withdrawal", "restore")
