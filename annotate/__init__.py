"""Hand-score a few essays, and trust a model with the rest.

The names here are the public API, which docs/python.md describes. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from annotate.errors import AnnotateError, Unconfirmed

if TYPE_CHECKING:
    from annotate.api.assessment import Project, Test
    from annotate.api.predicting import predict
    from annotate.api.research import reproduce_multitask, reproduce_sampling, simulate
    from annotate.api.tools import evaluate, methods, select, train_detector
    from annotate.api.workspace import Workspace

__version__ = "0.2.0"
__all__ = [
    "AnnotateError",
    "Project",
    "Test",
    "Unconfirmed",
    "Workspace",
    "evaluate",
    "methods",
    "predict",
    "reproduce_multitask",
    "reproduce_sampling",
    "select",
    "simulate",
    "train_detector",
]
_MODULES = {
    "assessment": ("Project", "Test"),
    "predicting": ("predict",),
    "research": ("reproduce_multitask", "reproduce_sampling", "simulate"),
    "tools": ("evaluate", "methods", "select", "train_detector"),
    "workspace": ("Workspace",),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command loads only what it needs."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"annotate.api.{module}"), name)
    raise AttributeError(f"module 'annotate' has no attribute {name!r}")
