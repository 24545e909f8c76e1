"""How the scorers compare, and what the lead can do about one."""

import streamlit as st

from annotate.project.outputs import history
from annotate.project.overview import team_tables
from annotate.project.overview.scorers import Scorer
from annotate.project.scoring import oversight
from annotate.web import session, widgets

project, store = session.lead_project(), session.store()
team = team_tables.team_status(store, project.id)


def actions(scorer: Scorer) -> None:
    def pressed(label: str) -> bool:
        return st.button(label, key=f"{label}-{project.id}-{scorer.name}")

    chosen = None
    if scorer.standing == "paused":
        chosen = oversight.resume if pressed("Resume") else chosen
    elif scorer.standing != "removed" and pressed("Pause"):
        chosen = oversight.pause
    if scorer.standing in ("qualifying", "did not qualify") and pressed("Let them score"):
        chosen = oversight.waive
    if scorer.reads:
        with st.popover("Withdraw reads", key=f"withdraw-{scorer.name}-{scorer.withdrawn}"):
            st.write("They are paused, their essays are scored again, and the model retrains. You can undo this.")
            if st.button(f"Withdraw all {scorer.reads:,}", f"all-{project.id}-{scorer.name}", type="primary"):
                chosen = oversight.withdraw
    if scorer.withdrawn and pressed("Undo the withdrawal"):
        chosen = oversight.restore
    if chosen:
        widgets.done(chosen(store, project.id, session.lead().name, scorer.name))


widgets.warnings(team.warnings)

st.subheader("Scorer with scorer", anchor=False)
if next(iter(team.between.values())).pairs:
    widgets.frame(team_tables.between_table(team))
else:
    widgets.notice("Not estimable yet: no essay has two reads. Set a share of second reads under Team, Rules.")
st.text(team_tables.summary(team))

st.subheader("Each scorer", anchor=False)
if not team.scorers:
    widgets.notice("Nobody has scored yet. Invite scorers under People.")
    st.stop()
names = [trait.name for trait in project.rubric.traits]
widgets.frame(team_tables.scorers_table(team, names.index(widgets.pick("Trait", names))))
st.caption(
    "Checks are validity papers, and essays that someone else also read. Severity is the mean difference from the "
    "other score, in steps of the scale: below 0 is harsh. Drift is how it changed in the latest checks. Brackets hold "
    "95% intervals. Some miss 0 by chance, so go by the warnings, which allow for that."
)
with st.container(horizontal=True, vertical_alignment="bottom"), widgets.showing_errors():
    by_name = {scorer.name: scorer for scorer in team.scorers}
    actions(by_name[st.selectbox("Scorer", list(by_name), key=f"scorer-{project.id}", width=300)])
widgets.show_done()

if (log := history.log(store, project)).rows:
    with st.expander("What was done, and by whom"):
        widgets.sheet(log)
