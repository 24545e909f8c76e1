"""The errors that users see, and how a message names a field of a request in the words of whoever is asking."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

# The commands take these once for each value.
_SINGULARS = (
    "score_columns",
    "earlier_score_columns",
    "scored_items",
    "grades",
    "groups",
    "weights",
    "signals",
    "text_columns",
)
_OTHERWISE = {"confirm": "--yes", "n": "-n", "in_groups": "--groups"}
MAX_CELL_CHARACTERS = 60


def as_flag(field: str) -> str:
    """The command line's option for a field."""
    name = field.removesuffix("s") if field in _SINGULARS else field
    return _OTHERWISE.get(field) or "--" + name.replace("_", "-")


Naming = Callable[[str], str]
_of_the_call: ContextVar[Naming | None] = ContextVar("naming", default=None)
_of_the_process: Naming = as_flag


def option(field: str) -> str:
    """A field's name for a message: `--id-column` in a command, `id_column=` in Python, and its label on a page."""
    return (_of_the_call.get() or _of_the_process)(field)


def name_fields_by(naming: Naming) -> None:
    """From now on, in every thread of this process."""
    global _of_the_process
    _of_the_process = naming


@contextmanager
def naming_fields_by(naming: Naming) -> Iterator[None]:
    token = _of_the_call.set(naming)
    try:
        yield
    finally:
        _of_the_call.reset(token)


class AnnotateError(Exception):
    """Bad input or a refused action. The message is written for the user, and nothing was changed.

    `field` names the argument that would put it right, where there is one.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class NotInItem(AnnotateError):
    """The item has nothing for a change to act on, though another of the test's items may have."""


class Unconfirmed(AnnotateError):
    """A change that waits for the person's yes. `rows`, under a header, have each id with its old and new score.

    A fourth column has the answer, where the person is to look at it.
    """

    def __init__(self, question: str, rows: Sequence[Sequence[str]] = ()) -> None:
        first = "; ".join(f"{name} from {was} to {now}" for name, was, now, *_ in rows[1:11])
        listed = f" They {'begin with' if rows[11:] else 'are'} {first}." if first else ""
        super().__init__(f"{question}{listed} Nothing was changed. To go ahead, add {option('confirm')}.", "confirm")
        self.question, self.rows = question, rows
        # Whoever made the call may say how to repeat it with a yes to just this question.
        self.go_ahead: Callable[[], object] | None = None


def start_of(text: str, length: int = MAX_CELL_CHARACTERS) -> str:
    """On one line, without the control characters that a terminal would obey."""
    line = "".join(filter(str.isprintable, " ".join(text[: 10 * length].split())))
    return line if len(line) <= length else line[: length - 1] + "…"


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
