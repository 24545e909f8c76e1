"""The items that an operation works on, and how it looks at them and changes them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import ClassVar, Concatenate, ParamSpec, Self, TypeVar

from annotate.domain import Project
from annotate.errors import AnnotateError, Unconfirmed, option
from annotate.services import lanes, worker
from annotate.services.changes import AssessmentEdit, Consent, Edit, Outcome, editing_items
from annotate.services.exports.formats import NOTHING, ROUNDS, SCORES
from annotate.services.inline_jobs import InlineJobs
from annotate.services.reads import Ledger, ledger_cache, scorebook
from annotate.store import Database, Store, projects

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Act = Callable[Concatenate[Edit, Arguments], None]


@dataclass(frozen=True)
class Scope:
    """One project, or one item of a test. A subclass may cover several items.

    `actor` is named in the log. Without `here`, the work that follows a change is left to the server's workers.
    """

    store: Store
    id: int
    actor: str
    here: InlineJobs | None = None
    agreed: Consent = False

    noun: ClassVar[str] = "project"

    def confirming(self, agreed: Consent) -> Self:
        """With the person's yes to a change that would move scores which are out, or has a cost that it names."""
        return replace(self, agreed=agreed)

    @property
    def key(self) -> str:
        """A project and a test can have the same id, but not the same key."""
        return f"{self.noun}-{self.id}"

    @property
    def project_ids(self) -> list[int]:
        return [self.id]

    @property
    def projects(self) -> list[Project]:
        with self.store.reading() as db:
            return self._items_in(db)

    @property
    def project(self) -> Project:
        """The only item. What needs it is refused for a test of several."""
        return self._query(lambda _, project: project)

    def _items_in(self, db: Database) -> list[Project]:
        return [projects.get(db, self.id)]

    def need_one_item(self) -> None:
        self._query(lambda *_: None)

    # Looking

    def _query(
        self,
        ask: Callable[Concatenate[Database, Project, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        with self.store.reading() as db:
            if len(items := self._items_in(db)) > 1:
                raise which_item(items)
            return ask(db, items[0], *args, **kwargs)

    def _query_each(self, ask: Callable[[Database, Project], Result]) -> list[Result]:
        with self.store.reading() as db:
            return [ask(db, item) for item in self._items_in(db)]

    def _look(
        self,
        ask: Callable[Concatenate[Database, Ledger, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """The ledger is loaded once, and all that is asked sees the state that it saw."""
        return self._query(lambda db, project: ask(db, ledger_cache.ledger(self.store, db, project), *args, **kwargs))

    def _show_scores(self, ask: Callable[[Database, Ledger], Result]) -> Result:
        """A settled score that the lead has seen may be passed on, so it counts as out."""
        shown = self._look(ask)
        scorebook.note_as_out(self.store, self.project)
        return shown

    # Changing

    def _editing(self) -> AbstractContextManager[AssessmentEdit]:
        return editing_items(self.store, self.project_ids, self.actor, self.agreed)

    def _change(self, act: Callable[[AssessmentEdit], object]) -> Outcome:
        """One transaction, and then the work that follows from it."""
        with self._offering(lambda agreed: agreed._change(act)), self._editing() as edit:
            act(edit)
        self._follow_up()
        return edit.outcome

    def _change_each(self, act: Act[Arguments], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        return self._change(lambda edit: edit.each(act, *args, **kwargs))

    def _move_each(self, act: Act[Arguments], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        """For a change that may move scores which are out."""

        def asking(edit: AssessmentEdit) -> None:
            with self._asking(edit):
                edit.each(act, *args, **kwargs)

        return self._change(asking)

    def _asking(self, edit: AssessmentEdit) -> AbstractContextManager[object]:
        """Around a change that may move more than the items' own scores."""
        return nullcontext()

    @contextmanager
    def _offering(self, again: Callable[[Self], object]) -> Iterator[None]:
        """If the change inside asks a question, `again` can repeat it with a yes to just that."""
        try:
            yield
        except Unconfirmed as error:
            question = error
            question.go_ahead = lambda: again(self.confirming(question))
            raise

    # The work before and after

    def _after(self, needs: str) -> Self:
        """Once this is up to date."""
        if self.here:
            self.here.before_output(self.store, *self.project_ids, needs=needs)
        return self

    def _score_if_possible(self) -> None:
        """For what must work even while the model does not."""
        with suppress(AnnotateError):
            self._after(SCORES)

    def _finish_watching(self) -> None:
        """The watch list must have seen what is about to go."""
        for project_id in self.project_ids if self.here and not self.store.is_read_only else ():
            worker.catch_up(self.store, project_id, lanes.WATCH)

    def _follow_up(self, needs: str = ROUNDS) -> None:
        if self.here:
            self.here.after_change(self.store, *self.project_ids, needs=needs)


# These make a method of a function. `after` says what must be up to date first.


def queries(
    ask: Callable[Concatenate[Database, Project, Arguments], Result],
) -> Callable[Concatenate[Scope, Arguments], Result]:
    return lambda scope, /, *args, **kwargs: scope._query(ask, *args, **kwargs)


def looks_at(
    ask: Callable[Concatenate[Database, Ledger, Arguments], Result], after: str = NOTHING
) -> Callable[Concatenate[Scope, Arguments], Result]:
    return lambda scope, /, *args, **kwargs: scope._after(after)._look(ask, *args, **kwargs)


def changes_all(
    act: Callable[Concatenate[AssessmentEdit, Arguments], object], after: str = NOTHING
) -> Callable[Concatenate[Scope, Arguments], Outcome]:
    return lambda scope, /, *args, **kwargs: scope._after(after)._change(lambda edit: act(edit, *args, **kwargs))


def changes_each(act: Act[Arguments], after: str = NOTHING) -> Callable[Concatenate[Scope, Arguments], Outcome]:
    return lambda scope, /, *args, **kwargs: scope._after(after)._change_each(act, *args, **kwargs)


def moves_each(act: Act[Arguments], after: str = NOTHING) -> Callable[Concatenate[Scope, Arguments], Outcome]:
    return lambda scope, /, *args, **kwargs: scope._after(after)._move_each(act, *args, **kwargs)


def revises(act: Act[Arguments]) -> Callable[Concatenate[Scope, Arguments], Outcome]:
    """For one item's key points. Changes to those come several at a time, so the model learns only when needed."""

    def method(scope: Scope, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        scope.need_one_item()
        return replace(scope, here=None)._change_each(act, *args, **kwargs)

    return method


def changes_one(act: Act[Arguments], after: str = NOTHING) -> Callable[Concatenate[Scope, Arguments], Outcome]:
    """For one student's answer. Its item has to be named only if the change would fit several."""

    def where_it_fits(edit: AssessmentEdit, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        if len(fitting := edit.each(act, *args, **kwargs)) > 1:
            raise which_item([item.project for item in fitting])

    return changes_all(where_it_fits, after)


def which_item(among: list[Project]) -> AnnotateError:
    names = ", ".join(repr(item.short_name) for item in among)
    return AnnotateError(f"That is done for one item at a time. Choose with {option('item')} from {names}.", "item")
