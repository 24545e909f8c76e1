"""Essays that need a person: the flagged, the doubtful, and those that may disclose harm."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from annotate.domain.marks import pieces
from annotate.engine.screening import FLAGS
from annotate.engine.screening.watch import CAUTION
from annotate.services.handle import Handle
from annotate.services.intake.erasing import name_alerts
from annotate.services.progress.next_step import counted
from annotate.services.review.alerts import found_phrases
from annotate.services.review.review_queue import FlaggedEssay, by_flag
from annotate.store.alerts import Alert
from annotate.web import outcomes, places, session, widgets
from annotate.web.forms import Form

ByItem = list[tuple[Handle, list[FlaggedEssay]]]


def show_flags(assessment: Handle) -> None:
    overviews, projects = session.gathered(assessment, Handle.flagged), assessment.projects
    if waiting := sum(overview.waiting for _, _, overview in overviews):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice(f"{counted(waiting)} in the review queue. Scorers get these first.")
            outcomes.button("Take them out unread", lambda: assessment.fill_queue(clear=True))
    st.subheader("Flagged essays", anchor=False)
    if flagged := [(item, overview.flagged) for item, _, overview in overviews if overview.flagged]:
        _flagged(assessment, flagged)
    elif all(project.screened for project in projects):
        widgets.notice("No essay has a flag.")
    else:
        widgets.notice("The essays are being checked. Come back soon.")
    label = "A flagged essay has no score until a person reads it, or you release it"
    is_holding = all(project.holds_flagged for project in projects)
    outcomes.toggle(label, is_holding, f"hold-{assessment.key}", assessment.hold_flagged)
    st.subheader("Doubtful essays", anchor=False)
    st.caption("Those on which the model is least confident, or likeliest to be on the wrong side of a pass mark.")
    with widgets.showing_errors():
        _doubtful(session.pick_item(assessment))


def _flagged(assessment: Handle, by_item: ByItem) -> None:
    flagged = [essay for _, essays in by_item for essay in essays]
    unread = by_flag([essay for essay in flagged if essay.state in ("held", "scored")])
    rows = ([flag, FLAGS[flag], count, unread[flag]] for flag, count in by_flag(flagged).items())
    widgets.table([["Flag", "Meaning", "Essays", "Not dealt with"], *rows])
    with st.container(horizontal=True):
        if unread:
            outcomes.button(
                "Have scorers read the flagged essays", lambda: assessment.fill_queue(flagged=True), primary=True
            )
        if st.button("Look through them"):
            places.go(places.ESSAYS, "All essays", assessment, show="flagged")
        if held := by_flag(list(filter(_is_held, flagged))):
            with st.popover("Release many at once"):
                st.write("They get the machine's score, and keep their flags.")
                for flag, count in held.items():
                    outcomes.button(f"Release all {count:,} flagged {flag}", partial(_release, by_item, flag))
    widgets.downloads(assessment, "flags", "Flagged essays")


def _is_held(essay: FlaggedEssay) -> bool:
    return essay.state in ("held", "queued")


def _release(by_item: ByItem, flag: str) -> str:
    names = (
        (item, [essay.entry.name for essay in essays if _is_held(essay) and flag in essay.flags])
        for item, essays in by_item
    )
    return " ".join(item.release(held) for item, held in names if held)


def _doubtful(project: Handle) -> None:
    form = Form(f"doubtful-{project.id}")
    with st.container(horizontal=True):
        size = form.number("size", "Reads that you can afford", None, empty=0)
        mark = form.text("mark", "Pass mark, if any", placeholder="The lowest that passes", width=220)
    if size():
        offered = project.doubtful(size(), mark.strip() or None)
        widgets.notice(str(offered))
        label = f"Have scorers read these {len(offered.ranks):,}"
        form.save(label, lambda: project.queue_doubtful(offered), primary=False)


def show_alerts(assessment: Handle) -> None:
    waiting: dict[str, tuple[Handle, list[Alert]]] = {}
    closed = []
    for item, where, raised in session.gathered(assessment, Handle.alerts):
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
