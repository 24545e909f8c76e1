"""Which essays still need a person: the flagged, and the doubtful."""

import streamlit as st

from annotate.project.delivering.review_queue import FlaggedEssay, by_flag
from annotate.project.handle import Handle
from annotate.project.overview.next_step import counted
from annotate.screening import FLAGS
from annotate.web import outcomes, places, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    flagged, waiting = project.flagged()
    if waiting:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice(f"{counted(waiting)} in the review queue. Scorers get these first.")
            if st.button("Take them out unread"):
                outcomes.act(lambda: project.fill_queue(clear=True))
    st.subheader("Flagged essays", anchor=False)
    _flagged(project, flagged)
    holding = project.project.holds_flagged
    label = "A flagged essay has no score until a person reads it, or you release it"
    if st.toggle(label, holding, key=f"hold-{project.id}-{holding}") != holding:
        outcomes.act(lambda: project.hold_flagged(not holding))
    st.subheader("Doubtful essays", anchor=False)
    st.caption("Those on which the model is least confident, or likeliest to be on the wrong side of a pass mark.")
    with widgets.showing_errors():
        _doubtful(project)


def _flagged(project: Handle, found: list[FlaggedEssay]) -> None:
    if not found:
        widgets.notice(
            "No essay has a flag." if project.project.screened else "The essays are being checked. Come back soon."
        )
        return
    unread = [each for each in found if each.state in ("held", "scored")]
    counts, open_ = by_flag(found), by_flag(unread)
    widgets.table(
        [["Flag", "Meaning", "Essays", "Not dealt with"], *([f, FLAGS[f], counts[f], open_[f]] for f in counts)]
    )
    held = [each for each in found if each.state in ("held", "queued")]
    with st.container(horizontal=True):
        if unread and st.button("Have scorers read the flagged essays", type="primary"):
            outcomes.act(lambda: project.fill_queue(flagged=True))
        if st.button("Look through them"):
            places.go(places.ESSAYS, "All essays", project=project.id, show="flagged")
        if held:
            with st.popover("Release many at once"):
                st.write("They get the machine's score, and keep their flags.")
                for flag, count in by_flag(held).items():
                    if st.button(f"Release all {count:,} flagged {flag}"):
                        _release(project, [each.entry.name for each in held if flag in each.flags])
    widgets.downloads(project, "flags", "Flagged essays")


def _release(project: Handle, names: list[str]) -> None:
    outcomes.act(lambda: project.release(names))


def _doubtful(project: Handle) -> None:
    form = Form(f"doubtful-{project.id}")
    with st.container(horizontal=True):
        size = form.number("size", "Reads that you can afford", None, empty=0)
        mark = form.text("mark", "Pass mark, if any", placeholder="The lowest that passes", width=220)
    if size():
        offered = project.doubtful(size(), mark.strip() or None)
        widgets.notice(str(offered))
        form.save(
            f"Have scorers read these {len(offered.ranks):,}", lambda: project.queue_doubtful(offered), primary=False
        )
