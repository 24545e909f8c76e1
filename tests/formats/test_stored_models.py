"""A model of every class that a release has stored loads, and gives the scores that it gave then."""

import io
import json
import lzma

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate.engine.models import MODELS, storage
from annotate.errors import AnnotateError
from annotate.services.training import saved_model
from tests.formats import make_saved
from tests.formats.make_models import FOLDER, scores, unpack_sources

RETIRED = {"GaussianProcess", "EncoderProcess", "DetectorProcess"}
CLASSES = sorted(RETIRED | {kind.model.__name__ for kind in MODELS.values()})


@pytest.fixture
def attached(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return unpack_sources(tmp_path)


def stored(name):
    return lzma.decompress((FOLDER / f"{name}.npz.xz").read_bytes())


@pytest.mark.parametrize("name", [*CLASSES, "SignalProcess-reader"])
def test_it_gives_the_scores_that_it_gave_when_it_was_stored(name, attached):
    assert np.load(io.BytesIO(stored(name)))["kind"] == name.partition("-")[0]
    expected = json.loads(lzma.decompress((FOLDER / f"{name}.json.xz").read_bytes()))
    model = storage.load(stored(name), attached)
    found = scores(model)
    for column, values in expected.items():
        assert np.array(found[column]) == pytest.approx(np.array(values), rel=1e-4, abs=0.002), column
    assert scores(storage.load(storage.dump(model))) == found


@pytest.mark.parametrize("path", ["kind", ".terms.0.signal:kind"])
def test_a_model_or_signal_of_a_newer_release_is_refused(path, attached):
    arrays = dict(np.load(io.BytesIO(stored("SignalProcess")))) | {path: "Oracle"}
    np.savez(content := io.BytesIO(), **arrays)
    with pytest.raises(AnnotateError, match=r"\(Oracle\) comes from a newer release"):
        storage.load(content.getvalue(), attached)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_only_a_saved_model_of_format_2_or_later_flags_padding():
    first, second = (annotate.predict(make_saved.FOLDER / f"{each}.model", make_saved.new_essays(2)) for each in (1, 2))
    assert "padded" not in set(first["flags"]) and second["flags"].iloc[-1] == "padded"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("version", range(1, saved_model.FORMAT + 1))
def test_a_saved_model_of_each_format_gives_the_scores_and_flags_that_it_gave(version):
    expected = pd.read_csv(make_saved.FOLDER / f"{version}.csv")
    found = annotate.predict(make_saved.FOLDER / f"{version}.model", make_saved.new_essays(version))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(found.to_csv(index=False))), expected, atol=0.002)
