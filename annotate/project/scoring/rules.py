"""The lead's rules for a team: second reads, resolution, adjudication, validity papers and qualification."""

from dataclasses import asdict, replace
from typing import Any

from annotate import resolution
from annotate.errors import AnnotateError
from annotate.project.cycle import second_reads
from annotate.project.jobs import lanes
from annotate.project.scoring.qualification import MIN_SET
from annotate.store import deliveries, events, examples, projects
from annotate.store.database import Database, Store
from annotate.store.examples import QUALIFICATION_SETS
from annotate.store.projects import Policy, Project

MAX_VALIDITY_SHARE = 0.5


def change(store: Store, project_id: int, actor: str, **changes: Any) -> Policy:
    with store.writing() as db:
        return apply(db, projects.get(db, project_id), actor, changes)


def apply(db: Database, project: Project, actor: str, changes: dict[str, Any]) -> Policy:
    """A change of None is no change. A rule that needs two reads sets their share, unless that is given too."""
    old = project.policy
    new = replace(old, **{name: value for name, value in changes.items() if value is not None})
    if new.reads_twice and changes.get("second_share") is None:
        new = replace(new, second_share=1.0)
    if new == old:
        return old
    _check(db, project, new)
    projects.update(db, project.id, **asdict(new))
    if (new.second_share, new.resolution) != (old.second_share, old.resolution):
        second_reads.redraw(db, projects.get(db, project.id))
    if new.resolution != old.resolution:
        _rescale_erased(db, project.id, old.resolution, new.resolution)
        lanes.retrain(db, project.id)
    changed = [line for line in summary(new) if line not in summary(old)]
    events.add(db, project.id, actor, f"Set {'; '.join(changed)}.")
    return new


def _rescale_erased(db: Database, project_id: int, old: str, new: str) -> None:
    """Their machine scores cannot be made again. One that lies between two points of the new scale is pending."""
    kept, (before, after) = deliveries.sealed(db, project_id), (resolution.resolve(rule, [1]) for rule in (old, new))
    deliveries.drop(db, project_id)
    for essay_id, score in kept.items():
        if all(point * after % before == 0 for point in score.points):
            points = tuple(point * after // before for point in score.points)
            deliveries.seal(db, project_id, [(essay_id, score._replace(points=points))])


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
    if policy.resolution != project.policy.resolution:
        project.check_not_frozen("change the resolution")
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
        raise AnnotateError(f"Qualification needs a set of at least {MIN_SET} essays. Make them under Examples first.")
