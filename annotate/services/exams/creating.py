"""Create a test from one table: a project for each item, which all appear together or not at all."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field, TypeAdapter

from annotate.domain import Rubric, plain, spelled
from annotate.domain.rubric import MAX_WEIGHT
from annotate.engine import sampling
from annotate.errors import AnnotateError, option, some, start_of
from annotate.files import Sheet, Source, Table
from annotate.files.answers import AnswerFile, Layout, listing, short_name
from annotate.files.essays import is_blank
from annotate.files.quizzes import without_id
from annotate.files.reading import read_export
from annotate.files.rubrics import new_rubric
from annotate.files.source import ZIP_DAMAGE
from annotate.requests.workspace import CreateTest
from annotate.services.exams import roll
from annotate.services.exams.roll import Given, item_of
from annotate.services.exports import model_file
from annotate.services.intake import importing, settings
from annotate.services.intake.earlier import Start
from annotate.services.intake.importing import Draft
from annotate.services.intake.settings import check_adds_up
from annotate.services.receipts import Doubt, Receipt
from annotate.services.scoring.access import MAX_NAME_LENGTH, clean_name
from annotate.services.training import saved_model
from annotate.store import Database, Store, exams, projects
from annotate.store.exams import Student

MEMBER, MAX_BYTES = "total.json", 10**7
Weight = Annotated[Decimal, Field(ge=0, le=MAX_WEIGHT)]
# The export has these beside the items' columns.
OUR_COLUMNS = ("student_id", "total", "missing", "machine_scored")


@dataclass(frozen=True)
class Total:
    """The weights of the `written` items and of those `scored` elsewhere. This is a stored format.

    `headings` has what each written item was called in full.
    """

    written: dict[str, Weight]
    scored: dict[str, Weight]
    headings: dict[str, Sequence[str | None]]

    def weights(self, headings: Sequence[str]) -> dict[str, Decimal]:
        """By heading, for those of this term's items that it has."""
        earlier = self.written | self.scored
        return {heading: earlier[name] for heading, name in self._names(headings).items()}

    def lacking(self, headings: Sequence[str]) -> list[str]:
        """Its items that counted, and are not among these."""
        kept = self._names(headings).values()
        return [name for name, weight in (self.written | self.scored).items() if weight and name not in kept]

    def scored_among(self, choices: Sequence[str]) -> list[str]:
        return [choice for choice, name in self._names(choices).items() if name in self.scored]

    def _names(self, headings: Sequence[str]) -> dict[str, str]:
        known = {name: self.headings.get(name, ()) for name in (*self.written, *self.scored)}
        return {heading: name for heading in headings if (name := roll.by_heading(heading, known))}


_TOTAL = TypeAdapter(Total)


def dump_with_total(store: Store, exam_id: int) -> bytes:
    """The file of the items' models, with one more member."""
    with store.reading() as db:
        items = {item.short_name: item for item in projects.of_exam(db, exam_id)}
        exam, scorable = exams.get(db, exam_id), roll.scorable(db, exam_id)
    models = []
    for item in scorable:
        try:
            models.append(model_file.of_project(store, item))
        except AnnotateError as error:
            raise AnnotateError(f"{item.short_name}: {error}") from None
    written = {name: item_of(each).weight for name, each in items.items()}
    total = Total(written, dict(exam.scored_items), dict(roll.in_full(items)))
    with zipfile.ZipFile(buffer := io.BytesIO(saved_model.dump(models)), "a") as archive:
        archive.writestr(zipfile.ZipInfo(MEMBER), _TOTAL.dump_json(total), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_last_total(source: Source | None) -> Total | None:
    """None for the file of one project, or one that an earlier release saved."""
    if source is None or not saved_model.looks_like_one(source):
        return None
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            if MEMBER not in archive.namelist():
                return None
            source.check_unpacked_size(archive, MAX_BYTES, MEMBER)
            return _TOTAL.validate_json(archive.read(MEMBER))
    except ZIP_DAMAGE:
        raise source.error("it is damaged. Make it again with `annotate save-model`, or copy it again") from None


def with_scored_items(layout: Layout, table: Table, total: Total | None) -> Layout:
    """Last term's items from elsewhere count again, where this table has them."""
    if total is None:
        return layout
    choices = list(table.columns)
    if layout.item_column:
        at = table.column(layout.item_column)
        choices += dict.fromkeys(row.cells[at].strip() for row in table.rows())
    named = {plain(each) for each in layout.headings if each}
    more = {plain(each): each for each in total.scored_among(choices) if plain(each) not in named}
    return replace(layout, scored=(*layout.scored, *more.values()))


def _cautions(total: Total | None, headings: Sequence[str]) -> list[str]:
    if total is None:
        return ["The earlier file has no weights, so check them. Save last term's model again, and it will have."]
    if lacking := total.lacking(headings):
        return [f"Items that were in the earlier total, and are not in this one: {listing(lacking)}."]
    return []


def rubrics_of(headings: Sequence[str], starts: Mapping[str, Start], **given: Given) -> dict[str, Rubric]:
    """`given` has any of scale, rubric, task and source, each once for all items or by item. The last three are files.

    An item's own scale or rubric goes before one for all, and that before an earlier model's.
    """
    kinds = ("scale", "rubric", "task", "source")
    scales, files, tasks, sources = (roll.for_each_item(kind, given.get(kind, ()), headings) for kind in kinds)
    rubrics = {}
    for item in headings:
        earlier = start.model.rubric if (start := starts.get(item)) and start.model else None
        if not (item in scales or item in files or earlier):
            need = f"give {option('scale')} or {option('rubric')}"
            raise AnnotateError(f"The item {short_name(item)!r} needs a scale: {need}.", "scale")
        scale = None if item in files else scales.get(item)
        rubrics[item] = new_rubric(scale, files.get(item), tasks.get(item), sources.get(item), earlier)
    return rubrics


@dataclass(frozen=True)
class ExamDraft:
    """A test that has been checked, and not yet stored. `weights` has every item's, by the name that it will have."""

    name: str
    file: AnswerFile
    items: Sequence[Draft]
    weights: Mapping[str, Decimal]
    seed: int
    cautions: Sequence[str] = field(default_factory=list)

    @property
    def receipt(self) -> Receipt:
        rows = [
            [new.name, new.rubric.scales, spelled(self.weights[new.name]), start_of(_first_answer(new))]
            for new in self.items
        ]
        for name, own in self.file.scores.items():
            seen = f"{spelled(min(own.values()))} to {spelled(max(own.values()))}" if own else "none"
            rows.append([short_name(name), f"scored elsewhere: {seen}", spelled(self.weights[name]), ""])
        counts = [f"Students: {len(self.file.students):,}. Items: {len(rows):,}. The total is the weighted sum."]
        if started := [new.start for new in self.items if new.start]:
            counts.append(f"Items that start from {started[0].name}, which fresh reads will check: {len(started):,}.")
        sheet = Sheet(["Item", "Scale", "Weight", "First answer"], rows)
        return Receipt(self.file.columns, " ".join(counts), sheet, list(map(Doubt, self._doubts())))

    def _doubts(self) -> Iterator[str]:
        file = self.file
        yield from file.warnings
        lacking = {name for own in file.scores.values() for name in file.students if name not in own}
        for new in self.items:
            lacking |= {essay.id for essay in new.file.essays if is_blank(essay.text) and not essay.is_unreadable}
            yield from (f"{new.name}: {text}" for text in (*new.file.warnings(), *new.cautions))
        if lacking:
            names = some([repr(name) for name in file.students if name in lacking])
            yield (
                f"Students with a missing answer or score: {len(lacking):,} ({names}). They get no total until you say "
                "what a missing answer counts for."
            )
        yield from self.cautions


def _first_answer(new: Draft) -> str:
    return next((essay.text for essay in new.file.essays if not is_blank(essay.text)), "")


def starts_of(source: Source | None, headings: Sequence[str]) -> dict[str, Start]:
    """By heading, from a file that `save-model` made of a test."""
    if source is None:
        return {}
    if not saved_model.looks_like_one(source):
        raise source.error("a test starts from the saved model of an earlier test, and not from a table")
    models = {each.about.name: each for each in saved_model.read(source)}
    in_full = {name: (each.about.text_column, each.rubric.task) for name, each in models.items()}
    found = {item: name for item in headings if (name := roll.by_heading(item, in_full))}
    if not found:
        raise source.error(f"its models are for {listing(list(models))}, and this test's items are {listing(headings)}")
    return {item: Start.of_model(source.name, models[name]) for item, name in found.items()}


def draft(
    name: str,
    file: AnswerFile,
    rubrics: Mapping[str, Rubric],
    weights: Given = (),
    starts: Mapping[str, Start] = {},
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    ranks: Mapping[str, Sequence[int | None]] = {},
    earlier: Total | None = None,
) -> ExamDraft:
    """`rubrics`, `starts` and `ranks` are by heading. The last are given where the caller has them already.

    An item with no weight among `weights` has its `earlier` one, or else 1.
    """
    if not settings.can_be_planned(model, None):
        raise AnnotateError(settings.NOT_IN_A_TEST)
    names, headings, items = _names(file), [*file.items, *file.scores], []
    given = (earlier.weights(headings) if earlier else {}) | roll.parse_weights(weights, headings)
    for heading, own in file.items.items():
        rubric, start = rubrics[heading], starts.get(heading)
        check_adds_up(rubric, names[heading])
        if not rubric.task:
            rubric = replace(
                rubric, task=file.tasks.get(heading, without_id(heading) if names[heading] != heading else "")
            )
        recipe = model or (start.recipe if start else None)
        new = importing.draft(
            names[heading], own, rubric, strategy, recipe, batch_size, None, seed, ranks=ranks.get(heading)
        )
        items.append(new.starting_from(start))
    every = {names.get(heading, heading): given.get(heading, Decimal(1)) for heading in headings}
    roll.check_any_counts(every)
    cautions = _cautions(earlier, headings) if starts else []
    if unmatched := [heading for heading in file.items if starts and heading not in starts]:
        cautions.append(f"Items with no model in the earlier file, which start from nothing: {listing(unmatched)}.")
    return ExamDraft(clean_name(name, "test"), file, items, every, seed, cautions)


def read(name: str, source: Source, layout: Layout, start_from: Source | None, request: CreateTest) -> ExamDraft:
    """For a command or a program, which says all at once."""
    table, earlier = read_export(source, layout.headings), read_last_total(start_from)
    file = AnswerFile.of(table, with_scored_items(layout, table, earlier))
    starts = starts_of(start_from, list(file.items))
    wording = {"scale": request.scale, "rubric": request.rubric, "task": request.task, "source": request.source}
    rubrics = rubrics_of(list(file.items), starts, **wording)
    rounds = (request.strategy, request.model, request.batch_size, request.seed)
    return draft(name, file, rubrics, request.weights, starts, *rounds, earlier=earlier)


def ranks_of(file: AnswerFile, seed: int) -> dict[str, list[int | None]]:
    """Every item has the students in one order, so one seed gives them all the same random ones."""
    texts = {heading: [essay.text_to_score for essay in own.essays] for heading, own in file.items.items()}
    return {heading: sampling.ranks(own, seed, by_student=True) for heading, own in texts.items()}


def _names(file: AnswerFile) -> dict[str, str]:
    """By heading. Long questions that begin alike are told apart by their number."""
    short = [short_name(heading) for heading in file.items]
    names = [name if short.count(name) == 1 else f"{number}. {name}" for number, name in enumerate(short, 1)]
    seen = set(map(plain, OUR_COLUMNS))
    for name in (*names, *file.scores):
        if name.casefold() in seen or plain(name) in map(plain, OUR_COLUMNS):
            raise AnnotateError(f"An item cannot be named {name!r}: that name is taken. Give it another in the file.")
        seen.add(name.casefold())
    return dict(zip(file.items, names, strict=True))


def create(store: Store, actor: str, new: ExamDraft) -> int:
    file = new.file
    with importing.staged(store, new.items, lambda db: _check_new(db, new)) as ids, store.writing() as db:
        taken = {project.name.casefold() for project in projects.ready(db)}
        is_clashing = any(item.name.casefold() in taken for item in new.items)
        exam_id = exams.add(db, new.name, new.seed, file.layout, {name: new.weights[name] for name in file.scores})
        places = sampling.places(len(file.students), new.seed).tolist()
        exams.put_students(db, exam_id, map(Student, file.students, places, map(scores_in(file), file.students)))
        for project_id, item in zip(ids, new.items, strict=True):
            name = _unused(f"{item.name} ({new.name})" if is_clashing else item.name, taken)
            projects.update(
                db, project_id, name=name, exam_id=exam_id, item=item.name, weight=str(new.weights[item.name])
            )
            importing.publish(db, project_id, actor, item)
    return exam_id


def scores_in(file: AnswerFile) -> Callable[[str], dict[str, Decimal]]:
    return lambda student: {item: own[student] for item, own in file.scores.items() if student in own}


def _unused(name: str, taken: set[str]) -> str:
    name = name[: MAX_NAME_LENGTH - 4]
    return next(each for each in (name, *(f"{name} {n}" for n in range(2, 1000))) if each.casefold() not in taken)


def _check_new(db: Database, new: ExamDraft) -> None:
    if any(exam.name.casefold() == new.name.casefold() for exam in exams.every(db)):
        raise AnnotateError(f"There is already a test {new.name!r}, so nothing was added. Give this one another name.")
