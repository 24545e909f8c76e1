"""Sources of numbers about an essay. A new one is a file and a line here, and inherits the contract tests.

Subclass `Signal`, or `SlowSignal` if a network must read the texts, and add one to the fixture `signals` in
`tests/engine/models/conftest.py`. A model takes it once `Recipe.signals` gives it for the model's name, or a project
attaches it. The names of its class and fields are stored with each model, so they never change after a release.
"""

from annotate.engine.models.signals.attached import Earlier, ErrorRate
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.key_points import Finder
from annotate.engine.models.signals.outside import Outside
from annotate.engine.models.signals.pretrained import Concepts, Encoding, Reading

SIGNALS: dict[str, type[Signal]] = {
    "encoder": Encoding,
    "error-rate": ErrorRate,
    "reading": Reading,
    "concepts": Concepts,
    "outside": Outside,
    "earlier": Earlier,
    "key-points": Finder,
}
