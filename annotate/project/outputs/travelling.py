"""A model that leaves its workspace, and scores essays elsewhere."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotate.errors import AnnotateError, option
from annotate.features.texts import Numbers
from annotate.files.columns import find_columns
from annotate.files.essays import Essay, checked_stream, is_blank
from annotate.files.reading import stream_export
from annotate.files.rubrics import rubric_toml
from annotate.files.source import Source
from annotate.files.writing import Sheet
from annotate.models import storage
from annotate.models.signals.error_rate import ErrorRate
from annotate.parallel import HERE, Workers
from annotate.project.checks import alerts
from annotate.project.modelling import class_wording, designs, predictions, saved, shifts
from annotate.project.modelling.predictions import Stored
from annotate.project.modelling.saved import About, Saved
from annotate.project.modelling.shifts import Profile
from annotate.project.outputs import outside_essays, scoring_kit
from annotate.project.outputs.scoring_kit import Kit, Scored, Seen
from annotate.project.reads.ledger import Ledger
from annotate.project.signals import columns
from annotate.rubric import plain
from annotate.screening.screen import Finding
from annotate.sharing.models import shareable
from annotate.sharing.screens import shareable_screens
from annotate.sharing.wording import CommonWording
from annotate.store import essays, flags, versions
from annotate.store.database import Database, Store
from annotate.store.projects import Project
from annotate.store.versions import Version

WATCHED = 20_000


def of_project(store: Store, project: Project) -> Saved:
    """The model that `predict` uses, with all that its flags need, and nothing that only one student wrote."""
    version = outside_essays.latest_model(store, project)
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
    )
    wording, prompts = class_wording.of_project(store, ledger)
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
class Travelling:
    """A saved model that scores essays with no workspace. It predicts as a project's handle does."""

    model: Saved
    warn: Callable[[str], None]

    @classmethod
    def open(cls, source: Source, item: str | None, warn: Callable[[str], None]) -> "Travelling":
        return cls(saved.choose(saved.read(source), item, source.name), warn)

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
        chunks = map(watch.note, scoring_kit.score(kit, new, watch.numbers, workers))
        seen = Seen(prints.sketches, lambda each: owners.get(each.key))
        return scoring_kit.sheet(kit.rubric, chunks, seen, report, self.warn, watch.warnings)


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
