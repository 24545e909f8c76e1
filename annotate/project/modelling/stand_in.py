"""Which model a round can fit at once. Whatever takes minutes is left to the background, and `gp` stands in."""

from dataclasses import dataclass

from annotate import learner
from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.models import Recipe, embeddings, gp_encoder
from annotate.neural.packed import Detector
from annotate.parallel import Progress
from annotate.project.checks import detecting
from annotate.project.jobs import lanes
from annotate.project.modelling import predictions
from annotate.project.reads.ledger import Ledger
from annotate.store import detectors, projects
from annotate.store.database import Database, Store
from annotate.store.projects import Project


@dataclass(frozen=True)
class Method:
    recipe: str = learner.DEFAULT_MODEL
    detector_id: int | None = None

    @classmethod
    def wanted(cls, db: Database, project: Project) -> "Method":
        """Only `gp` uses the detector."""
        attached, recipe = detectors.attached(db, project.id), project.settings.model
        return cls(recipe, attached.id if attached and recipe == learner.DEFAULT_MODEL else None)

    def detector(self, store: Store) -> Detector | None:
        return detecting.load(store, self.detector_id) if self.detector_id else None

    def reader(self, store: Store) -> str | Detector | None:
        """The encoder or detector that must have read the essays first."""
        return Recipe.parse(self.recipe).embeds_with or self.detector(store)


def usable(store: Store, ledger: Ledger) -> Method:
    """The project's method if it can be fitted at once. Otherwise the default, and the slow work is asked for."""
    with store.reading() as db:
        method = Method.wanted(db, ledger.project)
    slow, reader = Recipe.parse(method.recipe).is_slow, method.reader(store)
    if not slow and (reader is None or all(embeddings.is_cached(texts, reader) for texts in _needed(store, ledger))):
        return method
    if ledger.training or not slow:
        with store.writing() as db:
            lanes.request(db, ledger.project.id, lanes.FIT if slow else lanes.EMBED)
    return Method()


def embed_project(store: Store, project_id: int, progress: Progress) -> None:
    """Embed what a round needs. The rest of a large pool is embedded when it is scored."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
        method = Method.wanted(db, ledger.project)
    if reader := method.reader(store):
        needed = _needed(store, ledger)
        try:
            embeddings.embed(Texts.joined(needed), reader, progress)
        except AnnotateError as error:
            raise AnnotateError(f"{error} Rounds go on with gp, and the next one tries again.") from error
        if all(embeddings.is_cached(texts, reader) for texts in needed):
            with store.writing() as db:
                lanes.request(db, project_id, lanes.ADVANCE)
        else:
            raise AnnotateError(f"The embeddings could not be kept in {store.cache}. Rounds go on with gp.")


def _needed(store: Store, ledger: Ledger) -> list[Texts]:
    pupil, kept_out = predictions.prepared(store, ledger.project)
    return [pupil.working_set(ledger.scores[0])[1], kept_out, gp_encoder.probe(kept_out)]
