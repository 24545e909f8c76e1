"""A language model as first reader: its address, a trial, the run, and drafts. A test's items share one consent."""

from functools import partial

import streamlit as st

from annotate.engine.llm import endpoint
from annotate.engine.llm.endpoint import Endpoint
from annotate.errors import AnnotateError
from annotate.services.first_reader.consent import Sending
from annotate.services.first_reader.errands import Errand
from annotate.services.handle import Handle
from annotate.web import outcomes, places, session, widgets
from annotate.web.forms import Form

ERRANDS = {
    Errand.TRY: "Try it on the essays that people have scored",
    Errand.SCORE: "Score every essay",
    Errand.AGAIN: "Ask again where people have corrected it",
    Errand.POINTS: "Draft key points",
    Errand.COMMENTS: "Draft comments for students",
}
MOST_DIFFERENCES = 30


def show(assessment: Handle) -> None:
    st.write(
        "A language model can read every essay first, point by point, and quote the words that earn each. Your blind "
        "reads show how far to trust it, and it gives no student a score until your goal is met. Try it after the "
        "first round, before you pay for the rest."
    )
    is_running = _is_running(assessment)
    session.refreshed(2)(lambda: _current_runs(assessment, is_running))()
    if is_running:
        return
    with st.container():
        _trials(assessment)
    form, last = Form(f"llm-{assessment.key}"), assessment.llm_address() or Endpoint("", "")
    with st.container(horizontal=True):
        url = form.text("url", "Address", last.url, placeholder="http://127.0.0.1:11434/v1", width=360)
        model = form.text("model", "Model name", last.model, width=260)
        errand = form.choice(
            "errand", "What it does", list(ERRANDS), _usual(assessment), format_func=ERRANDS.get, width=380
        )
    only = form.text("only", "Only for the student of this id", width=260) if errand is Errand.COMMENTS else ""
    st.caption(
        f"Any server that speaks OpenAI's protocol will do. If it needs a key, start Annotate with the key in "
        f"`{endpoint.KEY}` and the address in `{endpoint.USUAL_URL}`. The key is never stored."
    )
    with st.expander("Speed"), st.container(horizontal=True):
        concurrency = form.number("concurrency", "Requests at once", last.concurrency)
        timeout = form.number("timeout", "Seconds to wait for a reply", last.timeout, whole=False)
    if url.strip() and model.strip():
        with widgets.showing_errors():
            where = Endpoint.of(url, model, concurrency(), timeout())
            shown = assessment.of_items(
                lambda item: item.llm_preview(where, errand, [only.strip()] * bool(only.strip()))
            )
            _offer(assessment.items(), shown, form)


def _is_running(assessment: Handle) -> bool:
    tallies = assessment.of_items(Handle.llm_tally).values()
    return any(tally and tally.share_done is not None for tally in tallies)


def _usual(assessment: Handle) -> Errand:
    is_tried = any(tally and tally.scored for tally in assessment.of_items(Handle.llm_tally).values())
    return Errand.SCORE if is_tried else Errand.TRY


def _current_runs(assessment: Handle, was_running: bool) -> None:
    if was_running != _is_running(assessment):
        st.rerun()
    for item, which, tally in session.gathered(assessment, Handle.llm_tally):
        if tally and tally.error:
            widgets.notice(f"{which} {tally.error}".strip(), "error")
        if tally and (tally.scored or tally.unscored):
            widgets.notice(f"{tally}{which}")
        if tally and tally.share_done is not None:
            st.progress(tally.share_done, "The language model is reading. You can leave this page.")
        elif tally and tally.errand in (Errand.POINTS, Errand.COMMENTS):
            place = (places.SETTINGS, "Key points") if tally.errand is Errand.POINTS else (places.RESULTS, "Comments")
            if st.button(f"See its drafts{which and widgets.as_label(which)}", f"drafts-{item.id}"):
                places.go(*place, assessment, item=item.id)
    if was_running:
        outcomes.button("Stop sending", assessment.stop_llm)


def _trials(assessment: Handle) -> None:
    for item, which, trial in session.gathered(assessment, Handle.llm_trial):
        if trial is None:
            continue
        with st.container(border=True):
            widgets.subheading(f"Beside people's scores{which}")
            st.text(str(trial))
            if rows := list(item.llm_differences().rows):
                with st.expander(f"Where they differ: {len(rows):,}", key=f"differing-{item.id}"):
                    for name, person, model, quotes, reason, text in rows[:MOST_DIFFERENCES]:
                        widgets.aside(f"{name}: the person gave {person}, and the model {model}. {reason}")
                        widgets.essay([(str(text), False)])
                        st.text(f"It quotes:\n{quotes}" if quotes else "It quotes nothing.")
                    st.caption("If it misreads a key point, reword that under Key points, and try it again.")
    if any(tally and (tally.scored or tally.unscored) for tally in assessment.of_items(Handle.llm_tally).values()):
        widgets.downloads(assessment, "replies", "Its scores and reasons")


def _offer(items: dict[str, Handle], shown: dict[str, Sending], form: Form) -> None:
    with st.container(border=True):
        for name, sending in shown.items():
            st.text(f"{name}: " * (len(items) > 1) + sending.summary)
        if example := next((sending.example for sending in shown.values() if sending.texts), ""):
            with st.expander("Exactly what is sent, in the first request"):
                widgets.essay([(example, False)])
    key = "-".join(f"{each.setup.request}-{each.setup.errand}" for each in shown.values())
    needs_consent = any(sending.needs_consent for sending in shown.values())
    is_sure = not needs_consent or st.checkbox("These essays may be sent there", key=f"sure-{key}")

    def send() -> str:
        if not is_sure:
            raise AnnotateError("Nothing was sent. Tick the box if the essays may leave this machine.")
        return "\n".join(items[name].ask_llm(sending) for name, sending in shown.items())

    if example or any(sending.makes_a_signal for sending in shown.values()):
        outcomes.button("Send the essays" if example else "Use its scores", send, primary=True, then=form.reset)
    for name, sending in shown.items():
        if sending.setup.errand is Errand.SCORE and sending.texts and sending.is_under_way:
            old, which = sending.signal, f" of {name}" * (len(items) > 1)
            now = f" They replace those of {old.llm} for {old.essays:,} essays." if old else ""
            st.text(f"Or send no more, and use its scores for {sending.answered:,} different essays{which}.{now}")
            outcomes.button("Use the scores so far", partial(items[name].use_llm_replies, sending), f"so-far-{name}")
