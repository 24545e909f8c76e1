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

import numpy as np

from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.models import MODELS, READER, Recipe, storage
from annotate.engine.models.signals.attached import ErrorRate
from annotate.engine.models.signals.outside import Outside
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
    return ErrorRate.of(storage.load_detector(Path(folder, "tiny.detector").read_bytes()))


def scores(model):
    texts = Texts(NEW)
    texts.outside = {"vendor": np.array([*POINTS[200:210], 4, 4, np.nan])}
    return {name: values.tolist() for name, values in asdict(model.predict(texts)).items()}


def pool_of(rows):
    pool = Pool([TEXTS[row][:300] for row in rows])
    pool.outside = {"vendor": np.array(POINTS, float)[rows]}
    return pool


def keep(stem, name, attached):
    path = FOLDER / stem
    if path.with_suffix(".npz.xz").exists():
        return
    learner = Learner(30, pool_of, 5, 0).with_signals(attached)
    model = learner.fit(
        str(Recipe(name, ENCODER if MODELS[name].takes_encoder else None)), dict(enumerate(POINTS[:20]))
    )
    path.with_suffix(".npz.xz").write_bytes(lzma.compress(storage.dump(model, attached)))
    path.with_suffix(".json.xz").write_bytes(lzma.compress(json.dumps(scores(model)).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), small_networks():
        detector = unpack_sources(scratch)
        keep("SignalProcess", "gp-encoder", detector)
        for name, kind in MODELS.items():
            keep(kind.model.__name__, name, detector)
        keep("SignalProcess-reader", READER, [Outside("vendor")])
