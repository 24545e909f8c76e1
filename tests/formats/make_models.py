"""Keep a small model of each class that has none yet, and its scores: python -m tests.formats.make_models

Run this once, in the commit that adds a stored class. The files in `models/` never change.
"""

import contextlib
import json
import lzma
import tarfile
import tempfile
from dataclasses import asdict
from pathlib import Path

from annotate.features.texts import Texts
from annotate.learner import Learner
from annotate.models import MODELS, Recipe, storage
from annotate.models.signals import signals_from
from annotate.models.signals.base import Sources
from tests.helpers import POINTS, TEXTS
from tests.networks import small_networks

FOLDER = Path(__file__).parent / "models"
# Models name their encoder, so it is a relative path.
ENCODER = "tiny-encoder"
NEW = [*TEXTS[200:210], TEXTS[0], "Größe zählt nicht. 我喜欢火车。 " * 9, ""]


def unpack_sources(folder):
    """Put the tiny encoder there, and return the signal of the tiny detector. The release 76f2e53 made both."""
    with tarfile.open(FOLDER / "sources.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return signals_from(Sources(detector=storage.load_detector(Path(folder, "tiny.detector").read_bytes())))


def scores(model):
    return {name: values.tolist() for name, values in asdict(model.predict(Texts(NEW))).items()}


def keep(name, attached):
    learner = Learner.over([text[:300] for text in TEXTS[:30]], 5, 0).with_signals(attached)
    model = learner.fit(
        str(Recipe(name, ENCODER if MODELS[name].takes_encoder else None)), dict(enumerate(POINTS[:20]))
    )
    path = FOLDER / type(model).__name__
    path.with_suffix(".npz.xz").write_bytes(lzma.compress(storage.dump(model, attached)))
    path.with_suffix(".json.xz").write_bytes(lzma.compress(json.dumps(scores(model)).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), small_networks():
        detector = unpack_sources(scratch)
        # The last name of each class is the one with the most signals.
        for kind, last in {each.model: name for name, each in MODELS.items()}.items():
            if not (FOLDER / f"{kind.__name__}.npz.xz").exists():
                keep(last, detector)
