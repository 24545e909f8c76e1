"""Embedding for `gp-encoder`, in the background. Until it is done, or if it fails, rounds use `gp`."""

from annotate import learner
from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.models import Recipe, embeddings, gp_encoder
from annotate.parallel import Progress
from annotate.project import machine, work
from annotate.project.ledger import Ledger
from annotate.store import projects
from annotate.store.database import Store


def usable_model(store: Store, ledger: Ledger) -> str:
    """The project's model if it can be fitted at once. Otherwise the default, and embedding is asked for."""
    model = ledger.project.settings.model
    encoder = Recipe.parse(model).embeds_with
    if encoder is None or all(embeddings.is_cached(texts, encoder) for texts in _needed(store, ledger)):
        return model
    with store.writing() as db:
        work.request(db, ledger.project.id, work.EMBED)
    return learner.DEFAULT_MODEL


def embed_project(store: Store, project_id: int, progress: Progress) -> None:
    """Embed what a round needs. The rest of a large pool is embedded when it is scored."""
    with store.reading() as db:
        ledger = Ledger.load(db, projects.get(db, project_id))
    if encoder := Recipe.parse(ledger.project.settings.model).embeds_with:
        needed = _needed(store, ledger)
        everything = Texts.joined(needed)
        try:
            embeddings.embed(everything, encoder, progress)
        except AnnotateError as error:
            raise AnnotateError(f"{error} Rounds go on with gp, and the next one tries again.") from error
        if all(embeddings.is_cached(texts, encoder) for texts in needed):
            with store.writing() as db:
                work.request(db, project_id, work.ADVANCE)
        else:
            raise AnnotateError(f"The embeddings could not be kept in {store.cache}. Rounds go on with gp.")


def _needed(store: Store, ledger: Ledger) -> list[Texts]:
    pupil, kept_out = machine.prepared(store, ledger.project)
    return [pupil.working_set(ledger.scores)[1], kept_out, gp_encoder.probe(kept_out)]
