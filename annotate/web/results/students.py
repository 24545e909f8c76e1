"""How the students did: the distribution, means and pass shares, overall and by group, each with its margin."""

import streamlit as st

from annotate.files.writing import Sheet
from annotate.project.handle import Handle
from annotate.project.outputs.results import METHOD, Summary
from annotate.project.overview.next_step import counted
from annotate.project.reads import measures
from annotate.web import charts, plan_charts, session, steps, widgets
from annotate.web.forms import Form

USUAL_READS = 25


def show(assessment: Handle) -> None:
    steps.in_students(session.status(assessment))
    form, project = Form(f"results-{assessment.key}"), None if assessment.noun == "test" else assessment.project
    prompts = project and project.task_column
    columns = list(dict.fromkeys(filter(None, [prompts, *assessment.group_columns()])))
    group, trait, is_main_score = None, None, project is not None
    with st.container(horizontal=True):
        hint = f"The lowest {'score' if project else 'total'} that passes"
        mark = form.text("mark", "Pass mark", placeholder=hint, width=240).strip() or None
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
        [name, f"{group.students:,}", group.mean.text("{:.2f}"), group.passing and group.passing.text("{:.1%}")]
        for name, group in summary.groups
    ]
    widgets.records(Sheet(["Group", "Students", "Mean score", "Pass"], rows))
    left_out = f" Left out, with a code or no score: {counted(summary.left_out, 'student')}."
    st.caption(METHOD + left_out * bool(summary.left_out))
    charts.show(plan_charts.shares, summary.labels, summary.groups[0][1].shares)


def _near_the_mark(project: Handle, mark: str) -> None:
    st.subheader("Be surer of who passes", anchor=False)
    form = Form(f"near-{project.id}")
    st.write("Have people read the essays that the machine is likeliest to have put on the wrong side of the mark.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = form.number("size", "Reads to spend", USUAL_READS, width=160)
        form.save("Add them to the scoring", lambda: project.fill_queue(doubtful=size(), pass_mark=mark), primary=False)
