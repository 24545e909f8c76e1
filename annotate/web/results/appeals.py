"""Appeals: taking them in, and deciding each once a person has read the answer."""

import streamlit as st

from annotate.domain.case import outcome_of
from annotate.services.delivery.appealing import LIKE_THE_UPHELD, Hearing, spelled
from annotate.services.handle import Handle
from annotate.web import judging, outcomes, places, session, uploading, widgets
from annotate.web.forms import Form

AT_ONCE = 10


def show(assessment: Handle) -> None:
    every = [(item, which, each) for item, which, own in session.gathered(assessment, Handle.hearings) for each in own]
    with st.container():
        if unread := [each for each in every if each[2].state == "to read"]:
            _unread(assessment, unread)
    with st.container():
        for item, which, hearing in [each for each in every if each[2].state == "to decide"][:AT_ONCE]:
            with st.container(border=True):
                _decide(item, which, hearing)
    with st.container():
        if like := sum(map(len, assessment.of_items(Handle.like_the_upheld).values())):
            widgets.notice(
                f"{LIKE_THE_UPHELD.format(like)} A read then gives each a person's score, higher or lower.", "warning"
            )
            outcomes.button("Have people read them", assessment.queue_like_appeals)
    _take_in(assessment)
    if every:
        st.subheader("All appeals", anchor=False)
        widgets.records(assessment.joined(Handle.appeal_list))
        if decided := [each for each in every if each[2].appeal.reply is not None]:
            _one_of("Change a decision", decided)


def _unread(assessment: Handle, unread: list[tuple[Handle, str, Hearing]]) -> None:
    widgets.notice(
        f"Appeals that wait for a read: {len(unread):,}. Scorers get them first, without the score or the reason. "
        "Nobody gets an answer that they scored before."
    )
    if st.button("Read them now", type="primary"):
        places.go(places.SCORE, "On screen", assessment, item=unread[0][0].id)
    _one_of("Decide or withdraw one without a read", unread)


def _one_of(title: str, some: list[tuple[Handle, str, Hearing]]) -> None:
    by_name = {hearing.appeal.essay + which: (item, which, hearing) for item, which, hearing in some}
    with st.expander(title):
        if name := st.selectbox(
            "Appeal", list(by_name), None, key=f"appeal-{title}", placeholder="Choose one", width=320
        ):
            _decide(*by_name[name])


def _decide(item: Handle, which: str, hearing: Hearing) -> None:
    project, appeal = item.project, hearing.appeal
    form = Form(f"appeal-{appeal.essay_id}")
    widgets.subheading(appeal.essay + which)
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.essay([(item.text_of(appeal.essay_id), False)])
        st.text(f"Their reason: {appeal.reason or 'none was given.'}")
    with right:
        said = [f"The {'machine' if appeal.by_machine else 'first scorer'} gave {spelled(project, hearing.was)}."]
        if hearing.read:
            said.append(
                f"On appeal, {hearing.read.person} gave {spelled(project, outcome_of(project.policy, hearing.read))}."
            )
        widgets.notice(" ".join([*said, "This appeal cannot lower the score." * (not appeal.can_lower)]))
        usual = hearing.proposed if appeal.reply is None else hearing.now
        labels = judging.score_boxes(form, project.reported, usual.points if usual else ())
        scores = [label or "" for label in labels] if form.changes() else []
        reply = form.lines("reply", "Your reply, which the student reads", appeal.reply or "")
        with st.container(horizontal=True):
            form.save("Decide", lambda: item.decide_appeal(appeal.essay, reply, scores))
            if hearing.state == "to read":
                outcomes.button("Withdraw it", lambda: item.withdraw_appeal(appeal.essay), f"{form.key}-withdraw")


def _take_in(assessment: Handle) -> None:
    st.subheader("New appeals", anchor=False)
    key, can_lower = f"appeals-{assessment.key}", all(item.appeals_can_lower for item in assessment.projects)
    outcomes.toggle("A new appeal can lower the score too", can_lower, f"{key}-lower", assessment.allow_lowering)
    form, items = Form(key), list(assessment.items())
    label = f"One on each line: the student's id or name, {'the item, ' * (len(items) > 1)}and their reason"
    lines = form.lines(
        "lines", label, placeholder=f"s014, {'the first words of the item, ' * (len(items) > 1)}I did give a reason"
    )
    source = uploading.table("Or a table of them, such as a form's responses", key)
    if not (source or lines.strip()):
        return
    with widgets.showing_errors():
        pleas = [plea for given in filter(None, [lines.strip(), source]) for plea in assessment.read_appeals(given)]
        rows = [[each.student, *[each.item or "Every item"] * (len(items) > 1), each.reason] for each in pleas[:50]]
        widgets.table([["Student", *["Item"] * (len(items) > 1), "Reason"], *rows])

        def done() -> None:
            form.reset()
            uploading.forget(key)

        outcomes.button("Take these appeals", lambda: assessment.lodge_appeals(pleas), primary=True, then=done)
