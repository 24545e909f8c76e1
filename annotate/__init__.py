"""Hand-score a few essays, and trust a model with the rest.

The names here are the public API, which docs/python.md describes. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from annotate.errors import AnnotateError, Unconfirmed

if TYPE_CHECKING:
    from annotate.api import (
        Project,
        Test,
        Workspace,
        evaluate,
        methods,
        predict,
        reproduce_multitask,
        reproduce_sampling,
        select,
        simulate,
        train_detector,
    )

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


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name in __all__:
        return getattr(import_module("annotate.api"), name)
    raise AttributeError(f"module 'annotate' has no attribute {name!r}")
