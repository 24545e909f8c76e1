"""How the scorers compare, and what the lead can do about one."""

from collections.abc import Sequence

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.overview import team_tables
from annotate.project.overview.team_tables import Team
from annotate.project.scoring.scorers import Scorer
from annotate.web import items, outcomes, widgets


def show(assessment: Handle) -> None:
    teams = items.gathered(assessment, Handle.team)
    widgets.warnings([warning + where for _, where, team in teams for warning in team.warnings])
    by_name: dict[str, list[Scorer]] = {}
    for _, _, team in teams:
        for scorer in team.scorers:
            by_name.setdefault(scorer.name, []).append(scorer)
    if not by_name:
        widgets.notice("Nobody has scored yet. Invite scorers under People.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _actions(assessment, by_name[st.selectbox("Scorer", list(by_name), key=f"scorer-{assessment.key}", width=300)])
    st.subheader("Each scorer", anchor=False)
    chosen = items.pick(assessment)
    _figures(next(team for item, _, team in teams if item.id == chosen.id))


def _figures(team: Team) -> None:
    names = [trait.name for trait in team.project.rubric.traits]
    if team.scorers:
        widgets.frame(team_tables.scorers_table(team, names.index(widgets.pick("Trait", names))))
    st.caption(
        "Checks are validity papers, and essays that someone else also read. Severity is the mean difference from the "
        "other score, in steps of the scale: below 0 is harsh. Drift is how it changed in the latest checks. Brackets "
        "hold 95% intervals. Some miss 0 by chance, so go by the warnings, which allow for that."
    )
    st.text(team_tables.summary(team))
    with st.expander("Scorer with scorer"):
        if next(iter(team.between.values())).pairs:
            widgets.frame(team_tables.between_table(team))
        else:
            widgets.notice("Not estimable yet: no essay has two reads. Set a share of second reads under Rules.")


def _actions(assessment: Handle, in_items: Sequence[Scorer]) -> None:
    """On one person, in every item."""
    name, standings = in_items[0].name, {scorer.standing for scorer in in_items}
    counts = ((scorer.reads, scorer.withdrawable, scorer.withdrawn) for scorer in in_items)
    reads, withdrawable, withdrawn = map(sum, zip(*counts, strict=True))

    def offer(label: str, action: str, primary: bool = False) -> None:
        key = f"{action}-{assessment.key}-{name}"
        outcomes.button(label, lambda: assessment.oversee(action, name), key, primary=primary)

    if "paused" in standings:
        offer("Resume", "resume")
    if standings - {"paused", "removed"}:
        offer("Pause", "pause")
    if standings & {"qualifying", "did not qualify"}:
        offer("Let them score", "waive")
    if withdrawable:
        with st.popover("Withdraw reads", key=f"withdrawing-{name}-{withdrawn}"):
            st.write("They are paused, others score their essays again, and the model retrains. You can undo this.")
            if withdrawable > reads:
                st.write("The count includes their qualification essays, and any disputes that they settled.")
            offer(f"Withdraw all {withdrawable:,}", "withdraw", primary=True)
    if withdrawn:
        offer("Undo the withdrawal", "restore")
