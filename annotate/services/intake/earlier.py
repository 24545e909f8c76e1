"""What a new project starts from: a saved model, or a table of essays that were scored before."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path

from annotate.domain import Rubric, plain
from annotate.engine import learner, sampling
from annotate.engine.models import Recipe
from annotate.errors import AnnotateError, naming_fields_by, option
from annotate.files import Source
from annotate.files.columns import NO_ID, Columns, Habits, find_columns
from annotate.files.essays import all_essays
from annotate.files.reading import read_export
from annotate.files.scores import scores_of
from annotate.services.training import saved_model
from annotate.services.training.saved_model import Saved
from annotate.store import Database, projects, starts

# A model is made of a random sample of a longer table.
FEWEST_SCORES, MOST_SCORES = 20, 4000
NOT_TRUSTED = "It is not trusted on that: fresh random reads check it and correct it."


@dataclass(frozen=True)
class Start:
    """It has a `model`, or else `texts` with their `points`. `about` says what was understood."""

    name: str
    about: str
    model: Saved | None = None
    texts: Sequence[str] = ()
    points: Sequence[Sequence[int | None]] = ()

    @classmethod
    def of_model(cls, file: str, model: Saved) -> "Start":
        return cls(Path(file).name, f"Starts from {Path(file).name}. {model} {NOT_TRUSTED}", model)

    @classmethod
    def of_table(
        cls, source: Source, rubric: Rubric, text_column: str | None = None, score_columns: Sequence[str | None] = ()
    ) -> "Start":
        """Of one of our own exports, only the scores that people gave count."""
        with _as_earlier_columns():
            table = read_export(source, [text_column, *score_columns])
            at = find_columns(table, NO_ID, text_column).text
            texts = [essay.text for essay in all_essays(table, Columns(None, at))]
            file = scores_of(table, rubric, NO_ID, score_columns, False, Habits())
        marks = [mark for mark in file.marks if mark.points and None not in mark.points]
        scored = [texts[int(mark.essay_id) - 1] for mark in marks]
        kept = sampling.units(scored, 0)[0][:MOST_SCORES].tolist() if scored else []
        if len(kept) < FEWEST_SCORES:
            raise source.error(
                f"it has {len(kept)} different essays with a person's score, and {FEWEST_SCORES} are needed"
            )
        name, columns = Path(source.name).name, ", ".join(map(repr, file.score_columns))
        about = (
            f"Starts from a model of {len(kept):,} scored essays in {name}, from the columns {table.listing([at])} and "
            f"{columns}. Fresh random reads check it and correct it."
        )
        return cls(name, about, None, [scored[row] for row in kept], [marks[row].points for row in kept])

    @property
    def recipe(self) -> str:
        """The model that a project goes on with, unless it names one."""
        recipe = self.model.about.recipe if self.model else learner.DEFAULT_MODEL
        return recipe if Recipe.parse(recipe).takes_signals else learner.DEFAULT_MODEL

    def doubts(self, rubric: Rubric) -> Iterator[str]:
        for old, new in zip(self.model.rubric.traits if self.model else (), rubric.traits, strict=False):
            if old.scale != new.scale:
                yield (
                    f"The earlier model's scale{rubric.about(new)} is {old.scale}, and this project's is {new.scale}. "
                    "Its scores are stretched to fit, lowest to lowest and highest to highest."
                )

    def check(self, rubric: Rubric, model: str) -> None:
        if not Recipe.parse(model).takes_signals:
            raise AnnotateError(f"Only gp and gp-reader can start from an earlier model, and not {model}.")
        old = self.model.rubric if self.model else rubric
        if list(map(plain, old.columns)) != list(map(plain, rubric.columns)):
            had, has = (", ".join(trait.name for trait in each.traits) for each in (old, rubric))
            raise AnnotateError(f"The earlier model scores {had}, and this rubric has {has}. Give it the same traits.")

    def store(self, db: Database, project_id: int) -> None:
        projects.update(db, project_id, started_from=self.name)
        if self.model:
            starts.add(db, project_id, saved_model.dump([self.model]), None)
        else:
            starts.add(db, project_id, None, json.dumps({"texts": self.texts, "points": self.points}))


@contextmanager
def _as_earlier_columns() -> Iterator[None]:
    """The readers' errors name the fields of the project's own table, and the earlier one has others."""
    fields, outside = {name: f"earlier_{name}" for name in ("text_column", "score_columns")}, copy_context()
    try:
        with naming_fields_by(lambda field: outside.run(option, fields.get(field, field))):
            yield
    except AnnotateError as error:
        error.field = fields.get(error.field or "", error.field)
        raise


def with_rubric(
    source: Source | None,
    rubric_of: Callable[[Rubric | None], Rubric],
    item: str | None = None,
    text_column: str | None = None,
    score_columns: Sequence[str | None] = (),
) -> tuple[Start | None, Rubric]:
    """A saved model offers its rubric to `rubric_of`, and a table needs one. `item` chooses among a test's models."""
    if source is None:
        if text_column or score_columns:
            raise AnnotateError(
                f"Those columns are of a table of earlier essays. Name that file with {option('start_from')}.",
                "start_from",
            )
        return None, rubric_of(None)
    if saved_model.looks_like_one(source):
        several = saved_model.read(source)
        model = saved_model.choose(several, item if len(several) > 1 else None, source.name, "earlier_item")
        return Start.of_model(source.name, model), rubric_of(model.rubric)
    rubric = rubric_of(None)
    return Start.of_table(source, rubric, text_column, score_columns), rubric
