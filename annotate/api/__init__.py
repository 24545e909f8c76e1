"""The public Python API. What it offers keeps working in later releases."""

from annotate.api.predicting import predict
from annotate.api.project import Project
from annotate.api.research import reproduce_multitask, reproduce_sampling, simulate
from annotate.api.tools import evaluate, methods, select, train_detector
from annotate.api.whole_test import Test
from annotate.api.workspace import Workspace

__all__ = [
    "Project",
    "Test",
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
