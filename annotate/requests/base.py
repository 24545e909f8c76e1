"""How a request is declared, and the fields that many requests share."""

from dataclasses import MISSING, dataclass, fields
from enum import Enum, auto
from inspect import cleandoc
from typing import Annotated, Any, NamedTuple, dataclass_transform, get_args

from annotate.errors import AnnotateError, option


class Kind(Enum):
    """A field that takes more than one Python type. `api/arguments.py` checks each kind."""

    FILE = auto()
    TABLE = auto()  # A file, or a DataFrame.
    DATA = auto()  # Those, or whatever else the operation says.
    VALUE = auto()  # An id or a score, which a program may well have as a number.
    VALUES = auto()  # One or several. A command takes the option once for each.
    LIST = auto()  # One or several. A command takes them with commas.
    WORD = auto()  # One of a few, in any case.
    BY_ITEM = auto()  # One value for all items, a list in their order, or a value for each by name.
    PAIRS = auto()  # A dict. A command takes KEY=VALUE once for each.
    COUNT = auto()  # A whole number from 1.
    SMALL_SHARE = auto()  # A percentage that is never as much as half.
    SHARE = auto()  # A percentage, which must not be mistaken for a fraction.


File = Annotated[Any, Kind.FILE]
Table = Annotated[Any, Kind.TABLE]
Data = Annotated[Any, Kind.DATA]
Value = Annotated[Any, Kind.VALUE]
Values = Annotated[Any, Kind.VALUES]
List = Annotated[Any, Kind.LIST]
Word = Annotated[Any, Kind.WORD]
ByItem = Annotated[Any, Kind.BY_ITEM]
Pairs = Annotated[Any, Kind.PAIRS]
Count = Annotated[Any, Kind.COUNT]
Share = Annotated[Any, Kind.SHARE]
SmallShare = Annotated[Any, Kind.SMALL_SHARE]


class Field(NamedTuple):
    """`kind` is a `Kind`, or a plain type."""

    name: str
    kind: Any
    meaning: str
    default: Any
    is_positional: bool

    @property
    def is_required(self) -> bool:
        return self.default is MISSING


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Request:
    """Each subclass is a dataclass. A field is `name: Annotated[kind, "What it means."] = default`.

    They share these methods, since generating some for each would slow every command.
    """

    def __init_subclass__(cls, kw_only: bool = True) -> None:
        summary = cls.__doc__
        cls.__doc__ = cls.__name__  # Or `dataclass` would take time to make one up.
        dataclass(init=False, kw_only=kw_only, repr=False, eq=False)(cls).__doc__ = summary

    def __init__(self, **values: object) -> None:
        vars(self).update(values)
        self.__post_init__()

    def __post_init__(self) -> None:
        """Refuse fields that do not go together."""

    def at_most_one_of(self, *names: str) -> None:
        if sum(_is_given(getattr(self, name)) for name in names) > 1:
            *others, last = map(option, names)
            raise AnnotateError(f"Give only one of {', '.join(others)} and {last}.", names[-1])


def _is_given(value: object) -> bool:
    """A DataFrame has no truth of its own."""
    return hasattr(value, "columns") or bool(value)


def summary_of(request: Any) -> str:
    """What it asks for. One that only holds fields for others says nothing."""
    return cleandoc(request.__doc__ or "")


def fields_of(request: Any) -> list[Field]:
    """Those that may be given by position come first, and those that it shares with other requests last."""
    declared = [name for owner in request.__mro__ for name in vars(owner).get("__annotations__", {})]
    described = []
    for field in fields(request):
        *_, kind, meaning = get_args(field.type)
        described.append(Field(field.name, kind, meaning, field.default, not field.kw_only))
    return sorted(described, key=lambda field: (not field.is_positional, declared.index(field.name)))


Preview = Annotated[bool, "Say what was understood, and store nothing."]
Seed = Annotated[int, "The same seed gives the same draws."]
IdColumn = Annotated[str | None, "The column of ids, where it is not found by itself."]
TextColumn = Annotated[str | None, "The column of essays, where it is not found by itself."]
ScoreColumns = Annotated[Values, "The column of scores, where it is not found by itself. Give one for each trait."]
Groups = Annotated[Values, "A column of subgroups. Give as many as you like."]


class ReadsTable(Request):
    encoding: Annotated[str | None, "Where letters come out wrong; such as cp1250 or gbk."] = None
    sheet: Annotated[str | None, "For a workbook or a zip with several tables."] = None


class ReadsAnswers(ReadsTable):
    id_column: IdColumn = None
    attempts: Annotated[Word, "latest or first: which of a student's attempts to keep."] = None
    words_only: Annotated[bool, "Pictures do not count, so an essay that has some is scored like any other."] = False
    keep_template: Annotated[bool, "Leave in the lines that the whole class has in common."] = False


class ReadsEssays(ReadsAnswers):
    text_column: TextColumn = None
    one_per: Annotated[Word, "file or folder: what is one student's, in a zip or a folder."] = None
    question: Annotated[Value, "Take only the answers to this one: its number, or some words."] = None


class GivesTable(Request):
    out: Annotated[File, "Write the table to this .csv or .xlsx file."] = None


class Confirmable(Request):
    confirm: Annotated[bool, "Agree to what it has listed, such as scores that would change."] = False


class RunsInParallel(Request):
    jobs: Annotated[Count, "How many processes. A command uses every core, and Python one, unless you say."] = None
    scheduler: Annotated[str | None, "The address of a Dask cluster to run on."] = None


class Rounds(Request):
    strategy: Annotated[Word, "How batches are picked. `methods` lists the strategies."] = None
    model: Annotated[str | None, "What scores the essays. `methods` lists the models."] = None
    batch_size: Annotated[int | None, "Training essays in each round; at first 25."] = None


class Aim(Request):
    qwk: Annotated[float | None, "The QWK to show. Alone, it keeps the kind of goal, or in a test is the total's."] = (
        None
    )
    of: Annotated[Word, "The kind of goal: standard, delivered, machine or total. In a test, also items."] = None
    differ: Annotated[
        SmallShare, "The goal: at most this percentage of students get another score than a person's."
    ] = None
    budget: Annotated[int | None, "Reads in all; 0 for no limit."] = None
