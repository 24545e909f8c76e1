"""Invite and remove people."""

from urllib.parse import urlsplit

import streamlit as st

from annotate.services.handle import Handle
from annotate.services.scoring.access import Member
from annotate.web import outcomes, session, widgets
from annotate.web.forms import Form


def show(assessment: Handle) -> None:
    roster = assessment.roster()
    st.subheader("Invite someone", anchor=False)
    _invite(assessment, roster)
    with st.container():
        if unseen := _unseen_links():
            _show_link(*unseen[-1])
            unseen.clear()
    st.subheader("People", anchor=False)
    roles = ([member.person.name, member.role.replace("this project", f"this {assessment.noun}")] for member in roster)
    widgets.table([["Name", "Role"], *roles])
    others = {
        each.person.name: each for each in roster if each.person.name != assessment.actor and not each.person.removed
    }
    if others:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if name := st.selectbox("Person", sorted(others), None, placeholder="Choose someone to change", width=300):
                _manage(assessment, others[name])


def _invite(assessment: Handle, roster: list[Member]) -> None:
    form = Form("invite")
    name = form.text("name", "Name", width=420)
    as_lead = form.switch("lead", "As a lead, who sees and can change every project")
    wanted = " ".join(name.split()).casefold()
    known = next((each for each in roster if each.person.name.casefold() == wanted), None)
    if known and known.has_link and not (known.is_on_project or known.person.is_lead or as_lead):
        _offer_to_add(assessment, form, known.person.name)
        return
    with st.container():
        was_removed = known is not None and known.person.removed
        returning = was_removed and form.switch(
            "returning", "This is the same person who was removed, with their reads"
        )
    form.save("Create link", lambda: _give_link(assessment, name, lead=as_lead, only_new=True, returning=returning))


def _offer_to_add(assessment: Handle, form: Form, name: str) -> None:
    """Its button is not the form's own, so that a press which was meant to create a link adds nobody."""
    widgets.notice(f"{name} has a link already, and needs no other. If this is someone else, give a fuller name.")
    label, opens = f"Add them to this {assessment.noun}", "Their link now opens it too."
    outcomes.button(label, lambda: f"{assessment.set_member(name, True)} {opens}", primary=True, then=form.reset)


def _give_link(assessment: Handle, name: str, **options: bool) -> str:
    """The link uses the address in the lead's own browser, unless that is one that only this computer knows."""
    here = urlsplit(st.context.url or "")
    url = None if here.hostname in (None, "localhost", "127.0.0.1") else f"{here.scheme}://{here.netloc}"
    project_ids = [] if options.get("replace") else assessment.project_ids
    _unseen_links().append((name, session.workspace().invite(name, *project_ids, url=url, **options)))
    return f"Made a link for {name}. It is at the top of People."


def _unseen_links() -> list[tuple[str, str]]:
    """Fetched before a link is made, since a run can be ended at any use of `st.session_state`."""
    return st.session_state.setdefault("links", [])


def _show_link(name: str, link: str) -> None:
    widgets.notice(f"Send this link to {name} alone. It signs them in, and is shown only now.", "success")
    widgets.copyable(link)
    if urlsplit(link).hostname == "localhost":
        st.caption("It works on this computer only. The manual's page on hosting says how to let a team in.")


def _manage(assessment: Handle, member: Member) -> None:
    person, key = member.person, f"{assessment.key}-{member.person.id}"
    label = f"{'Take off' if member.is_on_project else 'Add to'} this {assessment.noun}"
    if not person.is_lead and st.button(label, f"member-{key}-{member.is_on_project}"):
        outcomes.act(lambda: assessment.set_member(person.name, not member.is_on_project))
    if st.button("New link", f"renew-{key}", help="Their earlier links stop working."):
        outcomes.act(lambda: _give_link(assessment, person.name, lead=person.is_lead, replace=True))
    with st.popover("Remove", key=f"removing-{key}"):
        st.write("Their links stop working at once. Their scores stay.")
        outcomes.button("Remove from the workspace", lambda: session.workspace().remove(person.name), f"remove-{key}")
