"""Invite and remove people."""

from urllib.parse import urlsplit

import streamlit as st

from annotate.project.scoring import access
from annotate.store.people import Person
from annotate.web import session, widgets

me, project, store = session.lead(), session.project(), session.store()


def give_link(name: str, token: str) -> None:
    """The link uses the address in the lead's own browser, unless that is one that only this computer knows."""
    here = urlsplit(st.context.url or "")
    url = None if here.hostname in (None, "localhost", "127.0.0.1") else f"{here.scheme}://{here.netloc}"
    st.session_state["link"] = name, access.link(store, token, url)
    st.rerun()


def manage(person: Person, member: bool) -> None:
    key = f"{project.id}-{person.id}"
    if not person.is_lead and st.button("Take off this project" if member else "Add to this project", f"member-{key}"):
        access.set_member(store, person, project.id, not member)
        st.rerun()
    if st.button("New link", f"renew-{key}", help="Their earlier links stop working."):
        give_link(person.name, access.invite(store, person.name, lead=person.is_lead, replace=True))
    with st.popover("Remove", key=f"removing-{key}"):
        st.write("Their links stop working at once. Their scores stay.")
        if st.button("Remove from the workspace", f"remove-{key}"):
            access.remove(store, person.name)
            st.rerun()


def role(person: Person, member: bool) -> str:
    return "Lead, on every project" if person.is_lead else "Scorer on this project" if member else "Not on this project"


st.subheader("Invite someone", anchor=False)
with st.form("invite", clear_on_submit=True, border=False):
    new_name = st.text_input("Name", width=420)
    as_lead = st.checkbox("As a lead, who sees and can change every project")
    if st.form_submit_button("Create link", type="primary"):
        with widgets.showing_errors():
            give_link(new_name, access.invite(store, new_name, lead=as_lead, project_ids=[project.id], only_new=True))

if "link" in st.session_state:
    invited, link = st.session_state.pop("link")
    widgets.notice(f"Send this link to {invited} alone. It signs them in, and is shown only now.", "success")
    st.code(link, language=None)
    if urlsplit(link).hostname == "localhost":
        st.caption("It works on this computer only. For a team, start the server with `--host` and `--url`.")

st.subheader("People", anchor=False)
roster = access.roster(store, project.id)
if others := {person.name: (person, member) for person, member in roster if person.id != me.id}:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if name := st.selectbox("Person", sorted(others), None, placeholder="Choose someone to change", width=300):
            manage(*others[name])
widgets.table([["Name", "Role"], *([person.name, role(person, member)] for person, member in roster)])
