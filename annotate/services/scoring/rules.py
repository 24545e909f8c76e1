"""The lead's rules for a team, and what they can do about one scorer."""

from dataclasses import asdict, replace
from typing import Any

from annotate.domain import Person, Policy, Project, resolution
from annotate.domain.rubric import MAX_POINTS
from annotate.errors import AnnotateError, NotInItem
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, ladders, scorebook
from annotate.services.scoring import remedies
from annotate.services.scoring.access import person_named, set_member
from annotate.services.scoring.next_essay import MIN_SET
from annotate.store import Database, deliveries, examples, leases, people, projects, reads, rulings
from annotate.store.examples import QUALIFICATION_SETS

MAX_VALIDITY_SHARE = 0.5


def change(edit: Edit, /, **wanted: Any) -> None:
    """A value of None is no change. A rule that needs two reads sets their share, unless that is given too."""
    db, project, old = edit.db, edit.project, edit.project.policy
    new = replace(old, **{name: value for name, value in wanted.items() if value is not None})
    new = replace(new, resolution=new.resolution.strip().lower())
    if new.reads_twice and wanted.get("second_share") is None:
        new = replace(new, second_share=1.0)
    if wanted.get("second_share") is not None or new.reads_twice:
        projects.update(db, project.id, has_own_share=True)
    if new == old:
        return
    _check(db, project, new)
    changed = [line for line in summary(new) if line not in summary(old)]
    said = f"Set {'; '.join(changed)}."
    if new.resolution == old.resolution:
        edit.make(changes.RULES, said)
        projects.update(db, project.id, **asdict(new))
    else:
        edit.make(changes.RESOLUTION, said)
        with scorebook.asking_first(edit):
            projects.update(db, project.id, **asdict(new))
            _rescale_stored(db, project.id, old.resolution, new.resolution)
        ladders.follow_the_rubric(edit)
    if new.adjudicate_over > old.adjudicate_over:  # Fewer disputes may let the scores settle.
        rounds.open_if_none(db, edit.current)
    if (new.second_share, new.resolution) != (old.second_share, old.resolution):
        rounds.redraw_second_reads(db, edit.current)
    if new.second_share > old.second_share:
        rounds.cut_to_budget(edit)


def _rescale_stored(db: Database, project_id: int, old: str, new: str) -> None:
    """A machine score that lies between two points of the new scale is pending again."""
    for essay_id, score in deliveries.stored(db, project_id).items():
        if (points := resolution.rescaled(score.points, old, new)) is None:
            deliveries.drop(db, [essay_id])
        else:
            deliveries.set_points(db, essay_id, points)


def summary(policy: Policy) -> list[str]:
    values = asdict(policy)
    return [
        f"second reads: {100 * policy.second_share:g}%",
        f"resolution: {policy.resolution}",
        f"adjudicate over: {policy.adjudicate_over}",
        f"validity papers: {100 * policy.validity_share:g}%",
        *(
            f"{name.replace('_', ' ')}: {'on' if values[name] else 'off'}"
            for name in ("seconds_first", "qualification")
        ),
    ]


def _check(db: Database, project: Project, policy: Policy) -> None:
    if policy.resolution not in resolution.RULES:
        raise AnnotateError(f"There is no resolution {policy.resolution!r}; choose from {', '.join(resolution.RULES)}.")
    resolution.reported(project.rubric, policy.resolution)
    for ruling in rulings.standing(db, project.id, with_earlier=True).values():
        if resolution.rescaled(ruling.points, ruling.resolution, policy.resolution) is None:
            raise AnnotateError(
                f"{ruling.essay} was regraded to a score that the rule {policy.resolution} does not have. "
                "Regrade it to one that both rules have, and then change the rule."
            )
    if not 0 <= policy.adjudicate_over < MAX_POINTS:
        raise AnnotateError(f"Reads can be 0 to {MAX_POINTS - 1} steps apart before they are adjudicated.")
    if not 0 <= policy.second_share <= 1:
        raise AnnotateError("The share of second reads must be from 0% to 100%.")
    if policy.reads_twice and policy.second_share < 1:
        raise AnnotateError(
            f"The rule {policy.resolution} needs second reads of 100%. Otherwise some students would be scored by "
            "two people, and others by one."
        )
    if not 0 <= policy.validity_share <= MAX_VALIDITY_SHARE:
        raise AnnotateError(f"The share of validity papers must be from 0% to {MAX_VALIDITY_SHARE:.0%}.")
    if policy.qualification and len(examples.of_project(db, project.id, QUALIFICATION_SETS[0])) < MIN_SET:
        raise AnnotateError(
            f"Qualification needs a set of at least {MIN_SET} essays. Make them under Team, Examples first."
        )


def pause(edit: Edit, name: str) -> None:
    person = person_named(edit.db, name)
    _pause(edit, person)
    edit.make(changes.STANDING, f"Paused {person.name}.")


def resume(edit: Edit, name: str) -> None:
    person = person_named(edit.db, name)
    people.set_standing(edit.db, edit.project.id, person.id, paused=False)
    edit.make(changes.STANDING, f"Resumed {person.name}.")


def waive(edit: Edit, name: str) -> None:
    person = person_named(edit.db, name)
    people.set_standing(edit.db, edit.project.id, person.id, qualified=True)
    leases.release(edit.db, person.id, edit.project.id)
    edit.make(changes.STANDING, f"Let {person.name} score without qualifying.")


def withdraw(edit: Edit, name: str) -> None:
    db, project_id, person = edit.db, edit.project.id, person_named(edit.db, name)
    changes.check(edit.project, changes.WITHDRAW)
    first = remedies.by_what_matters(db, Ledger.load(db, edit.project), person)
    with scorebook.asking_first(edit):
        count = reads.withdraw(db, project_id, person.id)
    _pause(edit, person)  # In every item of a test, whether or not they have read any of it.
    if not count:
        raise NotInItem(f"{person.name} has no reads to withdraw here.")
    action = f"Withdrew {count:,} of {person.name}'s reads, and paused them."
    keyed = [each.essay for each in examples.of_project(db, project_id) if _has_read(edit, person, each.essay_id)]
    if keyed:
        action += (
            f" Check the scores of these examples, which they had read: {', '.join(keyed)}. An example is not read "
            "again, so regrade it if its student should have a person's score."
        )
    edit.make(changes.WITHDRAW, action)
    rounds.after_taking_back(db, edit.project, first=first)


def adjust(edit: Edit, name: str) -> None:
    """They are paused, since what they score next would be off too."""
    person = person_named(edit.db, name)
    remedies.adjust(edit, person)
    _pause(edit, person)


def restore(edit: Edit, name: str) -> None:
    """Reads that others made meanwhile become second reads."""
    person = person_named(edit.db, name)
    changes.check(edit.project, changes.WITHDRAW)
    with scorebook.asking_first(edit):
        count = reads.restore(edit.db, edit.project.id, person.id)
    people.set_standing(edit.db, edit.project.id, person.id, paused=False)
    if not count:
        raise NotInItem(f"{person.name} has no withdrawn reads here.")
    edit.make(changes.WITHDRAW, f"Restored {person.name}'s withdrawn reads, and resumed them.")
    rounds.after_taking_back(edit.db, edit.project)


def take_off(edit: Edit, name: str) -> None:
    set_member(edit, name, False)


ACTIONS = {each.__name__: each for each in (pause, resume, withdraw, adjust, restore, waive, take_off)}


def _pause(edit: Edit, person: Person) -> None:
    people.set_standing(edit.db, edit.project.id, person.id, paused=True)
    leases.release(edit.db, person.id, edit.project.id)


def _has_read(edit: Edit, person: Person, essay_id: int) -> bool:
    every = reads.history_of_essay(edit.db, essay_id)
    return any(read.person_id == person.id and read.purpose.is_sampled for read in every)
