"""People, personal links and who may do what."""

import hashlib
import secrets
from collections.abc import Collection

from annotate.errors import AnnotateError
from annotate.store import leases, people, projects
from annotate.store.database import Database, Store, get_value, set_value
from annotate.store.people import Person
from annotate.store.projects import Project

DEFAULT_URL = "http://localhost:8501"
FIRST_LEAD = "Lead"
MAX_NAME_LENGTH = 100


class AccessError(AnnotateError):
    """The person is not signed in, or may not do this."""


def clean_name(name: str, of: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise AnnotateError(f"A {of} needs a name, of at most {MAX_NAME_LENGTH} characters.")
    return name


def invite(
    store: Store,
    name: str,
    *,
    lead: bool = False,
    project_ids: Collection[int] = (),
    replace: bool = False,
    only_new: bool = False,
) -> str:
    """Give a person a new token, adding them if they are new. `replace` ends their earlier links."""
    token, name = secrets.token_urlsafe(24), clean_name(name, "person")
    with store.writing() as db:
        known = people.named(db, name)
        if known and not known.removed:
            if only_new:
                raise AnnotateError(
                    f"{known.name} is already here. Use New link for them, or a fuller name for another."
                )
            if known.is_lead and not lead:
                raise AnnotateError(
                    f"{known.name} is a lead. Add --lead for their link, or give a scorer another name."
                )
        person = known or people.add(db, name, "scorer")
        people.restore(db, person.id, "lead" if lead else "scorer")
        for project_id in project_ids:
            people.join(db, person.id, project_id)
        if replace:
            people.revoke_tokens(db, person.id)
        people.add_token(db, person.id, _hash(token))
    return token


def lead_token(store: Store) -> str:
    """A new token for the first lead, for whoever starts the server."""
    with store.reading() as db:
        leads = [person.name for person in people.active(db) if person.is_lead]
    return invite(store, leads[0] if leads else FIRST_LEAD, lead=True)


def remove(store: Store, name: str) -> None:
    """End a person's links and free the essay that they hold. Their reads stay."""
    with store.writing() as db:
        person = people.named(db, clean_name(name, "person"))
        if person is None or person.removed:
            raise AnnotateError(f"There is nobody named {name!r} in this workspace.")
        people.remove(db, person.id)
        leases.release(db, person.id)


def roster(store: Store, project_id: int) -> list[tuple[Person, bool]]:
    """Everyone in the workspace, with whether they are on this project."""
    with store.reading() as db:
        members = people.members(db, project_id)
        return [(person, person in members) for person in people.active(db)]


def set_member(store: Store, person: Person, project_id: int, member: bool) -> None:
    with store.writing() as db:
        if member:
            people.join(db, person.id, project_id)
        else:
            people.leave(db, person.id, project_id)
            leases.release(db, person.id, project_id)


def signed_in(db: Database, token: str | None) -> Person | None:
    return people.with_token(db, _hash(token)) if token else None


def visible_projects(db: Database, person: Person) -> list[Project]:
    joined = people.project_ids(db, person.id)
    return [project for project in projects.ready(db) if person.is_lead or project.id in joined]


def require_scorer(db: Database, token: str | None, project_id: int) -> tuple[Person, Project]:
    person = signed_in(db, token)
    if person is None or not (person.is_lead or project_id in people.project_ids(db, person.id)):
        raise AccessError("You are not signed in to this project. Open your personal link, or ask your lead for one.")
    return person, projects.get(db, project_id)


def require_lead(db: Database, token: str | None) -> Person:
    person = signed_in(db, token)
    if person is None or not person.is_lead:
        raise AccessError("Only a lead may do this. Open your personal link to sign in.")
    return person


def link(store: Store, token: str, url: str | None = None) -> str:
    """By default the link leads to where the workspace was last served."""
    with store.reading() as db:
        return f"{(url or get_value(db, 'url') or DEFAULT_URL).rstrip('/')}/join/{token}"


def remember_url(store: Store, url: str) -> None:
    with store.writing() as db:
        set_value(db, "url", url)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
