"""Sources of numbers about an essay. A new one is a file and a line here, and inherits the contract tests."""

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
