import pytest

from annotate.models.signals.base import Sources
from tests.formats.make_models import unpack_sources


@pytest.fixture(scope="session")
def sources(tiny_encoder, tmp_path_factory):
    """Something for every signal to be made from."""
    [error_rate] = unpack_sources(tmp_path_factory.mktemp("sources"))
    return Sources(tiny_encoder, error_rate.detector, tiny_encoder, [("vendor", None)])
