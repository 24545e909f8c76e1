"""A model that leaves its workspace, and scores essays elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotate.arrays import Ints
from annotate.domain import Project, plain
from annotate.engine.features.texts import Numbers
from annotate.engine.models import storage
from annotate.engine.models.signals.attached import ErrorRate
from annotate.engine.screening.copies import writers_of
from annotate.engine.screening.screen import LEAST_SAMPLE, Finding, key_of
from annotate.engine.sharing import CommonWording, shareable, shareable_screens
from annotate.errors import AnnotateError, option
from annotate.files import Sheet, Source
from annotate.files.columns import find_columns
from annotate.files.essays import Essay, checked_stream, is_blank
from annotate.files.reading import stream_export
from annotate.files.rubrics import rubric_toml
from annotate.parallel import HERE, Workers
from annotate.services.exports import new_essays
from annotate.services.exports.new_essays import Kit, Scored, Seen
from annotate.services.reads import Ledger, prompts
from annotate.services.reads.masking import Mask
from annotate.services.reads.roster import folded, identifies, name_in
from annotate.services.review import alerts
from annotate.services.signals import columns
from annotate.services.training import designs, predictions, saved_model, shifts
from annotate.services.training.predictions import Stored
from annotate.services.training.saved_model import About, Saved
from annotate.services.training.shifts import Profile
from annotate.store import Database, Store, essays, flags, roster, versions
from annotate.store.roster import Student
from annotate.store.versions import Version

WATCHED = 20_000


def of_project(store: Store, project: Project) -> Saved:
    """The model that `predict` uses, with all that its flags need, and nothing that only one student wrote."""
    version = new_essays.latest_model(store, project)
    if project.screened < project.pool_end:
        raise AnnotateError("The essays are still being checked for flags. Try again in a moment.")
    with store.reading() as db:
        ledger = Ledger.load(db, project)
        profile, lone_points = _profile(db, project, version), _lone_points(db, ledger, version)
        traits = designs.of(project).qualities(db, ledger)[: len(project.trait_ids)]
    about = About(
        name=project.item.name if project.item else project.name,
        rubric=rubric_toml(project.rubric),
        resolution=project.policy.resolution,
        recipe=version.recipe,
        training_size=version.training_size,
        qwk=min((each.qwk.value for each in traits if each.qwk), default=None),
        profile=profile,
        id_column=project.headings.id if project.headings else None,
        text_column=project.headings.text if project.headings else None,
        task_column=project.task_column,
        signals=tuple(each.name for each in version.outside),
        phrases=alerts.phrases(store, project.id),
        key_point_ids=tuple(point.ids for point in project.rubric.key_points),
    )
    wording, prompts = _common_wording(store, ledger)
    screens = shareable_screens(wording, prompts, project.rubric.task, project.rubric.source)
    return Saved(about, _shareable(predictions.stored(store, version), wording, lone_points), screens)


def _lone_points(db: Database, ledger: Ledger, version: Version) -> list[list[int]]:
    """For each trait, the points that just one of the model's training essays got."""
    trained_on = set(versions.read_ids(db, version.id))
    points = [case.outcome.points for case in ledger.training if case.first.id in trained_on]
    tallies = (Counter(each[trait] for each in points) for trait in range(len(ledger.project.trait_ids)))
    return [[point for point, essays in tally.items() if essays == 1] for tally in tallies]


def _shareable(arrays: Stored, wording: CommonWording, lone_points: Sequence[Sequence[int]]) -> Stored:
    """The traits share one detector, which is stored apart."""
    traits, detector = arrays
    lean = shareable(storage.load_detector(detector), wording) if detector else None
    attached = ErrorRate.of(lean)
    models = (
        shareable(storage.load(each, attached), wording, attached, lone)
        for each, lone in zip(traits, lone_points, strict=True)
    )
    return tuple(storage.dump(model, attached) for model in models), storage.dump(lean) if lean else None


def _profile(db: Database, project: Project, version: Version) -> Profile:
    """Of the project's first texts, which are a random sample."""
    known = versions.predictions(db, version.id, range(min(shifts.SAMPLE, project.pool_end)))
    findings = list(map(Finding._make, flags.sketches(db, project.id)[: shifts.SAMPLE]))
    lengths = essays.lengths(db, essays.ids_by_rank(db, project.id, list(known)))
    raw = np.array([[each.raw for each in own] for own in known.values()]).T
    return Profile.of(lengths, [findings[rank] for rank in known], list(raw))


@dataclass(frozen=True)
class OpenedModel:
    """A saved model that scores essays with no workspace. It predicts as a project's handle does."""

    model: Saved
    warn: Callable[[str], None]

    @classmethod
    def open(cls, source: Source, item: str | None, warn: Callable[[str], None]) -> "OpenedModel":
        return cls(saved_model.choose(saved_model.read(source), item, source.name), warn)

    @property
    def about(self) -> str:
        return (
            f"{self.model} Nobody has checked the model on these essays. Before their scores count, start a project "
            f"from it with {option('start_from')}, which has people read a random few."
        )

    def essays_to_predict(
        self, source: Source, id_column: str | None = None, text_column: str | None = None
    ) -> tuple[int, Iterator[Essay]]:
        """Their number, and a stream of them. Where no column is named, those of the model's project are used."""
        about = self.model.about
        table = stream_export(source, [id_column, text_column, about.id_column, about.text_column])

        def if_there(name: str | None) -> str | None:
            return name if name and table.named([plain(name)]) else None

        found = find_columns(table, id_column or if_there(about.id_column), text_column or if_there(about.text_column))
        return checked_stream(table, found)

    def predict(
        self, new: Iterable[Essay], report: Callable[[int], None] = lambda _: None, workers: Workers = HERE
    ) -> Sheet:
        model, prints = self.model, self.model.fingerprints
        kit = Kit(model.arrays, model.reported, model.screens, model.about.phrases, model.about.task_column)
        owners, watch = dict(zip(prints.owners.tolist(), prints.owned.tolist(), strict=True)), _Watch(model)
        chunks = map(watch.note, new_essays.score(kit, new, watch.numbers, workers))
        seen = Seen(prints.sketches, lambda each: owners.get(each.key))
        return new_essays.sheet(kit.rubric, chunks, seen, report, self.warn, watch.warnings)


class _Watch:
    """What is worth a warning about the new essays as a whole: numbers that they lack, and how they have shifted."""

    def __init__(self, model: Saved) -> None:
        self._model, self._gaps = model, Counter[str]()
        self._first: list[Scored] = []

    def numbers(self, chunk: Sequence[Essay]) -> Numbers:
        found = {name: np.array(columns.of_late(name, chunk, self._model.rubric)) for name in self._model.about.signals}
        written = [not is_blank(essay.text) for essay in chunk]
        self._gaps.update({name: int(np.isnan(own[written]).sum()) for name, own in found.items()})
        return found

    def note(self, chunk: list[Scored]) -> list[Scored]:
        self._first += [each for each in chunk if each.raw][: WATCHED - len(self._first)]
        return chunk

    def warnings(self) -> Iterator[str]:
        first, rubric = self._first, self._model.rubric
        for name, count in (+self._gaps).items():
            yield f"Essays with no number in a column {name!r}, which are scored from their text alone: {count:,}."
        if first:
            raw = list(np.array([each.raw for each in first]).T)
            profile = Profile.of([each.length for each in first], [each.finding for each in first], raw)
            yield from shifts.of_essays(self._model.about.profile, profile, list(map(rubric.about, rubric.traits)))


def _common_wording(store: Store, ledger: Ledger) -> tuple[CommonWording, list[str] | None]:
    """Of the texts that the model and the checks learn from, with each one's prompt if there are several.

    Names are hidden whether or not scorers see them.
    """
    project = ledger.project
    at_hand, _ = predictions.prepared(store, project)[0].working_set(ledger.scores[0])
    with store.reading() as db:
        ranks, named = _sample(db, ledger, at_hand)
        texts, mask = essays.texts_by_rank(db, project.id, ranks), Mask.of(db, replace(project, masking=True))
        authors = defaultdict(list)
        for student in roster.students(db, project.id):
            authors[student.rank].append(student)
    writers = writers_of(texts, [_names(authors[rank]) for rank in ranks])
    masked = list(map(mask, texts, ranks))
    return CommonWording(predictions.with_numbers(store, project.id, ranks), masked, writers), named


def _sample(db: Database, ledger: Ledger, at_hand: Ints) -> tuple[list[int], list[str] | None]:
    """The holdout and its reserve, the learner's rows, and enough of each prompt."""
    project = ledger.project
    known = {*range(project.barred), *(at_hand + project.barred).tolist()}
    if project.task_column is None:
        return sorted(known), None
    named = prompts.of_stored(db, project, essays.ids_by_rank(db, project.id, range(project.pool_end)))
    ranks, so_far = [], Counter[str]()
    for rank, key in enumerate(map(key_of, named)):
        so_far[key] += 1
        if rank in known or so_far[key] <= LEAST_SAMPLE:
            ranks.append(rank)
    return ranks, [named[rank] for rank in ranks]


def _names(authors: list[Student]) -> list[str]:
    """A text that two students handed in is nobody's own."""
    names = [
        {name_in(each.columns), *(cell for heading, cell in each.columns.items() if identifies(heading, cell))}
        for each in authors
    ]
    return [folded(name.strip()) for name in set.intersection(*names) if name.strip()] if names else []
