"""A project's settings: defaults, limits and changes."""

from dataclasses import asdict

from annotate import learner, resolution
from annotate.errors import AnnotateError
from annotate.models import Recipe
from annotate.project.checks import flagging
from annotate.project.jobs import lanes
from annotate.rubric import Rubric
from annotate.store import events, jobs, projects, reads, rounds
from annotate.store.database import Database, Store
from annotate.store.projects import Project, Settings

DEFAULT_HOLDOUT = 100
MAX_RESERVE = 1000


def initial(
    distinct: int,
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    holdout: int | None = None,
) -> Settings:
    """Fill in the defaults for a project with this many different essays."""
    settings = Settings(
        strategy or learner.DEFAULT_STRATEGY,
        str(Recipe.parse(model or learner.DEFAULT_MODEL).checked()),
        learner.DEFAULT_BATCH_SIZE if batch_size is None else batch_size,
        default_holdout(distinct) if holdout is None else holdout,
    )
    _check(settings)
    if settings.holdout >= distinct:
        raise AnnotateError(
            f"A holdout of {settings.holdout} leaves nothing to train on: there are {distinct} different essays."
        )
    return settings


def default_holdout(distinct: int) -> int:
    return min(DEFAULT_HOLDOUT, distinct // 5)


def barred(distinct: int, holdout: int) -> int:
    """The holdout, and a reserve of a quarter of the rest, from which the holdout can grow."""
    return holdout and holdout + min(MAX_RESERVE, (distinct - holdout) // 4)


def change(
    store: Store,
    project_id: int,
    *,
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    holdout: int | None = None,
    rubric: Rubric | None = None,
    marking: bool | None = None,
    actor: str = "",
) -> Settings:
    """The open round stays as it is, but a new model is trained at once."""
    with store.writing() as db:
        project = projects.get(db, project_id)
        old = project.settings
        new = Settings(
            strategy or old.strategy,
            str(Recipe.parse(model).checked()) if model else old.model,
            old.batch_size if batch_size is None else batch_size,
            old.holdout if holdout is None else holdout,
        )
        _check(new)
        if new != old or rubric not in (None, project.rubric):
            project.check_not_frozen("change its settings or its rubric")
        if new.holdout > project.barred:
            raise AnnotateError(
                f"The holdout can grow to {project.barred} at most: only so many essays were kept from selection "
                "when the project began, and the rest are no longer a random sample."
            )
        if rubric is not None and rubric != project.rubric:
            _check_rubric(db, project, rubric)
            projects.set_rubric(db, project_id, rubric)
            events.add(db, project_id, actor, _rubric_change(project.rubric, rubric))
            if (rubric.task, rubric.source) != (project.rubric.task, project.rubric.source):
                flagging.start_again(db, project_id)
        if new.model != old.model:
            jobs.forget(db, project_id, lanes.EMBED)
            jobs.forget(db, project_id, lanes.FIT)
        if marking is not None:
            projects.update(db, project_id, marking=marking)
        projects.update(db, project_id, **asdict(new))
        latest = rounds.latest(db, project_id)
        if new.model != old.model or (new != old and not (latest and latest.is_open)):
            lanes.request(db, project_id, lanes.ADVANCE)
    return new


def _check(settings: Settings) -> None:
    learner.check_strategy(settings.strategy)
    learner.check_batch_size(settings.batch_size)
    if settings.holdout < 0:
        raise AnnotateError("The holdout cannot be negative.")


def _check_rubric(db: Database, project: Project, new: Rubric) -> None:
    """Once there are reads, each trait keeps its place and its scale. It may be renamed."""
    resolution.reported(new, project.policy.resolution)
    if not reads.count(db, project.id):
        return
    old = project.rubric
    if [trait.scale for trait in new.traits] != [trait.scale for trait in old.traits]:
        raise AnnotateError(f"Essays have been scored, so the traits and the scale cannot change: {old.scales}.")
    if any(name in old.columns and name != was for name, was in zip(new.columns, old.columns, strict=True)):
        raise AnnotateError(f"Essays have been scored, so the traits must keep their order: {', '.join(old.columns)}.")


def _rubric_change(old: Rubric, new: Rubric) -> str:
    def parts(rubric: Rubric) -> list[str]:
        weights = ", ".join(f"{trait.name} {trait.weight}" for trait in rubric.traits)
        return [
            f"scale: {rubric.scales}",
            f"total: {rubric.total}",
            f"weights: {weights}",
            f"codes: {', '.join(rubric.codes)}",
        ]

    changed = [part for part in parts(new) if part not in parts(old)]
    return f"Changed the rubric ({'; '.join(changed) or 'wording'})."
