"""How the scorers compare, and the hand scores that need a second look."""

from collections.abc import Sequence

import streamlit as st

from annotate.domain import Case
from annotate.services.handle import Handle
from annotate.services.scoring import scorers
from annotate.services.scoring.scorers import Scorer, Team
from annotate.services.training import slips
from annotate.web import judging, outcomes, session, widgets

MAX_LISTED = 200


def show_scorers(assessment: Handle) -> None:
    teams = session.gathered(assessment, Handle.team)
    widgets.warnings([warning + where for _, where, team in teams for warning in team.warnings])
    by_name: dict[str, list[Scorer]] = {}
    for _, _, team in teams:
        for scorer in team.scorers:
            by_name.setdefault(scorer.name, []).append(scorer)
    if not by_name:
        widgets.notice("Nobody has scored yet. Invite scorers under People.")
        return
    for name, own in by_name.items():
        if any(each.is_off for each in own):
            _remedies(assessment, name, all(each.can_adjust for each in own if each.is_off))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _actions(assessment, by_name[st.selectbox("Scorer", list(by_name), key=f"scorer-{assessment.key}", width=300)])
    st.subheader("Each scorer", anchor=False)
    chosen = session.pick_item(assessment)
    _figures(next(team for item, _, team in teams if item.id == chosen.id))


def _remedies(assessment: Handle, name: str, can_adjust: bool) -> None:
    key = f"{assessment.key}-{name}"
    with st.container(horizontal=True):
        label = f"Have the essays of {widgets.as_label(name)} read again"
        outcomes.button(label, lambda: assessment.oversee("withdraw", name), f"again-{key}", primary=True)
        if can_adjust:
            outcomes.button(
                "See how their scores would be adjusted", lambda: assessment.oversee("adjust", name), f"adjust-{key}"
            )
    st.caption("Either way they are paused, until you have been through the anchors with them. You can undo both.")


def _figures(team: Team) -> None:
    names = [trait.name for trait in team.project.rubric.traits]
    if team.scorers:
        widgets.frame(scorers.scorers_table(team, names.index(widgets.pick("Trait", names))))
    st.caption(
        "Checks are validity papers, and essays that someone else also read. Severity is how far their scores lie "
        "from the rest of the team's for like essays, in steps of the scale: below 0 is harsh. Noise is the usual size "
        "of their error. Drift is how they changed in the latest checks. Brackets "
        "hold 95% intervals. Some miss 0 by chance, so go by the warnings, which allow for that."
    )
    st.text(scorers.summary(team))
    with st.expander("Scorer with scorer"):
        if next(iter(team.between.values())).pairs:
            widgets.frame(scorers.between_table(team))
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


def show_disputes(assessment: Handle) -> None:
    looks = session.gathered(assessment, Handle.second_looks)
    st.subheader("Reads too far apart", anchor=False)
    if disputed := [(item, where, case) for item, where, look in looks for case in look.disputed]:
        _settle_one_of(disputed, f"Essays to settle: {len(disputed):,}", f"disputed-{assessment.key}")
    else:
        widgets.notice("Nothing waits to be settled. An essay appears here when two reads of it are too far apart.")
    st.subheader("Likely slips", anchor=False)
    st.caption("Training scores far from what all the other scores predict. The scorer may well be right.")
    suspects = {item.id: look.suspects or [] for item, _, look in looks}
    if unsearched := [item for item, _, look in looks if look.suspects is None]:
        session.refreshed(2)(lambda: _wait_for_search(unsearched, f"searching-{assessment.key}"))()
    elif not any(suspects.values()):
        widgets.notice(f"None stands out. The search needs {slips.MIN_SCORES} scores that have trained the model.")
    else:
        widgets.records(assessment.joined(lambda item: slips.sheet(suspects[item.id])))
        rereading = (item.reread(look.suspects) for item, _, look in looks if look.suspects)
        outcomes.button("Have another scorer read them", lambda: " ".join(rereading))
        cases = ((item, where, suspect.case) for item, where, _ in looks for suspect in suspects[item.id])
        if undisputed := [(item, where, case) for item, where, case in cases if not case.is_disputed]:
            with st.expander("Or settle them yourself"):
                _settle_one_of(undisputed, "Essay", f"suspect-{assessment.key}")


def _settle_one_of(cases: Sequence[tuple[Handle, str, Case]], label: str, key: str) -> None:
    by_name = {case.first.essay + where: (item, case) for item, where, case in cases[:MAX_LISTED]}
    item, case = by_name[st.selectbox(label, list(by_name), key=key, width=300)]
    with judging.beside_the_essay(item, case):
        judging.settle(item, case)
        judging.descriptors(item.project.rubric, expanded=True)


def _wait_for_search(unsearched: Sequence[Handle], key: str) -> None:
    """The first drawing asks for the search, and a later one finds it done."""
    if not st.session_state.get(key):
        for item in unsearched:
            item.search_for_slips()
        st.session_state[key] = True
    elif not any(item.is_searching_for_slips() for item in unsearched):
        del st.session_state[key]
        st.rerun()
    widgets.notice("Checking each training score against all the others.")
