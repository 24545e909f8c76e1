"""Which essays still need a person: the flagged, and the doubtful."""

from functools import partial

import streamlit as st

from annotate.engine.screening import FLAGS
from annotate.services.handle import Handle
from annotate.services.progress.next_step import counted
from annotate.services.review.review_queue import FlaggedEssay, by_flag
from annotate.web import items, outcomes, places, widgets
from annotate.web.forms import Form

ByItem = list[tuple[Handle, list[FlaggedEssay]]]


def show(assessment: Handle) -> None:
    overviews, projects = items.gathered(assessment, Handle.flagged), assessment.projects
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
        _doubtful(items.pick(assessment))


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
