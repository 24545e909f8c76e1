"""Essays that may disclose harm, and the watch list."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from annotate.domain.marks import pieces
from annotate.engine.screening.watch import CAUTION
from annotate.services.handle import Handle
from annotate.services.intake.erasing import name_alerts
from annotate.services.review.alerts import found_phrases
from annotate.store.alerts import Alert
from annotate.web import items, outcomes, session, widgets
from annotate.web.forms import Form


def show(assessment: Handle) -> None:
    waiting: dict[str, tuple[Handle, list[Alert]]] = {}
    closed = []
    for item, where, raised in items.gathered(assessment, Handle.alerts):
        for alert in raised:
            if alert.closed_by is None:
                waiting.setdefault(alert.essay + where, (item, []))[1].append(alert)
            else:
                raised_by = alert.person or "The watch list"
                closed.append([alert.essay + where, raised_by, alert.reason, alert.closed_by, alert.note])
    st.subheader("Open alerts", anchor=False)
    if waiting:
        _deal_with(*waiting[st.selectbox("Essay", list(waiting), key=f"alerted-{assessment.key}", width=300)])
    else:
        session.refreshed(2)(lambda: _wait_for_one(assessment))()
    if closed:
        st.subheader("Closed alerts", anchor=False)
        widgets.table([["Essay", "Raised by", "Reason", "Closed by", "What was done"], *closed])
    if waiting or closed:
        widgets.downloads(assessment, "alerts", "All alerts")
    st.subheader("Watch list", anchor=False)
    widgets.notice(CAUTION, "warning")
    form = Form(f"watch-{assessment.key}")
    label = "One phrase on each line. Case and punctuation do not count, and a last `*` stands for any ending"
    text = form.lines("phrases", label, "\n".join(assessment.watch_list()), height=220, width=700)
    form.save("Save, and search every essay", lambda: assessment.set_watch_list(text), primary=False)


def confirm_loss(waiting: Sequence[Alert]) -> int:
    """Above a button that would erase these open alerts. Returns how many the lead has agreed to lose."""
    if not waiting:
        return 0
    widgets.notice(f"{name_alerts(waiting)}\nThey would go too. Close them first, under Essays, Alerts.", "error")
    key = f"losing-alerts-{hash(tuple(alert.id for alert in waiting))}"
    return len(waiting) if st.checkbox("I have read these alerts. Erase them too", key=key) else 0


def _wait_for_one(assessment: Handle) -> None:
    waiting = session.workspace().open_alerts()
    if waiting.keys() & assessment.project_ids:
        st.rerun()
    elsewhere = " Another project has one: follow its link above." if waiting else ""
    widgets.notice(
        f"None is open in this {assessment.noun}. An essay appears here when a scorer presses Alert, or the watch list "
        f"finds a phrase.{elsewhere}"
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
        close = partial(project.close_alert, own[0].essay, note, newest)
        outcomes.button("Close the alert", close, f"close-alert-{newest}", primary=True, then=form.reset)
