"""Essays that may disclose harm, and the watch list."""

import streamlit as st

from annotate.project.checks import alerts
from annotate.project.overview import essay_view
from annotate.screening.watch import CAUTION
from annotate.store.alerts import Alert
from annotate.web import session, widgets

project, store, me = session.lead_project(), session.store(), session.lead().name


def deal_with(own: list[Alert]) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.essay([(essay_view.text_of(store, own[0].essay_id), False)])
    with right:
        for alert in own:
            raised = f"{alert.person} raised an alert." if alert.person else "The watch list found:"
            widgets.notice(f"{raised} {alert.reason}", "warning")
        newest = max(alert.id for alert in own)
        with st.form(f"alert-{newest}", border=False):
            note = st.text_area("What was done, or why nothing needs to be")
            if st.form_submit_button("Close the alert", type="primary"):
                with widgets.showing_errors():
                    alerts.close(store, project.id, me, own[0].essay, note, newest)
                    widgets.done("The alert is closed.")


widgets.show_done()
st.subheader("Open alerts", anchor=False)
every, by_essay = alerts.listing(store, project.id), dict[str, list[Alert]]()
for each in every:
    if each.closed_by is None:
        by_essay.setdefault(each.essay, []).append(each)
if by_essay:
    deal_with(by_essay[st.selectbox("Essay", list(by_essay), key=f"alerted-{project.id}", width=300)])
else:
    widgets.notice("None is open. An essay appears here when a scorer presses Alert, or the watch list finds a phrase.")
if every:
    widgets.downloads(project, "alerts", "All alerts")

st.subheader("Watch list", anchor=False)
widgets.notice(CAUTION, "warning")
label = "One phrase on each line. Case and punctuation do not count, and a last `*` stands for any ending"
text = st.text_area(label, "\n".join(alerts.phrases(store, project.id)), 220, key=f"watch-{project.id}", width=700)
if st.button("Save, and search every essay"):
    with widgets.showing_errors():
        alerts.set_phrases(store, project.id, me, text)
        widgets.notice("Saved. What the search finds appears at the top of this page.", "success")
