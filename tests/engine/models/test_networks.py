"""How a project's network is set up to train."""

from unittest import mock

import numpy as np
import pytest

from annotate.domain import Marked
from annotate.engine.features.pool import Pool
from annotate.engine.models.base import Training
from annotate.engine.models.networks import TransformerScorer
from annotate.engine.neural.packed import FOR_PROJECTS
from tests.helpers import POINTS, TEXTS


@pytest.mark.parametrize("has_marks", [False, True])
def test_a_transformer_with_no_marks_learns_at_the_lower_rate(has_marks, monkeypatch):
    monkeypatch.setattr("annotate.engine.neural.packed.SCORE_ONLY_RATE", 1e-6)
    marked = [Marked(text, []) for text in TEXTS[:10] if has_marks]
    training = Training(Pool(TEXTS[:20]), np.arange(10), np.array(POINTS[:10]), 5, marked=marked)
    with (
        mock.patch("annotate.engine.neural.tasks.fit_scorer", side_effect=InterruptedError) as fit,
        pytest.raises(InterruptedError),
    ):
        TransformerScorer.fit(training)
    settings = fit.call_args.args[0]
    expected = ("aes+ged", FOR_PROJECTS["transformer"].rate) if has_marks else ("aes", 1e-6)
    assert (settings.objective, settings.rate) == expected
