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


def show(project: Handle) -> None:
    stored, form = project.project, Form(f"results-{project.id}")
    steps.in_students(session.progress(project))
    names, columns = [each.name for each in measures.of(stored)], project.group_columns()
    columns = list(dict.fromkeys(filter(None, [stored.task_column, *columns])))
    with st.container(horizontal=True):
        mark = form.text("mark", "Pass mark", placeholder="The lowest score that passes", width=240).strip() or None
        group = (
            form.choice("group", "Group by", columns, stored.task_column, placeholder="No groups", width=240)
            if columns
            else None
        )
        usual = names[-1] if stored.rubric.has_total else names[0]
        trait = form.choice("trait", "Score", names, usual, width=240) if len(names) > 1 else None
    with widgets.showing_errors("info"):
        found = project.results(mark, group, trait)
        figures(found, has_mark=mark is not None)
        widgets.downloads(project, "results", "This table", {"pass_mark": mark, "group": group, "trait": trait})
        is_main_score = trait is None or (stored.rubric.has_total and trait == usual)
        if mark and is_main_score:
            _near_the_mark(project, mark)


def figures(found: Summary, has_mark: bool) -> None:
    rows = [
        [name, f"{each.students:,}", each.mean.text("{:.2f}"), *([each.passing.text("{:.1%}")] if each.passing else [])]
        for name, each in found.groups
    ]
    widgets.sheet(Sheet(["Group", "Students", "Mean score", *(["Pass"] if has_mark else [])], rows))
    left_out = f" Left out, with a code or no score: {counted(found.left_out, 'student')}." if found.left_out else ""
    st.caption(METHOD + left_out)
    charts.show(plan_charts.shares, found.labels, found.groups[0][1].shares)


def _near_the_mark(project: Handle, mark: str) -> None:
    st.subheader("Be surer of who passes", anchor=False)
    form = Form(f"near-{project.id}")
    st.write("Have people read the essays that the machine is likeliest to have put on the wrong side of the mark.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = form.number("size", "Reads to spend", USUAL_READS, width=160)
        form.save(
            "Add them to the scoring",
            lambda: project.fill_queue(doubtful=size(), pass_mark=mark),
            primary=False,
        )
