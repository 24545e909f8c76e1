"""Add, reword, re-weigh, merge and remove key points. What they earn follows for every student at once.

A key point keeps its id, and ticks name ids, so rewording, moving, merging or removing a point changes no tick. What
a read's ticks earn today is stored beside the score that it was given. The project's `edition` then goes up, which
tells every cache and model that it is out of date. Only the lead's word on a point that came late is written into
earlier reads' ticks.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from annotate.domain import KeyPoint, Project, Rubric, Trait, meaning, plain, resolution, spelled
from annotate.errors import AnnotateError, option, start_of
from annotate.files import key_points as written
from annotate.services import changes
from annotate.services.changes import Edit
from annotate.services.reads import appeal_reads, opinions, scorebook
from annotate.services.scoring import point_views
from annotate.store import Database, deliveries, key_points, projects, uploads

RENUMBERED = "This changes the key points' numbers, so a file that was ticked by the old ones would be misread."


def add(
    edit: Edit, lines: str, trait: str | None = None, worth: str | None = None, feedback: str | None = None
) -> None:
    """A `worth` or a `feedback` is for each of them."""
    if not (new := written.from_lines(lines)):
        raise AnnotateError("Write each key point on a line of its own.", "add")
    _add(edit, _place(edit.project.rubric, trait), [_changed(point, None, worth, feedback) for point in new])


def accept(
    edit: Edit, number: int, text: str | None = None, worth: str | None = None, feedback: str | None = None
) -> None:
    """A scorer's proposal, perhaps in other words."""
    proposal = _proposal(edit, number)
    key_points.drop_proposal(edit.db, number)
    place = min(proposal.trait, len(edit.project.trait_ids) - 1)
    _add(edit, place, [_changed(KeyPoint(proposal.text), text, worth, feedback)])


def dismiss(edit: Edit, number: int) -> None:
    proposal = _proposal(edit, number)
    key_points.drop_proposal(edit.db, number)
    edit.make(changes.PROPOSALS, f"Dismissed a key point that {proposal.scorer} proposed.")


def change(
    edit: Edit, number: int, text: str | None = None, worth: str | None = None, feedback: str | None = None
) -> None:
    """None is no change."""
    old = edit.project.rubric.key_point(number)
    new = _changed(old, text, worth, feedback)
    parts = {
        f"Reworded key point {number}.": new.text != old.text,
        f"Key point {number} is now worth {spelled(new.worth)}, and was worth {spelled(old.worth)}.": new.worth
        != old.worth,
        f"Changed the feedback of key point {number}.": new.feedback != old.feedback,
    }
    if new != old:
        _revise(edit, lambda point: [new if point is old else point], " ".join(filter(parts.get, parts)))


def merge(edit: Edit, number: int, into: int) -> None:
    """An answer that has either has the one that stays, once."""
    rubric = edit.project.rubric
    going, staying = rubric.key_point(number), rubric.key_point(into)
    if going is staying or not any({going.id, staying.id} <= {p.id for p in t.key_points} for t in rubric.traits):
        raise AnnotateError("A key point can be merged only into another of the same trait.", "merge_into")
    both = replace(staying, ids=staying.ids + going.ids)
    said = f"Merged key point {number} into {into}, {start_of(staying.text)!r}."
    _revise(edit, lambda point: [] if point is going else [both if point is staying else point], said)


def remove(edit: Edit, number: int) -> None:
    going = edit.project.rubric.key_point(number)
    said = f"Removed key point {number}, {start_of(going.text)!r}."
    _revise(edit, lambda point: [] if point is going else [point], said)


def set_by_total(edit: Edit, labels: Sequence[str], trait: str | None = None) -> None:
    """With no labels, or only `total`, the score is the total again."""
    rubric = edit.project.rubric
    place = _place(rubric, trait)
    is_plain = list(map(plain, labels)) in ([], ["total"])
    by_total = () if is_plain else written.parse_by_total(list(labels), rubric.traits[place].scale)
    if by_total != rubric.traits[place].by_total:
        new = replace(rubric.traits[place], by_total=by_total)
        store(edit, _with_trait(rubric, place, new), f"{new.rule_in_words[:-1]}{rubric.about(new)}.")


def _add(edit: Edit, place: int, new: Sequence[KeyPoint]) -> None:
    rubric = edit.project.rubric
    worths = ", ".join(spelled(point.worth) for point in new)
    trait = replace(rubric.traits[place], key_points=(*rubric.traits[place].key_points, *new))
    store(
        edit, _with_trait(rubric, place, trait), f"Added key points{rubric.about(trait)}: {len(new)}, worth {worths}."
    )


def _revise(edit: Edit, instead: Callable[[KeyPoint], list[KeyPoint]], action: str) -> None:
    store(
        edit, edit.project.rubric.with_key_points(lambda t: (new for p in t.key_points for new in instead(p))), action
    )


def _changed(point: KeyPoint, text: str | None, worth: str | None, feedback: str | None) -> KeyPoint:
    return KeyPoint(
        point.text if text is None else " ".join(text.split()),
        point.worth if worth is None else written.parse_worth(worth),
        point.feedback if feedback is None else feedback.strip(),
        point.ids,
    )


def _with_trait(rubric: Rubric, place: int, trait: Trait) -> Rubric:
    return replace(rubric, traits=(*rubric.traits[:place], trait, *rubric.traits[place + 1 :]))


def _place(rubric: Rubric, name: str | None) -> int:
    places = [at for at, trait in enumerate(rubric.traits) if name is None or plain(name) == plain(trait.name)]
    if len(places) != 1:
        names = ", ".join(trait.name for trait in rubric.traits)
        raise AnnotateError(f"Choose the trait with {option('trait')}, from {names}.", "trait")
    return places[0]


def _proposal(edit: Edit, number: int) -> key_points.Proposal:
    for proposal in key_points.proposals(edit.db, edit.project.id):
        if proposal.id == number:
            return proposal
    raise AnnotateError(f"There is no proposal {number}. It may have been dealt with.")


def carried_over(edit: Edit, new: Rubric) -> Rubric:
    """A rubric from a file knows no ids. A key point keeps its ticks if it keeps its text, or else its place."""
    old, traits = edit.project.rubric, []
    ticked = {each for ticks in key_points.in_use(edit.db, edit.project.id) for each in ticks.has}
    for place, trait in enumerate(new.traits):
        before = old.traits[place].key_points if place < len(old.traits) else ()
        ids = {meaning(point.text): point.ids for point in before}
        points = [replace(point, ids=ids.pop(meaning(point.text), ())) for point in trait.key_points]
        for at, (was, point) in enumerate(zip(before, points, strict=False)):
            if not point.ids and meaning(was.text) in ids:
                points[at] = replace(point, ids=was.ids)
                if was.is_in(ticked):
                    edit.ask(f"{start_of(point.text)!r} would keep the ticks of {start_of(was.text)!r}.")
        traits.append(replace(trait, key_points=tuple(points)))
    return replace(new, traits=tuple(traits))


def store(edit: Edit, new: Rubric, action: str) -> None:
    """Any new rubric. If its key points earn other scores, the lead is first shown who moves."""
    db, project = edit.db, edit.project
    old, new = project.rubric, new.with_ids(project.last_key_point)
    edit.make(changes.RUBRIC, action)
    if any(new.numbers([point.id]) not in ("", str(number)) for number, point in enumerate(old.key_points, 1)):
        edit.tell(RENUMBERED)
        if any(upload.kind == uploads.SCORES for upload in uploads.of_project(db, project.id)):
            edit.ask(RENUMBERED)
    if _counting(new) == _counting(old):
        with scorebook.asking_first(edit):
            projects.set_rubric(db, project.id, new)
        return
    kept, ticked = {each for p in new.key_points for each in p.ids}, key_points.in_use(db, project.id)
    for lost in (p for p in old.key_points if p.id not in kept and any(p.is_in(ticks.has) for ticks in ticked)):
        edit.ask(f"The ticks of {start_of(lost.text)!r} would count no more.")
    with scorebook.asking_first(edit, always=True):
        projects.set_rubric(db, project.id, new)
        follow(edit)
        _move_machine_scores(db, project, new)
    _remark_on(edit, old, new)


def follow(edit: Edit) -> None:
    """After key points or ticks have changed. The lead has been shown the machine's scores, so those are out."""
    project = edit.current
    projects.update(edit.db, project.id, edition=project.edition + 1, is_out=project.is_out or project.is_settled)
    with appeal_reads.recounting(edit.db, project):
        key_points.follow(edit.db, project.id, project.rubric)
    opinions.follow_the_worths(edit.db, project)
    edit.make(changes.KEY_POINTS)
    if project.item:
        edit.make(changes.TOTAL)


def _counting(rubric: Rubric) -> list[object]:
    return [({p.ids: p.worth for p in trait.key_points}, trait.by_total) for trait in rubric.traits if trait.key_points]


def _move_machine_scores(db: Database, project: Project, new: Rubric) -> None:
    """Each by as much as the key points that the machine found in it earn more, or less."""
    stored, step = deliveries.stored(db, project.id), resolution.resolve(project.policy.resolution, [1])
    moved: dict[int, list[int]] = {}
    for at, (before, after) in enumerate(zip(project.rubric.traits, new.traits, strict=False)):
        ids = deliveries.with_key_points(db, project.id, at) if after.key_points else []
        shifts = {has: step * (after.earned(has) - before.earned(has)) for has in {stored[each].has for each in ids}}
        for essay_id in (each for each in ids if shifts[stored[each].has]):
            points = moved.setdefault(essay_id, list(stored[essay_id].points))
            points[at] = min(max(points[at] + shifts[stored[essay_id].has], 0), step * (len(after.scale) - 1))
    for essay_id, points in moved.items():
        deliveries.set_points(db, essay_id, tuple(points))


def _remark_on(edit: Edit, old: Rubric, new: Rubric) -> None:
    for trait in (each for each in new.traits if each.key_points):
        best = trait.earned([point.id for point in trait.key_points if point.worth > 0])
        if best < len(trait.scale) - 1:
            labels = trait.scale.labels
            edit.tell(f"All the key points earn only {labels[best]}{new.about(trait)}, on a scale up to {labels[-1]}.")
    if given := key_points.scores_of_their_own(edit.db, edit.project.id):
        edit.tell(f"Answers whose score was typed, and does not follow from ticks, so that it stays: {given:,}.")
    if {point.id for point in new.key_points} - {point.id for point in old.key_points}:
        for sentence in point_views.waiting(edit.db, edit.current):
            edit.tell(sentence)
