"""The lead's rules for a team: second reads, resolution, adjudication, validity papers and qualification."""

from dataclasses import asdict, replace
from typing import Any

from annotate import resolution
from annotate.errors import AnnotateError
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.cycle import overspending, second_reads
from annotate.project.reads import moves
from annotate.project.scoring.qualification import MIN_SET
from annotate.rubric import MAX_POINTS
from annotate.store import deliveries, examples, projects, rulings
from annotate.store.database import Database
from annotate.store.examples import QUALIFICATION_SETS
from annotate.store.projects import Policy, Project

MAX_VALIDITY_SHARE = 0.5


def change(edit: Edit, /, **wanted: Any) -> None:
    """A value of None is no change. A rule that needs two reads sets their share, unless that is given too."""
    db, project, old = edit.db, edit.project, edit.project.policy
    new = replace(old, **{name: value for name, value in wanted.items() if value is not None})
    new = replace(new, resolution=new.resolution.strip().lower())
    if new.reads_twice and wanted.get("second_share") is None:
        new = replace(new, second_share=1.0)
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
        with moves.asking(edit):
            projects.update(db, project.id, **asdict(new))
            _rescale_stored(db, project.id, old.resolution, new.resolution)
    if (new.second_share, new.resolution) != (old.second_share, old.resolution):
        second_reads.redraw(db, edit.current)
    if new.second_share > old.second_share:
        overspending.cut(edit)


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
