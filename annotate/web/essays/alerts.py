"""Essays that may disclose harm, and the watch list."""

from collections.abc import Sequence

import streamlit as st

from annotate.marks import pieces
from annotate.project.checks.alerts import found_phrases
from annotate.project.handle import Handle
from annotate.project.intake.erasing import name_alerts
from annotate.screening.watch import CAUTION
from annotate.store.alerts import Alert
from annotate.web import outcomes, session, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    every, by_essay = project.alerts(), dict[str, list[Alert]]()
    for each in every:
        if each.closed_by is None:
            by_essay.setdefault(each.essay, []).append(each)
    st.subheader("Open alerts", anchor=False)
    if by_essay:
        _deal_with(project, by_essay[st.selectbox("Essay", list(by_essay), key=f"alerted-{project.id}", width=300)])
    else:
        session.refreshed(2)(lambda: _wait_for_one(project))()
    if closed := [each for each in every if each.closed_by is not None]:
        st.subheader("Closed alerts", anchor=False)
        rows = (
            [each.essay, each.person or "The watch list", each.reason, each.closed_by, each.note] for each in closed
        )
        widgets.table([["Essay", "Raised by", "Reason", "Closed by", "What was done"], *rows])
    if every:
        widgets.downloads(project, "alerts", "All alerts")
    st.subheader("Watch list", anchor=False)
    widgets.notice(CAUTION, "warning")
    form = Form(f"watch-{project.id}")
    label = "One phrase on each line. Case and punctuation do not count, and a last `*` stands for any ending"
    text = form.lines("phrases", label, "\n".join(project.watch_list()), height=220, width=700)
    form.save("Save, and search every essay", lambda: project.set_watch_list(text), primary=False)


def confirm_loss(waiting: Sequence[Alert]) -> int:
    """Above a button that would erase these open alerts. Returns how many the lead has agreed to lose."""
    if not waiting:
        return 0
    widgets.notice(f"{name_alerts(waiting)}\nThey would go too. Close them first, under Essays, Alerts.", "error")
    key = f"losing-alerts-{hash(tuple(alert.id for alert in waiting))}"
    return len(waiting) if st.checkbox("I have read these alerts. Erase them too", key=key) else 0


def _wait_for_one(project: Handle) -> None:
    waiting = session.workspace().open_alerts()
    if project.id in waiting:
        st.rerun()
    elsewhere = " Another project has one: follow its link above." if waiting else ""
    widgets.notice(
        "None is open in this project. An essay appears here when a scorer presses Alert, or the watch list finds a "
        f"phrase.{elsewhere}"
    )


def _deal_with(project: Handle, own: list[Alert]) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        text = project.text_of(own[0].essay_id)
        widgets.essay(pieces(text, found_phrases(text, own)))
    with right:
        for alert in own:
            raised = f"{alert.person} raised an alert." if alert.person else "The watch list found:"
            widgets.notice(f"{raised} {alert.reason}", "warning")
        newest, form = max(alert.id for alert in own), Form(f"alert-{own[0].essay_id}")
        note = form.lines("note", "What was done, or why nothing needs to be")
        if st.button("Close the alert", f"close-alert-{newest}", type="primary"):
            outcomes.act(lambda: project.close_alert(own[0].essay, note, newest), then=form.reset)
