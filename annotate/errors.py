"""The errors that users see."""

from collections.abc import Callable, Sequence


class AnnotateError(Exception):
    """Bad input or a refused action. The message is written for the user, and nothing was changed."""


class Unconfirmed(AnnotateError):
    """A change that waits for the person's yes. `rows`, under a header, have each id with its old and new score."""

    def __init__(self, question: str, rows: Sequence[Sequence[str]] = ()) -> None:
        first = "; ".join(f"{name} from {was} to {now}" for name, was, now in rows[1:11])
        listed = f" They {'begin with' if rows[11:] else 'are'} {first}." if first else ""
        super().__init__(f"{question}{listed} Nothing was changed. To go ahead, add --yes.")
        self.question, self.rows = question, rows
        # Whoever made the call may say how to repeat it with a yes to just this question.
        self.go_ahead: Callable[[], str] | None = None
