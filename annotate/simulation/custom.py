"""The models and strategies that a researcher asks for: Annotate's names, or their own estimators and functions.

An estimator that is built wholly from scikit-learn's parts resumes if its parameters are the same. Any other code of
a researcher's always runs afresh, since nothing tells whether what it depends on has changed.
"""

import inspect
import io
import pickle
import sys
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import joblib

from annotate.engine.learner import BASELINE, ModelChoice, StrategyChoice
from annotate.engine.models import MODELS, Recipe
from annotate.engine.selection.function import Function
from annotate.errors import AnnotateError
from annotate.parallel import Workers

# Their code changes only with their versions.
LIBRARIES = ("sklearn", "numpy", "scipy")


def models(asked: object) -> list[ModelChoice]:
    """From a name, `module:name` or an estimator; or from a list of those, or a dict by name."""
    return [
        str(Recipe.parse(model).checked()) if isinstance(model, str) else _estimator(name, model)
        for name, model in _named(asked, "model", BASELINE)
    ]


def strategies(asked: object) -> list[StrategyChoice]:
    """From a name, `module:name` or a function; or from a list of those, or a dict by name."""
    return [
        name if isinstance(strategy, str) else _function(name, strategy)
        for name, strategy in _named(asked, "strategies", "random")
    ]


def prepare_workers(workers: Workers, choices: Sequence[ModelChoice | StrategyChoice]) -> None:
    custom = [choice for choice in choices if not isinstance(choice, str)]
    if not custom or workers == Workers(jobs=1):
        return
    for choice in custom:
        try:
            pickle.dumps(joblib.wrap_non_picklable_objects(choice))
        except Exception as error:
            raise AnnotateError(f"{choice} cannot be sent to other processes ({error}). Run it as one job.") from error
    workers.restart()


def _named(asked: object, field: str, baseline: str) -> list[tuple[str, Any]]:
    """No two get one name, and none but the baseline gets the baseline's, or the report would mix them up."""
    entries = [(name, _loaded(choice, field)) for name, choice in _entries(asked)]
    taken = {baseline, *(choice.strip().lower() for _, choice in entries if isinstance(choice, str))}
    named = []
    for asked_name, choice in entries:
        if isinstance(choice, str):
            name = choice.strip().lower()
            if asked_name not in (None, choice):
                raise AnnotateError(f"{choice} keeps its own name, so it cannot be called {asked_name!r}.", field)
        elif asked_name is None:
            names = [_name_of(choice), *(f"{_name_of(choice)} {number}" for number in range(2, len(taken) + 2))]
            name = next(name for name in names if name not in taken)
        elif asked_name in taken or not asked_name.strip():
            raise AnnotateError(f"The name {asked_name!r} is blank or taken. Choose another.", field)
        else:
            name = asked_name
        taken.add(name)
        named.append((name, choice))
    return named


def _entries(asked: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(asked, Mapping):
        yield from ((str(name), choice) for name, choice in asked.items())
    elif isinstance(asked, str) or hasattr(asked, "fit") or not hasattr(asked, "__iter__"):
        yield None, asked
    else:
        for choice in asked:
            yield from _entries(choice)


def _loaded(choice: object, field: str) -> object:
    """`module:name` is imported, from the current folder too. But `gp-encoder:NAME` names an encoder."""
    if not isinstance(choice, str) or ":" not in choice or Recipe.parse(choice).name in MODELS:
        return choice
    module, _, name = choice.strip().partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        raise AnnotateError(f"{choice} cannot be imported. {type(error).__name__}: {error}", field) from error


def _name_of(choice: Any) -> str:
    if hasattr(choice, "named_steps"):
        return "+".join(_name_of(step) for _, step in choice.steps if hasattr(step, "fit"))
    choice = getattr(choice, "func", None) or choice  # A partial, or a FunctionTransformer.
    return str(getattr(choice, "__name__", type(choice).__name__)).strip("<>")


def _estimator(name: str, estimator: Any) -> ModelChoice:
    from sklearn.base import clone  # Slow to import, and the default model has no use for it.

    from annotate.engine.models.estimator import Estimator

    try:
        template = clone(estimator() if isinstance(estimator, type) else estimator)
        if not (hasattr(template, "fit") and hasattr(template, "predict")):
            raise TypeError("It needs both fit() and predict().")
        return Estimator.of(name, _version(template), template)
    except Exception as error:
        raise AnnotateError(
            f"The model {name} is not a scikit-learn classifier or regressor. {error}", "model"
        ) from error


def _function(name: str, function: Any) -> StrategyChoice:
    try:
        inspect.signature(function).bind("pool", "n", "rng")
    except (TypeError, ValueError) as error:
        raise AnnotateError(
            f"The strategy {name} must be a function that takes (pool, n, rng): {error}.", "strategies"
        ) from None
    return Function(name, uuid.uuid4().hex, function)


def _version(estimator: object) -> str:
    """A researcher's code may depend on anything, such as a file, so an estimator with any is new every time."""
    try:
        _LibrariesOnly(io.BytesIO()).dump(estimator)
    except (pickle.PicklingError, TypeError):
        return uuid.uuid4().hex
    return str(joblib.hash([estimator, [import_module(library).__version__ for library in LIBRARIES]]))


class _LibrariesOnly(pickle.Pickler):
    def reducer_override(self, part: object) -> Any:
        if inspect.isclass(part) or inspect.isroutine(part):
            package = str(getattr(part, "__module__", "")).partition(".")[0]
            if package not in (*LIBRARIES, "builtins", "copyreg"):
                raise pickle.PicklingError
        return NotImplemented
