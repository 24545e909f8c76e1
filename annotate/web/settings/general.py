"""An assessment's own settings: its goal, rounds, total and rubric, and its backup and deletion."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from annotate.domain import Goal
from annotate.errors import AnnotateError
from annotate.services.delivery.freezing import LOWEST
from annotate.services.exam_handle import ExamHandle
from annotate.services.exams import wording
from annotate.services.exams.operations import ITEMS, TOTAL
from annotate.services.exams.roll import item_of
from annotate.services.handle import Handle
from annotate.services.progress.advice import can_read_alone
from annotate.services.status import ExamStatus
from annotate.web import editors, outcomes, places, rubric_editor, session, steps, uploading, widgets
from annotate.web.essays import attention
from annotate.web.forms import Form


def show_goal(assessment: Handle) -> None:
    form = Form(f"goal-{assessment.key}")
    session.refreshed(3)(lambda: steps.in_students(session.status(assessment)))()
    aim, budget = _aim(assessment, form)
    more = _decisions(assessment, form) if assessment.projects[0].is_planned else dict
    form.number("budget", "Budget of reads", budget, empty=0, placeholder="No limit")
    st.caption("Rounds stop at the budget, which counts every read, also by hand. Leave it empty for no limit.")
    form.switch("all_by_hand", "Score every essay by hand", all(item.all_by_hand for item in assessment.projects))
    form.save(
        "Save goal", lambda: assessment.set_goal(**_without(editors.changes(form, aim), "marks", "wrong") | more())
    )
    if assessment.llm_address():
        suggests, label = any(item.suggests for item in assessment.projects), "A person confirms every score"
        outcomes.toggle(label, suggests, f"suggests-{assessment.key}", assessment.set_suggestions)
        st.caption(
            "Scorers see the language model's score and its evidence, and confirm or correct it. One essay in five is "
            "still read blind, which shows whether they look."
        )


def _without(changes: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if name not in names and not name.startswith("alone")}


def _decisions(assessment: Handle, form: Form) -> Callable[[], dict[str, Any]]:
    """Draw the boxes for pass marks, and for what to do about a weak trait. Returns what they hold."""
    project = None if isinstance(assessment, ExamHandle) else assessment.project
    stored = assessment.exam.pass_marks if isinstance(assessment, ExamHandle) else assessment.project.pass_marks
    with st.container(horizontal=True):
        marks = form.text("marks", "Pass mark", "; ".join(stored.marks), placeholder="None", width=300)
        wrong = form.number("wrong", "Students on the wrong side, %", 100 * stored.wrong, whole=False)
    st.caption(
        f"The lowest {'score' if project else 'total'} that passes. People then read the students who may be on its "
        "wrong side, until few enough are. Put a semicolon between several cut scores."
    )
    on_total, alone = project is not None and project.goal_on_total, []
    if project and len(project.trait_ids) > 1:
        if project.rubric.has_total:
            on_total = form.switch("on_total", "The goal is on the total, and only that is reported", on_total)
        for at, trait in enumerate(project.rubric.traits if can_read_alone(project) and not on_total else ()):
            is_alone = form.switch(
                f"alone{at}", f"People score {widgets.as_label(trait.name)} for everyone", at in project.traits_by_hand
            )
            alone += [trait.name] * is_alone

    def chosen() -> dict[str, Any]:
        edited, found = form.changes().keys(), dict[str, Any]()
        if edited & {"marks", "wrong"}:
            found = {"pass_marks": marks.split(";"), "wrong_decisions": wrong()}
        if any(name.startswith("alone") for name in edited):
            found["by_hand"] = alone
        return found | ({"on_total": on_total} if project and edited & {"of", "differ", "bar", "qwk"} else {})

    return chosen


def _aim(assessment: Handle, form: Form) -> tuple[Callable[[], dict[str, Any]], int | None]:
    """Draw the goal's boxes. Returns what they hold, and the stored budget."""
    first = assessment.projects[0]
    if isinstance(assessment, ExamHandle):
        exam, of_items = assessment.exam, ITEMS if first.aim.of in ("delivered", "machine") else first.aim.of
        stored = (Goal(exam.goal), TOTAL) if exam.goal else (first.aim, of_items)
        return editors.edit_goal(form, ("standard", "differ", TOTAL, ITEMS), *stored), exam.budget
    if first.follows_total:
        widgets.notice(
            "The test's goal is on its total, so this item needs none. One that you give it must be met too."
        )
    return editors.edit_goal(form, editors.OF_A_PROJECT if first.is_planned else ["machine"], first.aim), first.budget


def show_rounds(assessment: Handle) -> None:
    form, first = Form(f"settings-{assessment.key}"), assessment.projects[0]
    st.write("The open round stays as it is, and the next one uses these.")
    session.note_differences(
        assessment, lambda item: (item.settings.strategy, item.settings.batch_size, item.settings.model)
    )
    changes = editors.edit_rounds(first.settings, first.is_planned, form, can_be_sealed=first.item is None)
    form.save("Save settings", lambda: assessment.configure(**changes()))


def show_total(test: Handle) -> None:
    status = session.status(test)
    assert isinstance(status, ExamStatus)
    exam, items, missing = status.progress.exam, status.progress.items, wording.missing_answers(status.progress)
    st.subheader("Missing answers", anchor=False)
    with st.container():
        if exam.missing_is_lowest:
            st.write("An answer that is blank or has a condition code counts as its item's lowest score in the total.")
        else:
            st.write("A student gets no total while one of their answers is blank, or has a condition code.")
        if missing:
            widgets.notice(f"Just now, {missing}.", "warning")
        if missing or not exam.missing_is_lowest:
            outcomes.button("Count them as the lowest score", lambda: test.score_blanks(LOWEST))
        if (codes := items[0].project.rubric.codes) and (missing or exam.missing_is_lowest):
            outcomes.button("Leave those students with no total", lambda: test.score_blanks(codes[0]))
    st.subheader("Weights", anchor=False)
    st.write("The total is the sum of the items' scores, each times its weight.")
    form, weights = Form(f"weights-{test.id}"), {item.name: item_of(item.project).weight for item in items}
    with st.container(horizontal=True):
        for name, weight in (weights | exam.scored_items).items():
            form.text(name, widgets.as_label(name), str(weight), width=160)
    form.save("Save weights", lambda: test.configure(weights=form.changes()), primary=False)


def show_rubric(project: Handle) -> None:
    form = Form(f"rubric-{project.id}")
    st.write("Traits and scales can change until the first essay is scored. All else can change at any time.")
    rubric = rubric_editor.edit(project.project.rubric, form)
    finish = partial(uploading.clear, form.key)
    outcomes.button("Save rubric", lambda: project.configure(rubric=rubric()), primary=True, then=finish)
    widgets.documents(project, {"rubric.toml": "The saved rubric (TOML)"})


def show_backup(assessment: Handle) -> None:
    noun = assessment.noun
    st.subheader("Backup", anchor=False)
    st.write("Every project, person and model in one file, which `annotate restore` opens. People can go on scoring.")
    widgets.links({"/backup": "Backup of the workspace"})
    st.subheader(f"Delete this {noun}", anchor=False)
    st.write("Its essays, scores and models go for good. Take a backup first.")
    confirmed_alerts = attention.confirm_loss(assessment.open_alerts())
    typed = st.text_input(f"Type the {noun}'s name to confirm", key=f"deleting-{assessment.key}", width=420)
    names = [assessment.name, assessment.project.title] if noun == "project" else [assessment.name]

    def delete() -> str:
        if typed.casefold().split() not in [name.casefold().split() for name in names]:
            raise AnnotateError(f"That is not the {noun}'s name, so nothing was deleted.")
        return assessment.delete(confirmed_alerts)

    outcomes.button(f"Delete the {noun} for good", delete, then=lambda: places.go(places.HOME))
