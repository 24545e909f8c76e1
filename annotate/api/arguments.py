"""Make a function of a request into a public one, which takes the request's fields and checks them."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, wraps
from math import isfinite
from os import PathLike, fsencode, fspath
from typing import Any, Concatenate, ParamSpec, TypeVar

import pandas as pd
from pydantic import PositiveInt, TypeAdapter, ValidationError

from annotate.api.caller import caller
from annotate.errors import AnnotateError, naming_fields_by, option
from annotate.files.reading import as_cell
from annotate.requests.base import Field, Kind, fields_of, summary_of

Fields = ParamSpec("Fields")
Owner = TypeVar("Owner")
Asked = TypeVar("Asked")
Result = TypeVar("Result")


def function(request: Callable[Fields, Asked]) -> Callable[[Callable[[Asked], Result]], Callable[Fields, Result]]:
    return lambda operation: _published(request, operation, [])


def method(
    request: Callable[Fields, Asked],
) -> Callable[[Callable[[Owner, Asked], Result]], Callable[Concatenate[Owner, Fields], Result]]:
    """An owner with a method `_narrowed` is first narrowed by the request."""
    return lambda operation: _published(
        request, operation, [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
    )


def _published(request: Any, operation: Callable[..., Any], owner: list[inspect.Parameter]) -> Any:
    fields = fields_of(request)

    @wraps(operation)
    def call(*args: Any, **kwargs: Any) -> Any:
        with naming_fields_by(caller().naming):
            try:
                asked = request(**_checked(fields, operation.__name__, args[len(owner) :], kwargs))
                owners = [getattr(self, "_narrowed", lambda _, self=self: self)(asked) for self in args[: len(owner)]]
                return operation(*owners, asked)
            except UnicodeEncodeError as error:  # A lone surrogate, which no file name or database can hold.
                raise AnnotateError(f"{error.object[:40]!a} is not valid text.") from None

    returned = inspect.signature(operation).return_annotation
    vars(call)["__signature__"] = inspect.Signature([*owner, *map(_parameter, fields)], return_annotation=returned)
    arguments = "".join(f"\n    {field.name}: {field.meaning}" for field in fields)
    parts = [summary_of(request), inspect.getdoc(operation), arguments and f"Args:{arguments}"]
    call.__doc__ = "\n\n".join(filter(None, parts))
    return call


def _parameter(field: Field) -> inspect.Parameter:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if field.is_positional else inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(field.name, kind, default=inspect.Parameter.empty if field.is_required else field.default)


def _checked(fields: list[Field], operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Bad input of any kind raises AnnotateError."""
    if unknown := min(kwargs.keys() - {field.name for field in fields}, default=None):
        raise AnnotateError(f"{option(unknown)} does not apply to {operation.replace('create_', 'a ')}.", unknown)
    try:
        bound = inspect.Signature(list(map(_parameter, fields))).bind(*args, **kwargs)
    except TypeError as error:
        raise AnnotateError(f"{operation}(): {error}.") from None
    bound.apply_defaults()
    return {field.name: checked(field, bound.arguments[field.name]) for field in fields}


def checked(field: Field, value: object) -> Any:
    if value is None and not field.is_required and (field.default is None or isinstance(field.kind, Kind)):
        value = field.default
        if value is None:
            return None
    try:
        return _CHECKS[field.kind](value) if field.kind in _CHECKS else _adapter(field.kind).validate_python(value)
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
        raise AnnotateError(f"{option(field.name)}: {cause[0].lower()}{cause[1:]}.", field.name) from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def path(value: object) -> str:
    text = fspath(value) if isinstance(value, str | PathLike) else None
    if not isinstance(text, str) or "\0" in text:
        raise ValueError("give the path of a file")
    fsencode(text)  # It refuses what no file's name can hold.
    return text


def _table(value: object) -> object:
    if not isinstance(value, str | PathLike | pd.DataFrame):
        raise ValueError("give a DataFrame, or the path of a file")
    return value if isinstance(value, pd.DataFrame) else path(value)


def _text(value: object) -> str:
    if isinstance(value, PathLike):
        return path(value)
    if not pd.api.types.is_scalar(value) or "\0" in str(value):
        raise ValueError("give one value")
    return as_cell(value)


def _texts(value: Any) -> list[str]:
    return [_text(part) for part in (value if pd.api.types.is_list_like(value) else [value])]


def _list(value: Any) -> Any:
    """A model or a strategy that is no name is left for the simulator to check."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if isinstance(value, Mapping | list | tuple):
        return value
    is_estimator = hasattr(value, "fit")  # An ensemble can be iterated over too.
    return list(value) if hasattr(value, "__iter__") and not is_estimator else [value]


def _by_item(value: Any) -> dict[str, str] | list[str]:
    if isinstance(value, Mapping | pd.Series):
        return {_text(item): _text(part) for item, part in value.items()}
    return _texts(value)


def _pairs(value: Any) -> dict[str, str]:
    if isinstance(pairs := _by_item(value), dict):
        return pairs
    if strange := [pair for pair in pairs if "=" not in pair]:
        raise ValueError(f"{strange[0]!r} is not a score with its grade. Write it as in 3=85")
    return dict(pair.split("=", 1) for pair in pairs)


def _share(value: object, doubtful_up_to: float = 1) -> float:
    """With its sign, or without, unless it could then be meant as a fraction."""
    try:
        number = float(_text(value).replace(",", ".").strip().removesuffix("%"))
    except ValueError:
        number = float("nan")
    if not isfinite(number):
        raise ValueError(f"give a percentage, such as 10, and not {str(value)[:40]!r}")
    if 0 < number <= doubtful_up_to and "%" not in str(value):
        raise ValueError(f"that could be {number:g}% or {100 * number:g}%. Write which, with its sign")
    return number


_CHECKS: dict[object, Callable[[Any], object]] = {
    Kind.FILE: path,
    Kind.TABLE: _table,
    Kind.DATA: lambda value: path(value) if isinstance(value, str | PathLike) else value,
    Kind.VALUE: _text,
    Kind.VALUES: _texts,
    Kind.LIST: _list,
    Kind.WORD: lambda value: _text(value).strip().lower(),
    Kind.BY_ITEM: _by_item,
    Kind.PAIRS: _pairs,
    Kind.COUNT: lambda value: _adapter(PositiveInt).validate_python(value),
    Kind.SHARE: _share,
    Kind.SMALL_SHARE: lambda value: _share(value, 0.49),
}
