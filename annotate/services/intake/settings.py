"""A project's settings and its rubric: defaults, limits, and the changes that the scores so far allow."""

from dataclasses import asdict

from annotate.domain import Rubric, Settings, resolution, spelled
from annotate.engine import learner
from annotate.engine.models import Recipe
from annotate.engine.planning import standard
from annotate.errors import AnnotateError
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, ladders
from annotate.services.review import flagging
from annotate.services.scoring import key_points
from annotate.store import projects, reads, rulings, signals, versions

DEFAULT_HOLDOUT = 100
MAX_RESERVE = 1000
NOT_IN_A_TEST = "A test's items share their random reads, so they cannot have a sealed holdout, which a network needs."


def initial(
    distinct: int,
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    holdout: int | None = None,
) -> Settings:
    """Fill in the defaults for a project with this many different essays."""
    usual_holdout = min(DEFAULT_HOLDOUT, distinct // 5)
    usual = Settings(learner.DEFAULT_STRATEGY, learner.DEFAULT_MODEL, learner.DEFAULT_BATCH_SIZE, usual_holdout)
    settings = _changed(usual, strategy, model, batch_size, holdout)
    if settings.holdout >= distinct:
        raise AnnotateError(
            f"A holdout of {settings.holdout} leaves nothing to train on: there are {distinct} different essays."
        )
    return settings


def can_be_planned(model: str | None, holdout: int | None) -> bool:
    """A holdout of a given size is sealed. So is a network's, which cannot be refitted to leave each score out."""
    return holdout is None and not Recipe.parse(model or learner.DEFAULT_MODEL).checked().is_slow


def barred(distinct: int, holdout: int) -> int:
    """The holdout, and a reserve of a quarter of the rest, from which the holdout can grow."""
    return holdout and holdout + min(MAX_RESERVE, (distinct - holdout) // 4)


def change(
    edit: Edit,
    *,
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    holdout: int | None = None,
    marking: bool | None = None,
    masking: bool | None = None,
) -> None:
    """None is no change. The open round stays as it is, but a new model is trained at once."""
    if edit.project.is_planned and not can_be_planned(model, holdout):
        _seal(edit, holdout)
    project = edit.current
    old = project.settings
    new = _changed(old, strategy, model, batch_size, holdout)
    for name, value in asdict(new).items():
        if value != getattr(old, name):
            edit.make(
                changes.MODEL if name == "model" else changes.SETTINGS, f"Set the {name.replace('_', ' ')} to {value}."
            )
    if new.model != old.model and not Recipe.parse(new.model).takes_signals:
        for signal in signals.attached(edit.db, project.id):
            edit.tell(f"That model takes no signals, so {signal.name!r} is kept but not used.")
    if new.holdout > project.barred:
        raise AnnotateError(
            f"The holdout can grow to {project.barred} at most: only so many essays were kept from selection "
            "when the project began, and the rest are no longer a random sample."
        )
    if new != old:
        projects.update(edit.db, project.id, **asdict(new))
        rounds.open_if_none(edit.db, project)
    if marking not in (None, project.marking):
        projects.update(edit.db, project.id, marking=marking)
        edit.make(changes.MARKING, f"Turned the marking of errors {'on' if marking else 'off'}.")
    if masking not in (None, project.masking):
        projects.update(edit.db, project.id, masking=masking)
        edit.make(changes.MASKING, f"Turned the masking of students' names {'on' if masking else 'off'}.")


def _seal(edit: Edit, holdout: int | None) -> None:
    """For good. The first essays of the random order become the holdout, so the models that learned from them go."""
    db, project = edit.db, edit.project
    if project.item:
        raise AnnotateError(NOT_IN_A_TEST)
    if project.pass_marks or project.goal_on_total or project.traits_by_hand:
        raise AnnotateError(
            "With a sealed holdout, the goal can have no pass mark, total or trait that is read alone. Take those out "
            "of the goal first."
        )
    size = initial(project.pool_end, holdout=holdout).holdout
    training = [case.first.rank for case in Ledger.load(db, project).training]
    if lost := sum(rank < barred(project.pool_end, size) for rank in training):
        edit.ask(
            f"With a sealed holdout of {size:,} essays and its reserve, the model can learn from only "
            f"{len(training) - lost:,} of the {len(training):,} scores that it has now, so it will be worse until "
            "people have scored more. That cannot be undone."
        )
    edit.make(changes.MODEL)
    projects.update(db, project.id, planned=False, holdout=size, barred=barred(project.pool_end, size))
    projects.set_goal(db, project.id, standard.chosen_goal(project.aim, of="machine"))
    versions.delete_all(db, project.id)
    edit.make(
        changes.MODEL, f"Sealed a holdout of {size:,} essays, which no longer train. The goal is now on machine QWK."
    )


def _changed(
    old: Settings, strategy: str | None, model: str | None, batch_size: int | None, holdout: int | None
) -> Settings:
    new = Settings(
        strategy or old.strategy,
        str(Recipe.parse(model).checked()) if model else old.model,
        old.batch_size if batch_size is None else batch_size,
        old.holdout if holdout is None else holdout,
    )
    learner.check_strategy(new.strategy)
    learner.check_batch_size(new.batch_size)
    if new.holdout < 0:
        raise AnnotateError("The holdout cannot be negative.", "holdout")
    return new


def change_rubric(edit: Edit, new: Rubric) -> None:
    old, new = edit.project.rubric, key_points.carried_over(edit, new)
    if new == old:
        return
    changes.check(edit.project, changes.RUBRIC)
    _check(edit, old, new)
    key_points.store(edit, new, f"Changed the rubric ({'; '.join(_differences(old, new)) or 'wording'}).")
    ladders.follow_the_rubric(edit)
    if (new.task, new.source) != (old.task, old.source):
        flagging.start_again(edit.db, edit.project.id)
        edit.make(changes.TASK)


def _check(edit: Edit, old: Rubric, new: Rubric) -> None:
    """Once there are scores, each trait keeps its place and its scale. It may be renamed."""
    resolution.reported(new, edit.project.policy.resolution)
    if edit.project.item:
        check_adds_up(new, edit.project.item.name)
        edit.make(changes.TOTAL)
    if not reads.count(edit.db, edit.project.id) and not rulings.history(edit.db, edit.project.id):
        return
    if [trait.scale for trait in new.traits] != [trait.scale for trait in old.traits]:
        raise AnnotateError(f"Essays have been scored, so the traits and the scale cannot change: {old.scales}.")
    if any(name in old.columns and name != was for name, was in zip(new.columns, old.columns, strict=True)):
        raise AnnotateError(f"Essays have been scored, so the traits must keep their order: {', '.join(old.columns)}.")


def check_adds_up(rubric: Rubric, item: str) -> None:
    if not rubric.is_a_number:
        raise AnnotateError(
            f"A test adds up its items, so {item!r} needs a scale of numbers, and with several traits, a total."
        )


def _differences(old: Rubric, new: Rubric) -> list[str]:
    def parts(rubric: Rubric) -> list[str]:
        weights = ", ".join(f"{trait.name} {trait.weight}" for trait in rubric.traits)
        return [
            f"scale: {rubric.scales}",
            f"total: {rubric.total}",
            f"weights: {weights}",
            f"codes: {', '.join(rubric.codes)}",
            f"key points' worth: {', '.join(spelled(point.worth) for point in rubric.key_points) or 'none'}",
        ]

    return [part for part in parts(new) if part not in parts(old)]
