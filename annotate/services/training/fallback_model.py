"""Which model a round can fit at once. Whatever takes minutes is left to the background, and `gp` stands in."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotate.domain import Project
from annotate.engine import learner
from annotate.engine.features.texts import Texts
from annotate.engine.models import Recipe
from annotate.engine.models.signals.attached import ErrorRate
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.outside import Outside
from annotate.errors import AnnotateError
from annotate.parallel import Progress, part_of
from annotate.services import lanes
from annotate.services.reads import Ledger
from annotate.services.review import detecting
from annotate.services.training import predictions, ticks, warm_start
from annotate.store import Database, Store, detectors, projects, signals, versions
from annotate.store.signals import Attached
from annotate.store.versions import Version


@dataclass(frozen=True)
class Method:
    recipe: str = learner.DEFAULT_MODEL
    detector_id: int | None = None
    outside: tuple[Attached, ...] = ()
    start_id: int | None = None
    edition: int = 0

    @classmethod
    def wanted(cls, db: Database, project: Project) -> "Method":
        attached, recipe = detectors.attached(db, project.id), project.settings.model
        if not Recipe.parse(recipe).takes_signals:
            return cls(recipe, edition=project.edition)
        start_id = project.id if project.started_from else None
        return cls(
            recipe, attached.id if attached else None, signals.attached(db, project.id), start_id, project.edition
        )

    @classmethod
    def of(cls, version: Version) -> "Method":
        return cls(version.recipe, version.detector_id, version.outside, version.start_id, version.edition)

    @classmethod
    def latest(cls, db: Database, project_id: int) -> "Method":
        version = versions.latest(db, project_id)
        return cls.of(version) if version else cls()

    def basis(self, ledger: Ledger, *more: object) -> str:
        """Stands for all that a fit depends on, so that what was worked out from one is known to be up to date."""
        return hashlib.sha256(repr((ledger.project.policy.resolution, ledger.scores, *more, self)).encode()).hexdigest()

    @property
    def stand_in(self) -> "Method":
        """Outside numbers take no time to read, so it keeps them."""
        return Method(outside=self.outside, edition=self.edition)

    def attached(self, store: Store) -> tuple[Signal, ...]:
        """The signals that the project supplies."""
        detector = detecting.load(store, self.detector_id) if self.detector_id else None
        own = (*ErrorRate.of(detector), *(Outside.of(column.name, column.trait) for column in self.outside))
        return (*own, *warm_start.signals(store, self.start_id)) if self.start_id else own

    def taught(self, store: Store, ledger: Ledger) -> tuple[Signal, ...]:
        """Those, and what the ticks teach."""
        has_ticks = ledger.project.rubric.key_points and Recipe.parse(self.recipe).takes_signals
        return (*self.attached(store), *(ticks.signals(store, ledger, self.start_id is not None) if has_ticks else ()))

    def signals(self, store: Store) -> tuple[Signal, ...]:
        return (*Recipe.parse(self.recipe).signals, *self.attached(store))

    def signals_of_the_text(self, store: Store) -> tuple[Signal, ...]:
        return replace(self, outside=()).signals(store)


def usable(store: Store, ledger: Ledger) -> Method:
    """The project's method if it can be fitted at once. Otherwise the default, and the slow work is asked for."""
    with store.reading() as db:
        method = Method.wanted(db, ledger.project)
    slow = Recipe.parse(method.recipe).is_slow
    if not slow and _are_prepared(store, ledger, method.signals(store)):
        return method
    if ledger.training or not slow:
        with store.writing() as db:
            lanes.request(db, ledger.project.id, lanes.FIT if slow else lanes.EMBED)
    return method.stand_in


def embed_project(store: Store, project_id: int, progress: Progress) -> None:
    """Embed what a round needs. The rest of a large pool is embedded when it is scored."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        method = Method.wanted(db, ledger.project)
    signals = method.signals_of_the_text(store)
    if not signals:
        return
    needed = _needed(store, ledger)
    try:
        for done, signal in enumerate(signals):
            signal.prepare(needed, part_of(progress, done, len(signals)))
    except AnnotateError as error:
        raise AnnotateError(f"{error} Rounds go on with gp, and the next one tries again.") from error
    if not _are_prepared(store, ledger, signals):
        raise AnnotateError(f"The embeddings could not be kept in {store.cache}. Rounds go on with gp.")
    with store.writing() as db:
        lanes.request(db, project_id, lanes.ADVANCE)


def _are_prepared(store: Store, ledger: Ledger, signals: Sequence[Signal]) -> bool:
    if not signals:
        return True
    needed = _needed(store, ledger)
    return all(signal.is_prepared(needed) for signal in signals)


def _needed(store: Store, ledger: Ledger) -> Texts:
    """Picking can look further into a large pool than fitting does."""
    pupil, kept_out = predictions.prepared(store, ledger.project)
    further = ledger.project.settings.batch_size + len(ledger.unavailable)
    return Texts.joined([pupil.working_set(ledger.scores[0], further)[1], kept_out])
