"""The scores as they stand, how the students did, and who did what."""

import streamlit as st

from annotate.files import Cell, Sheet
from annotate.services.exports.results import METHOD, Summary
from annotate.services.handle import Handle
from annotate.services.progress.next_step import counted
from annotate.services.reads import measures
from annotate.services.status import ProjectStatus
from annotate.web import charts, session, steps, widgets
from annotate.web.forms import Form

EXPORTS = {
    "project": "Every essay in its original order, with your other columns. The column “source” says whether a person "
    "or the machine gave the score.",
    "test": "A row for each student, with a column for each item, the total, and your other columns. The column "
    "“missing” names each answer that is blank, has a condition code or has no score yet.",
}
USUAL_READS = 25
MAX_SHOWN = 200


def show_scores(assessment: Handle) -> None:
    session.refreshed(3)(lambda: _state(assessment))()
    st.subheader("Download", anchor=False)
    st.write(EXPORTS[assessment.noun])
    with_text = st.checkbox("Include the essays' text")
    widgets.downloads(assessment, "scores-with-essays" if with_text else "scores", "Scores", primary=True)
    if session.status(assessment).has_model():
        st.subheader("Next term", anchor=False)
        st.write(
            "The model and its rubric as one file, with no student's id or essay in it. Give it as “Start from last "
            "term” when you set the same work again."
        )
        widgets.documents(assessment, {"saved.model": "Saved model"})
    detectors = assessment.of_items(Handle.detector).values()
    is_marking = any(item.marking for item in assessment.projects) or any(state.attached for state in detectors)
    if is_marking or assessment.has_marks():
        st.subheader("Feedback", anchor=False)
        st.write("Every essay with its score and its errors: those that scorers marked, or else the detector's.")
        if shares := [state.checking for state in detectors if state.checking is not None]:
            widgets.notice(f"The detector has been through {min(shares):.0%} of the essays.", "warning")
        widgets.documents(assessment, {"feedback.html": "Feedback to print (HTML)"})
        widgets.downloads(assessment, "feedback", "Feedback")


def _state(assessment: Handle) -> None:
    status = session.status(assessment)
    widgets.headline(status.scored())
    steps.in_students(status, status.export_warnings())
    if isinstance(status, ProjectStatus) and status.progress.scoring_all is not None:
        st.progress(status.progress.scoring_all, "The newest model is scoring every essay.")


def show_students(assessment: Handle) -> None:
    steps.in_students(session.status(assessment))
    form, project = Form(f"results-{assessment.key}"), None if assessment.noun == "test" else assessment.project
    prompts = project and project.task_column
    columns = list(dict.fromkeys(filter(None, [prompts, *assessment.group_columns()])))
    group, trait, is_main_score = None, None, project is not None
    marks = (project or assessment.projects[0].item or assessment.projects[0]).pass_marks.marks
    with st.container(horizontal=True):
        hint = f"The lowest {'score' if project else 'total'} that passes"
        mark = (
            form.text("mark", "Pass mark", marks[0] if len(marks) == 1 else "", placeholder=hint, width=240).strip()
            or None
        )
        if columns:
            group = form.choice("group", "Group by", columns, prompts, placeholder="No groups", width=240)
        if project and len(names := [measure.name for measure in measures.of(project)]) > 1:
            total = names[-1] if project.rubric.has_total else None
            trait = form.choice("trait", "Score", names, total or names[0], width=240)
            is_main_score = trait == total
    with widgets.showing_errors("info"), st.spinner("Adding up"):
        _figures(assessment.results(mark, group, trait))
        widgets.downloads(assessment, "results", "This table", pass_mark=mark, group=group, trait=trait)
        if mark and is_main_score:
            _near_the_mark(assessment, mark)


def _figures(summary: Summary) -> None:
    rows = [
        [name, f"{group.students:,}", group.mean.text("{:.2f}"), group.passing.text("{:.1%}") if group.passing else ""]
        for name, group in summary.groups
    ]
    widgets.records(Sheet(["Group", "Students", "Mean score", "Pass"], rows))
    left_out = f" Left out, with a code or no score: {counted(summary.left_out, 'student')}."
    st.caption(METHOD + left_out * bool(summary.left_out))
    charts.show(charts.shares, summary.labels, summary.groups[0][1].shares)


def _near_the_mark(project: Handle, mark: str) -> None:
    st.subheader("Be surer of who passes", anchor=False)
    form = Form(f"near-{project.id}")
    st.write("Have people read the essays that the machine is likeliest to have put on the wrong side of the mark.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = form.number("size", "Reads to spend", USUAL_READS, width=160)
        form.save("Add them to the scoring", lambda: project.fill_queue(doubtful=size(), pass_mark=mark), primary=False)


def show_history(assessment: Handle) -> None:
    st.subheader("Reads", anchor=False)
    st.write("Every read: who gave which score and when, with comments, corrections and regrades.")
    widgets.downloads(assessment, "reads", "Reads")
    st.subheader("Changes", anchor=False)
    logs = assessment.of_items(lambda item: item.table("log"))
    items_of: dict[tuple[Cell, ...], list[str]] = {}
    for name, log in logs.items():
        for change in log.rows:
            items_of.setdefault(tuple(change), []).append(name)
    if not items_of:
        widgets.notice("Nothing has been changed yet. Settings, uploads, regrades and changes to the team appear here.")
        return
    newest = sorted(items_of, key=lambda change: str(change[0]))[::-1][:MAX_SHOWN]
    rows = [[*change, ", ".join(items_of[change]) if len(items_of[change]) < len(logs) else ""] for change in newest]
    widgets.records(Sheet([*log.columns, "only_in"], rows))
    widgets.downloads(assessment, "log", "All changes")
