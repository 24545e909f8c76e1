"""People, personal links and who may do what."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from annotate.domain import Person, Project
from annotate.errors import AnnotateError, option
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.store import Database, Store, leases, people, projects, reads
from annotate.store.database import get_value, set_value

DEFAULT_URL = "http://localhost:8501"
FIRST_LEAD, SERVER = "Lead", "Server"
MAX_NAME_LENGTH = 100


class AccessError(AnnotateError):
    """The person is not signed in, or may not do this."""


class Member(NamedTuple):
    person: Person
    is_on_project: bool
    has_link: bool

    @property
    def role(self) -> str:
        if self.person.removed:
            return "Removed"
        if self.person.is_lead:
            return "Lead, on every project"
        if self.is_on_project:
            return "Scorer on this project"
        return "Not on this project" if self.has_link else "Scores by file"


def clean_name(name: str, of: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise AnnotateError(f"A {of} needs a name, of at most {MAX_NAME_LENGTH} characters.")
    return name


def person_named(db: Database, name: str) -> Person:
    if (person := people.named(db, clean_name(name, "person"))) is None:
        raise AnnotateError(f"There is nobody named {name!r} in this workspace.")
    return person


def invite(
    db: Database,
    actor: str,
    name: str,
    *,
    lead: bool = False,
    project_ids: Sequence[int] = (),
    replace: bool = False,
    only_new: bool = False,
    returning: bool = False,
) -> str:
    """Give a person a new token, adding them if they are new. `replace` ends their earlier links."""
    name = clean_name(name, "person")
    known = people.named(db, name)
    if known:
        _check_known(db, known, lead, only_new, returning)
    person = known or people.add(db, name, "scorer")
    people.restore(db, person.id, "lead" if lead else "scorer")
    for project_id in project_ids:
        people.join(db, person.id, project_id)
        rounds.draw_second_reads(db, projects.get(db, project_id))
    if replace:
        people.revoke_tokens(db, person.id)
    ended = ", and ended their earlier ones" if replace else ""
    _log(db, actor, person_named(db, name), f"Gave {person.name} a {'lead' if lead else 'scorer'}'s link{ended}.")
    return new_token(db, person)


def _check_known(db: Database, known: Person, lead: bool, only_new: bool, returning: bool) -> None:
    if known.removed:
        if not returning and (count := reads.count_by(db, known.id)):
            raise AnnotateError(
                f"Someone named {known.name} was removed, and has reads here: {count:,}. If this is the same person, "
                f"say so with {option('returning')}. If not, give the newcomer a fuller name.",
                "returning",
            )
    elif only_new and known.id in people.with_links(db):
        raise AnnotateError(
            f"{known.name} has a link already. If it is lost, choose them under People and press New link. "
            "If this is someone else, give a fuller name."
        )
    elif known.is_lead and not lead:
        raise AnnotateError(
            f"{known.name} is a lead. Add {option('lead')} for their link, or give a scorer another name.", "lead"
        )


def new_token(db: Database, person: Person) -> str:
    token = secrets.token_urlsafe(24)
    people.add_token(db, person.id, _hash(token))
    return token


def _log(db: Database, actor: str, person: Person, action: str) -> None:
    """In each project that the person can open."""
    for project in visible_projects(db, person):
        Edit(db, project, actor).make(changes.ACCESS, action)


def lead_token(store: Store) -> str:
    """A new token for the first lead, for whoever starts the server."""
    with store.writing() as db:
        if leads := [person for person in people.active(db) if person.is_lead]:
            return new_token(db, leads[0])
        return invite(db, SERVER, FIRST_LEAD, lead=True, returning=True)


def remove(db: Database, actor: str, name: str) -> str:
    """End a person's links and free the essay that they hold. Their reads stay."""
    person = person_named(db, name)
    if person.removed:
        raise AnnotateError(f"There is nobody named {name!r} in this workspace.")
    _log(db, actor, person, action := f"Removed {person.name}.")
    people.remove(db, person.id)
    leases.release(db, person.id)
    return action


def roster(db: Database, project_id: int) -> list[Member]:
    """Everyone who is or was in the workspace."""
    members, linked = people.members(db, project_id), people.with_links(db)
    return [Member(person, person in members, person.id in linked) for person in people.everyone(db)]


def set_member(edit: Edit, name: str, member: bool) -> None:
    person = person_named(edit.db, name)
    if person.removed or person.is_lead:
        raise AnnotateError(f"{person.name} {'was removed' if person.removed else 'is a lead, on every project'}.")
    if member:
        people.join(edit.db, person.id, edit.project.id)
        rounds.draw_second_reads(edit.db, edit.project)
    else:
        people.leave(edit.db, person.id, edit.project.id)
        leases.release(edit.db, person.id, edit.project.id)
    noun = "item" if edit.project.item else "project"
    edit.make(changes.ACCESS, f"Put {person.name} on the {noun}." if member else f"Took {person.name} off the {noun}.")
    if not member and any(each.person == person and not each.has_link for each in roster(edit.db, edit.project.id)):
        edit.tell(f"{person.name} has no link, so still shows as scoring: files can be recorded under that name.")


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
