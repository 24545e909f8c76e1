"""Invite and remove people."""

from urllib.parse import urlsplit

import streamlit as st

from annotate.project import team
from annotate.store.people import Person
from annotate.web import session, widgets

me, project, store = session.lead(), session.project(), session.store()


def give_link(name: str, token: str) -> None:
    """The link uses the address in the lead's own browser, unless that is one that only this computer knows."""
    here = urlsplit(st.context.url or "")
    url = None if here.hostname in (None, "localhost", "127.0.0.1") else f"{here.scheme}://{here.netloc}"
    st.session_state["link"] = name, team.link(store, token, url)
    st.rerun()


def row(person: Person, member: bool) -> None:
    name, role, renew, remove = st.columns([3, 2, 1.3, 1.3], vertical_alignment="center")
    name.text(person.name)
    if person.is_lead:
        role.text("Lead, on every project")
    elif role.checkbox("On this project", member, key=f"member-{project.id}-{person.id}-{member}") != member:
        team.set_member(store, person, project.id, not member)
        st.rerun()
    if person.id == me.id:
        return
    if renew.button("New link", key=f"renew-{person.id}", help="Their earlier links stop working.", width="stretch"):
        give_link(person.name, team.invite(store, person.name, lead=person.is_lead, replace=True))
    with remove.popover("Remove", width="stretch"):
        st.write("Their links stop working at once. Their scores stay.")
        if st.button("Remove from the workspace", key=f"remove-{person.id}"):
            team.remove(store, person.name)
            st.rerun()


st.subheader("Invite someone", anchor=False)
with st.form("invite", clear_on_submit=True, border=False):
    new_name = st.text_input("Name", width=420)
    as_lead = st.checkbox("As a lead, who sees and can change every project")
    if st.form_submit_button("Create link", type="primary"):
        with widgets.showing_errors():
            give_link(new_name, team.invite(store, new_name, lead=as_lead, project_ids=[project.id], only_new=True))

if "link" in st.session_state:
    invited, link = st.session_state.pop("link")
    widgets.notice(f"Send this link to {invited} alone. It signs them in, and is shown only now.", "success")
    st.code(link, language=None)
    if urlsplit(link).hostname == "localhost":
        st.caption("It works on this computer only. For a team, start the server with `--host` and `--url`.")

st.subheader("People", anchor=False)
with widgets.showing_errors():
    for each, on_project in team.roster(store, project.id):
        row(each, on_project)
