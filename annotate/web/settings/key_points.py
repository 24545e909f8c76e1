"""One item's key points: what waits for the lead, the list, and the forms that change it."""

import streamlit as st

from annotate.domain import KeyPoint, Rubric, spelled
from annotate.services.handle import Handle
from annotate.web import outcomes, widgets
from annotate.web.forms import Form
from annotate.web.rubric_editor import KEY_POINTS_HINT

CANDIDATES_AT_ONCE = 15


def show(project: Handle) -> None:
    rubric = project.project.rubric
    for number, answers in list(project.unjudged().items())[:1]:
        _candidates(project, number, rubric.key_point(number), answers)
    _proposals(project)
    if rubric.key_points:
        widgets.records(project.key_point_list())
        _change(project, rubric)
    else:
        st.write("A key point is something that an answer has to say. Scorers tick them, and the score follows.")
    _add_or_count(project, rubric)


def _candidates(project: Handle, number: int, point: KeyPoint, answers: int) -> None:
    key = f"candidates-{project.id}-{point.id}-{answers}"
    with st.container(border=True, key="candidates"):
        widgets.subheading(f"Which earlier answers have “{point.text}”?")
        st.write(f"It came after {answers:,} of the answers were ticked. The likeliest are first.")
        has, lacks = list[str](), list[str]()
        for name, _, words, text in list(project.candidates(number).rows)[:CANDIDATES_AT_ONCE]:
            before, marked, after = str(text).partition(str(words) or " ")
            widgets.essay([(before, False), (marked, True), (after, False)])
            (has if st.checkbox(f"{widgets.as_label(str(name))} has it", key=f"{key}-{name}") else lacks).append(
                str(name)
            )
        with st.container(horizontal=True):
            if answers > CANDIDATES_AT_ONCE:
                outcomes.button(
                    "Save, and show more", lambda: project.decide_candidates(number, has, lacks), f"{key}-more"
                )
            outcomes.button(
                "Save: no other answer has it",
                lambda: project.decide_candidates(number, has, lacks, none_else=True),
                f"{key}-done",
                primary=True,
            )


def _proposals(project: Handle) -> None:
    for number, scorer, essay, text in project.proposals().rows:
        _proposal(project, int(str(number)), f"{scorer} proposes this, for an answer such as {essay}.", str(text))


def _proposal(project: Handle, number: int, whose: str, text: str) -> None:
    form = Form(f"proposal-{number}")
    with st.container(border=True):
        widgets.aside(whose)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            wording, worth = (
                form.text("text", "Proposed key point", text),
                form.text("worth", "Its worth", "1", width=90),
            )
            form.save("Accept", lambda: project.accept_proposal(number, wording, worth))
            outcomes.button("Dismiss", lambda: project.dismiss_proposal(number), f"dismiss-{number}")


def _change(project: Handle, rubric: Rubric) -> None:
    """A point is chosen by its id, since another tab may change the numbers."""
    numbers = {point.id: number for number, point in enumerate(rubric.key_points, 1)}
    names = {point.id: f"{numbers[point.id]}. {point.text}" for point in rubric.key_points}
    st.subheader("Change a key point", anchor=False)
    chosen = Form(f"points-{project.id}").choice(
        "id", "Key point", list(names), next(iter(names)), format_func=names.get
    )
    number, form = numbers[chosen], Form(f"point-{project.id}-{chosen}")
    point = rubric.key_point(number)
    with st.container(horizontal=True):
        form.text("text", "Wording", point.text)
        form.text("worth", "Worth", spelled(point.worth), width=90)
    form.text("feedback", "Feedback for a student who missed it, or who made the mistake", point.feedback)
    st.caption("A new worth reaches every student at once. You first see whose score would move.")
    form.save("Save key point", lambda: project.change_key_point(number, **form.changes()))
    [others] = [
        [p.id for p in t.key_points if p.id != chosen] for t in rubric.traits if any(p is point for p in t.key_points)
    ]
    with st.expander("Merge or remove it"):
        if others:
            into = st.selectbox("Merge it into", others, format_func=names.__getitem__, key=f"{form.key}-into")
            outcomes.button("Merge", lambda: project.merge_key_points(number, numbers[into]), f"{form.key}-merge")
        outcomes.button("Remove it", lambda: project.remove_key_point(number), f"{form.key}-remove")


def _add_or_count(project: Handle, rubric: Rubric) -> None:
    st.subheader("Add key points", anchor=False)
    name = widgets.pick("Trait", [trait.name for trait in rubric.traits])
    [trait], form = [each for each in rubric.traits if each.name == name], Form(f"new-points-{project.id}")
    lines = form.lines("lines", "New key points, one on each line", placeholder=KEY_POINTS_HINT)
    form.save("Add them", lambda: project.add_key_points(lines, name), primary=not rubric.key_points)
    if not trait.key_points:
        return
    st.subheader("From the total to the score", anchor=False)
    widgets.aside(trait.rule_in_words)
    rule, stored = Form(f"by-total-{project.id}-{name}"), "; ".join(trait.scale.labels[at] for at in trait.by_total)
    typed = rule.text("scores", "Score for a total of 0, 1, 2 and so on", stored, placeholder="Such as 0, 1, 1, 2, 3")
    labels = [label for label in typed.split(";" if ";" in typed else ",") if label.strip()]
    rule.save("Save the rule", lambda: project.set_by_total(labels, name), primary=False)
