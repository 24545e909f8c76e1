import pytest

from annotate.domain import KeyPoint, Scale, Trait
from annotate.engine.features.pool import Pool
from annotate.engine.learner import Learner
from annotate.engine.models import regression
from annotate.engine.models.kernel import Bumps
from annotate.engine.models.signals import Concepts, Earlier, Encoding, Outside, Reading
from annotate.engine.models.signals.key_points import Ticked
from tests.formats.make_models import unpack_sources
from tests.helpers import POINTS, TEXTS


@pytest.fixture(scope="session")
def signals(tiny_encoder, tmp_path_factory):
    """One of each kind, by its name."""
    [error_rate] = unpack_sources(tmp_path_factory.mktemp("sources"))
    earlier = Learner.over(TEXTS[200:], 5, 0).fit("gp", dict(enumerate(POINTS[200:])))
    points = tuple(
        KeyPoint(text, ids=(n,)) for n, text in enumerate(["The town should build the trail.", "I think"], 1)
    )
    return {
        "encoder": Encoding(tiny_encoder),
        "error-rate": error_rate,
        "reading": Reading(tiny_encoder),
        "concepts": Concepts(tiny_encoder),
        "outside": Outside("vendor"),
        "earlier": Earlier(earlier),
        "key-points": Ticked(0, Trait(Scale.parse("0-4"), key_points=points), {}),
    }


@pytest.fixture
def unblurred(monkeypatch):
    """A Gaussian process without the steps that make it forget single essays."""
    monkeypatch.setattr(regression, "coarse_weights", lambda weights: weights)
    monkeypatch.setattr(Bumps, "blended", lambda bumps, _: bumps)
    monkeypatch.setattr(Pool, "measures_with_own", Pool.measures)
