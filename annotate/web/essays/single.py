"""One essay: its text, its score and why, its flags, its reads, and what the lead can do about it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import streamlit as st

from annotate.domain import MACHINE
from annotate.engine.screening import FLAGS
from annotate.errors import start_of
from annotate.files.table import FILES
from annotate.services.handle import Handle
from annotate.services.progress.essay_views import EssayView
from annotate.services.reads import PENDING, Reason
from annotate.services.training.explanations import METHOD
from annotate.web import judging, outcomes, places, session, widgets
from annotate.web.essays import attention
from annotate.web.outcomes import REPEATABLE

# A student's id, and where a whole test is open, the item's.
Answer = tuple[str, int | None]


def open_answer(essay: str | None, item: int | None = None) -> None:
    places.change_address(essay=essay, item=item)
    st.rerun()


def show(assessment: Handle, name: str, listed: Sequence[Answer]) -> None:
    """`listed` has the rows on the table's page, for stepping through."""
    with st.container(horizontal=True):
        if st.button("← Back to the table"):
            open_answer(None)
        project = session.pick_item(assessment)
        at = next((at for at, row in enumerate(listed) if row in ((name, None), (name, project.id))), None)
        if at is not None and st.button("Previous", f"{REPEATABLE}-previous", disabled=at == 0):
            open_answer(*listed[at - 1])
        if at is not None and st.button("Next", f"{REPEATABLE}-next", disabled=at + 1 == len(listed)):
            open_answer(*listed[at + 1])
    view = project.essay(name)
    if view.is_earlier:
        widgets.notice(
            f"This is an earlier version. The score of {view.versions[-1].entry.name} comes from the latest."
        )
    left, right = st.columns([3, 2], gap="large")
    with left:
        _text(project, view)
    with right:
        _score(project, view)
        _key_points(project, view)
        _flags(project, view)
        if not view.is_earlier or view.awaited:
            _actions(project, view)
        if not (view.awaited or view.is_earlier or view.entry.erased):
            widgets.page_link(assessment, view.entry.name)
        if not (view.entry.erased or view.is_earlier):
            _erasing(assessment, view)
    if view.versions:
        _versions(assessment, project, view)
    if view.history.rows:
        st.subheader("Reads", anchor=False)
        widgets.records(view.history, hidden=[] if view.versions else ["essay_id"])


def _versions(assessment: Handle, project: Handle, view: EssayView) -> None:
    st.subheader("Versions", anchor=False)
    rows, urls = [], []
    for version in reversed(view.versions):
        name, status = version.entry.name, "It counts" if version is view.versions[-1] else "Earlier"
        rows.append([name, status, version.score_in_words.removeprefix("the score "), start_of(version.text)])
        urls.append(places.address_of("essays", assessment, item=project.id, essay=name))
    widgets.table([["Version", "Status", "Score", "Begins"], *rows], urls)


def _text(project: Handle, view: EssayView) -> None:
    widgets.subheading(view.entry.name)
    others = {name: value for name, value in view.other_columns.items() if not (name == FILES and view.originals)}
    if about := " · ".join(f"{name}: {value}" for name, value in others.items() if value):
        widgets.aside(about)
    _originals(project, view)
    if view.entry.erased or view.entry.is_blank:
        widgets.notice("This essay was erased." if view.entry.erased else "This essay is blank.")
    essay = view.essay
    if len(view.marks) > 1:
        whose = st.selectbox("Errors marked by", list(view.marks), None, placeholder="All readers", width=260)
        essay = view.marks[whose] if whose else essay
    widgets.essay(essay.pieces)
    if essay.marked_by:
        st.caption(essay.caution)
    for kind, words in view.left_out.items():
        widgets.aside(f"Left out, as {kind}: {words}")


def _originals(project: Handle, view: EssayView) -> None:
    names = {file: PurePosixPath(file.path).name for file in view.originals}
    widgets.warnings([f"{name}: {file.fault}." for file, name in names.items() if file.fault])
    kept = {
        f"/original/{project.id}/{file.id}": f"Open {name}" for file, name in names.items() if file.size is not None
    }
    if kept:
        widgets.links(kept)


def _score(project: Handle, view: EssayView) -> None:
    rubric, score = project.project.reported, view.score
    if score is None:
        widgets.notice("Someone is due to score this essay. What the model makes of it shows once they have.")
    elif score == PENDING and view.is_earlier:
        widgets.notice("It has no score.")
    elif score == PENDING:
        widgets.notice(f"No score yet. {view.why_pending.value if view.why_pending else ''}", "warning")
    else:
        by = "Scored by the machine." if score.source == MACHINE else f"A person's score: {score.scored_by}."
        widgets.figure(score.code or rubric.describe(score.points), by)
    if view.machine:
        sure = ", ".join(f"{each.confidence:.0%}" for each in view.machine)
        guess = rubric.describe([each.point for each in view.machine])
        widgets.aside(f"The machine gives {guess}. The chance that a person would give just that: {sure}.")
        if st.toggle("Why this machine score?", key="why"):
            with widgets.showing_errors():
                _reasons(project, view.entry.name)
    if view.llm:
        widgets.aside(view.llm)


def _key_points(project: Handle, view: EssayView) -> None:
    if project.project.rubric.key_points:
        rows = project.key_points_of(view.entry.name).rows
        judged = [(text, has_it, f"“{words}”" if words else "") for _, text, _, has_it, _, words in rows if has_it]
        columns = ["Key point", "Has it", "In the words"][: 2 + any(words for *_, words in judged)]
        if judged:
            widgets.table([columns, *(row[: len(columns)] for row in judged)])
    has_text = view.entry.rank is not None and not view.entry.erased
    if has_text and project.are_short_answers() and st.button("Answers like this one"):
        places.go(places.ESSAYS, "All essays", project, like=view.entry.name)


def _reasons(project: Handle, name: str) -> None:
    why = project.explain(name)
    widgets.table(list(zip(*why.table, strict=True)))
    st.caption(METHOD)
    for each in why.neighbours:
        with st.expander(f"A near hand-scored essay: {widgets.as_label(f'{each.essay}, scored {each.score}')}"):
            widgets.essay([(each.text, False)])


def _flags(project: Handle, view: EssayView) -> None:
    flags = [f"Flag {flag}: {FLAGS[flag]}" for flag in view.flags if flag in FLAGS and view.entry.rank is not None]
    widgets.warnings([*flags, *([f"It is most like {view.like}."] if view.like else [])])
    if view.can_be_released and not view.is_earlier:
        outcomes.button("Release it to the machine", lambda: project.release([view.entry.name]))
    for alert in view.alerts:
        state = "Open alert" if alert.closed_by is None else f"Alert closed by {alert.closed_by} ({alert.note})"
        where = "" if alert.essay_id == view.entry.id else f", on {alert.essay}"
        said = f"{state}{where}, from {alert.person or 'the watch list'}: {alert.reason}"
        widgets.notice(said, "info" if alert.closed_by else "error")


def _actions(project: Handle, view: EssayView) -> None:
    name, case = view.entry.name, view.case
    is_due = view.awaited and not (case and project.actor in [read.person for read in case.compared])
    if is_due or view.why_pending is Reason.UNREADABLE:
        with st.expander("Score it yourself", expanded=True, key=f"reading-{view.entry.id}"):
            judging.read(project, name)
            if is_due and case is None:
                outcomes.button("Nobody can score it: set it aside", lambda: project.set_aside([name]))
    if case and (case.is_disputed or not case.is_final):
        with st.expander("Settle its reads", key=f"settling-{view.entry.id}"):
            judging.side_by_side(project.project.rubric, case)
            judging.settle(project, case)
    with st.expander("Regrade", key=f"regrading-{view.entry.id}"):
        judging.regrade(project, name)
    judging.descriptors(project.project.rubric)


def _erasing(assessment: Handle, view: EssayView) -> None:
    name, is_test = view.entry.name, assessment.noun == "test"
    with st.expander("Erase this student's answers" if is_test else "Erase this essay", key=f"erasing-{view.entry.id}"):
        st.write("Its text and files, your other columns, comments and alerts go for good. Its id and score stay.")
        if is_test:
            st.write("So do their answers to the other items.")
        if view.versions:
            st.write("Its earlier versions go too, with their regrades.")
        confirmed_alerts = attention.confirm_loss(assessment.open_alerts(name))
        outcomes.button("Erase it for good", lambda: assessment.erase(name, confirmed_alerts), f"erase-{view.entry.id}")
