"""A project's error detector: train or attach it, and have it go through the essays."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from annotate.domain import Marked
from annotate.domain.marks import check_enough_marked
from annotate.engine.models import Recipe, storage
from annotate.engine.neural.packed import Detector, for_detector
from annotate.errors import AnnotateError, option
from annotate.files import Source
from annotate.files.saving import Inputs, Kind, check_early, replace_file
from annotate.parallel import Progress
from annotate.services import changes, lanes
from annotate.services.changes import Edit, editing
from annotate.store import Store, detectors, essays, jobs
from annotate.store.detectors import Attached

ESSAYS_AT_ONCE = 64


@dataclass(frozen=True)
class State:
    """`training` and `checking` are the shares done, while that work is under way."""

    attached: Attached | None
    training: float | None
    checking: float | None
    error: str | None


def state(store: Store, project_id: int) -> State:
    kinds = (lanes.TRAIN_DETECTOR, lanes.DETECT)
    with store.reading() as db:
        training, checking = (jobs.share_done(db, project_id, kind) for kind in kinds)
        return State(detectors.attached(db, project_id), training, checking, jobs.first_error(db, project_id, kinds))


@lru_cache(maxsize=1)
def load(store: Store, detector_id: int) -> Detector:
    with store.reading() as db:
        return storage.load_detector(detectors.arrays(db, detector_id))


def attach(edit: Edit, name: str, detector: Detector) -> None:
    detectors.attach(edit.db, edit.project.id, name, str(detector), storage.dump(detector))
    edit.make(changes.ATTACH_DETECTOR, f"Attached the detector {name}.")


def detach(edit: Edit) -> None:
    if attached := detectors.attached(edit.db, edit.project.id):
        detectors.detach(edit.db, edit.project.id)
        edit.make(changes.DETACH_DETECTOR, f"Detached the detector {attached.name}.")


def request_training(edit: Edit, name: str, marked: Sequence[Marked], model: str) -> None:
    """The detector that is attached stays until the new one is ready."""
    recipe = Recipe.parse(model).checked()
    for_detector(*recipe)
    check_enough_marked(marked)
    request = json.dumps({"model": str(recipe), "essays": [(each.text, each.errors) for each in marked]})
    detectors.add_request(edit.db, edit.project.id, name, request)
    edit.make(changes.START_DETECTOR, f"Began to train a detector on {name}.")


def try_again(edit: Edit) -> None:
    for kind in (lanes.TRAIN_DETECTOR, lanes.DETECT):
        if jobs.last_error(edit.db, edit.project.id, kind):
            edit.make(changes.again(kind))
            edit.tell("Trying again.")


def cancel_training(edit: Edit) -> None:
    detectors.drop_request(edit.db, edit.project.id)
    edit.make(changes.STOP_DETECTOR, "Stopped the training of a detector.")


def train(store: Store, project_id: int, progress: Progress) -> None:
    from annotate.engine.neural.tasks import train_detector

    with store.reading() as db:
        if (found := detectors.request(db, project_id)) is None:
            return
    request_id, name, request = found[0], found[1], json.loads(found[2])

    def step(share: float) -> None:
        with store.reading() as db:
            if not detectors.exists(db, request_id):
                raise lanes.Cancelled
        progress(share)

    marked = [Marked(*each) for each in request["essays"]]
    with suppress(lanes.Cancelled):
        detector = train_detector(marked, for_detector(*Recipe.parse(request["model"])), store.cache, step)
        with editing(store, project_id, "Training") as edit:
            if detectors.exists(edit.db, request_id):
                detectors.drop_request(edit.db, project_id)
                attach(edit, name, detector)


def check_new_file(out: Path, essays: Source) -> None:
    if out.is_dir() or not out.parent.is_dir() or out.resolve() == Path(essays.name).resolve():
        raise AnnotateError(f"{out}: give {option('out')} a new file in a folder that exists.", "out")
    check_early(out, Kind.DETECTOR, Inputs([Path(essays.name)]))


def train_to_file(marked: Sequence[Marked], model: str, out: Path, progress: Progress = lambda _: None) -> Detector:
    """With no project. Its checkpoints lie beside the file, so the same call resumes."""
    from annotate.engine.neural.tasks import train_detector

    detector = train_detector(marked, for_detector(*Recipe.parse(model).checked()), out.parent, progress)
    replace_file(out, [storage.dump(detector)])
    return detector


def check_all(store: Store, project_id: int, progress: Progress) -> None:
    """Find the likely errors of every essay. Work that was interrupted goes on where it stopped."""
    with store.reading() as db:
        attached = detectors.attached(db, project_id)
        waiting = detectors.unchecked(db, project_id, attached.id) if attached else []
    if attached is None or not waiting:
        return
    from annotate.engine.neural.tasks import likely_errors

    for start in range(0, len(waiting), ESSAYS_AT_ONCE):
        with store.reading() as db:
            texts = essays.texts(db, some := waiting[start : start + ESSAYS_AT_ONCE])
        found = likely_errors(load(store, attached.id), texts)
        with store.writing() as db:
            if detectors.attached(db, project_id) != attached:
                return
            detectors.add_found(db, attached.id, zip(some, found, strict=True))
        progress((start + len(some)) / len(waiting))
