"""Change a project's rubric, as far as the scores so far allow."""

from annotate import resolution
from annotate.errors import AnnotateError
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.checks import flagging
from annotate.project.reads import moves
from annotate.rubric import Rubric
from annotate.store import projects, reads, rulings


def change(edit: Edit, new: Rubric) -> None:
    old = edit.project.rubric
    if new == old:
        return
    edit.make(changes.RUBRIC, f"Changed the rubric ({'; '.join(_differences(old, new)) or 'wording'}).")
    _check(edit, old, new)
    with moves.asking(edit):
        projects.set_rubric(edit.db, edit.project.id, new)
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
        ]

    return [part for part in parts(new) if part not in parts(old)]
