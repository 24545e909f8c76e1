"""Sources of numbers about an essay. A new one is a file and a line here, and inherits the contract tests."""

from annotate.models.signals.base import Signal
from annotate.models.signals.concepts import Concepts
from annotate.models.signals.earlier import Earlier
from annotate.models.signals.encoder import Encoding
from annotate.models.signals.error_rate import ErrorRate
from annotate.models.signals.outside import Outside
from annotate.models.signals.reading import Reading

SIGNALS: dict[str, type[Signal]] = {
    "encoder": Encoding,
    "error-rate": ErrorRate,
    "reading": Reading,
    "concepts": Concepts,
    "outside": Outside,
    "earlier": Earlier,
}
