import pytest

from annotate.features.pool import Pool
from annotate.learner import Learner
from annotate.models import regression
from annotate.models.parts import Bumps
from annotate.models.signals.base import Sources
from tests.formats.make_models import unpack_sources
from tests.helpers import POINTS, TEXTS


@pytest.fixture(scope="session")
def sources(tiny_encoder, tmp_path_factory):
    """Something for every signal to be made from."""
    [error_rate] = unpack_sources(tmp_path_factory.mktemp("sources"))
    earlier = Learner.over(TEXTS[200:], 5, 0).fit("gp", dict(enumerate(POINTS[200:])))
    return Sources(tiny_encoder, error_rate.detector, tiny_encoder, [("vendor", None)], [(earlier, 1.0)])


@pytest.fixture
def unblurred(monkeypatch):
    """A Gaussian process without the steps that make it forget single essays."""
    monkeypatch.setattr(regression, "coarse_weights", lambda weights: weights)
    monkeypatch.setattr(Bumps, "blended", lambda bumps, _: bumps)
    monkeypatch.setattr(Pool, "measures_with_own", Pool.measures)
