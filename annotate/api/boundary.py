"""What crosses between a program and Annotate: checked arguments in, DataFrames and one kind of error out."""

import re
import warnings
from collections.abc import Callable, Mapping
from functools import wraps
from os import PathLike, fspath
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec, TypeAlias, TypeVar

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, ConfigDict, ValidationError, validate_call

from annotate.errors import AnnotateError
from annotate.files.frames import FrameSource, as_cell
from annotate.files.source import Source
from annotate.files.writing import Sheet
from annotate.project.catching_up import Here

ACTOR = "Python"
HERE = Here(warn=lambda text: warnings.warn(text, stacklevel=2))

# Messages name the command line's options. These have another name here than the option's own.
_KEYWORDS = {
    "--earlier-score-column": "earlier_score_columns=",
    "--scored-item": "scored_items=",
    "--test": "create_test() or test()",
    "--yes": "confirm=True",
    "--score-column": "score_columns=",
    "--project": "a name",
    "--grade": "grades=",
}
_OPTION = re.compile(r"(?<![\w'-])--[a-z]+(-[a-z]+)*")

Given = ParamSpec("Given")
Result = TypeVar("Result")


def _path(given: object) -> str:
    path = fspath(given) if isinstance(given, str | PathLike) else None
    if not isinstance(path, str) or "\0" in path:
        raise ValueError("give the path of a file")
    return path


def _text(given: object) -> str:
    if not pd.api.types.is_scalar(given):
        raise ValueError("give one value")
    return as_cell(given)


def _table(given: object) -> object:
    if not isinstance(given, str | PathLike | pd.DataFrame):
        raise ValueError("give a DataFrame, or the path of a file")
    return given if isinstance(given, pd.DataFrame) else _path(given)


def _listed(given: Any) -> list[Any]:
    return [given] if pd.api.types.is_scalar(given) else list(given) if pd.api.types.is_list_like(given) else given


def _by_item(given: Any) -> dict[str, str] | list[str]:
    def text(value: object) -> str:
        return _path(value) if isinstance(value, PathLike) else _text(value)

    if isinstance(given, Mapping | pd.Series):
        return {_text(item): text(value) for item, value in given.items()}
    return list(map(text, given if pd.api.types.is_list_like(given) else [given]))


if TYPE_CHECKING:
    File: TypeAlias = str | PathLike[str]
    Table: TypeAlias = File | pd.DataFrame
    Value: TypeAlias = str | float
    Values: TypeAlias = Any
    ByItem: TypeAlias = Any
else:
    File = Annotated[Any, AfterValidator(_path)]
    Table = Annotated[Any, AfterValidator(_table)]
    # An id or a score, which a program may well have as a number; and one or several of them.
    Value = Annotated[Any, AfterValidator(_text)]
    Values = Annotated[list[Value], BeforeValidator(_listed)]
    ByItem = Annotated[Any, AfterValidator(_by_item)]


def public(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Check the arguments against their annotations, so that bad input of any kind raises AnnotateError."""
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True, defer_build=True))(function)

    @wraps(function)
    def call(*given: Given.args, **named: Given.kwargs) -> Result:
        try:
            return checked(*given, **named)
        except ValidationError as error:
            fault = error.errors()[0]
            where = fault["loc"][0]
            name = where if isinstance(where, str) else function.__code__.co_varnames[where : where + 1]
            cause = fault["msg"].removeprefix("Value error, ")
            raise AnnotateError(f"{function.__name__}(), {''.join(name)}: {cause[0].lower()}{cause[1:]}.") from None
        except UnicodeEncodeError as error:  # A lone surrogate, which no file name or database can hold.
            raise AnnotateError(f"{function.__name__}(): {error.object[:40]!a} is not valid text.") from None
        except AnnotateError as error:
            error.args = (_OPTION.sub(lambda option: _keyword(option[0]), str(error)),)
            raise

    return call


def source_of(
    table: Table,
    encoding: str | None = None,
    sheet: str | None = None,
    one_per: str | None = None,
    attempts: str | None = None,
    question: str | float | None = None,
) -> Source:
    asked = None if question is None else as_cell(question)
    if isinstance(table, pd.DataFrame):
        return FrameSource("DataFrame", attempts=attempts, question=asked, frame=table)
    try:
        return Source(_path(table), None, encoding, sheet, one_per=one_per, attempts=attempts, question=asked)
    except ValueError:
        raise AnnotateError(f"{table!r} is not the path of a file.") from None


def by_id(given: object, what: str) -> list[tuple[str, Any]]:
    if not isinstance(given, Mapping | pd.Series):
        raise AnnotateError(f"Give the {what} as a dict or Series by essay id, a DataFrame, or the path of a file.")
    return [(as_cell(essay_id), value) for essay_id, value in given.items()]


def frame(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.columns))


def _keyword(option: str) -> str:
    return _KEYWORDS.get(option, option[2:].replace("-", "_") + "=")
