"""How a test's total is added up, which goes with its saved model to the next term."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field, TypeAdapter

from annotate.domain.rubric import MAX_WEIGHT, plain
from annotate.errors import AnnotateError
from annotate.files.answers import Layout, listing
from annotate.files.source import ZIP_DAMAGE, Source
from annotate.files.table import Table
from annotate.services.exams import roll
from annotate.services.exams.roll import item_of
from annotate.services.exports import model_file
from annotate.services.training import saved_model
from annotate.store import exams, projects
from annotate.store.database import Store

MEMBER, MAX_BYTES = "total.json", 10**7
Weight = Annotated[Decimal, Field(ge=0, le=MAX_WEIGHT)]


@dataclass(frozen=True)
class Total:
    """The weights of the `written` items and of those `scored` elsewhere. This is a stored format.

    `headings` has what each written item was called in full.
    """

    written: dict[str, Weight]
    scored: dict[str, Weight]
    headings: dict[str, Sequence[str | None]]

    def weights(self, headings: Sequence[str]) -> dict[str, Decimal]:
        """By heading, for those of this term's items that it has."""
        earlier = self.written | self.scored
        return {heading: earlier[name] for heading, name in self._names(headings).items()}

    def lacking(self, headings: Sequence[str]) -> list[str]:
        """Its items that counted, and are not among these."""
        kept = self._names(headings).values()
        return [name for name, weight in (self.written | self.scored).items() if weight and name not in kept]

    def scored_among(self, choices: Sequence[str]) -> list[str]:
        return [choice for choice, name in self._names(choices).items() if name in self.scored]

    def _names(self, headings: Sequence[str]) -> dict[str, str]:
        known = {name: self.headings.get(name, ()) for name in (*self.written, *self.scored)}
        return {heading: name for heading in headings if (name := roll.by_heading(heading, known))}


_TOTAL = TypeAdapter(Total)


def dump(store: Store, exam_id: int) -> bytes:
    """The file of the items' models, with one more member."""
    with store.reading() as db:
        items = {item.short_name: item for item in projects.of_exam(db, exam_id)}
        exam, scorable = exams.get(db, exam_id), roll.scorable(db, exam_id)
    models = []
    for item in scorable:
        try:
            models.append(model_file.of_project(store, item))
        except AnnotateError as error:
            raise AnnotateError(f"{item.short_name}: {error}") from None
    written = {name: item_of(each).weight for name, each in items.items()}
    total = Total(written, dict(exam.scored_items), dict(roll.in_full(items)))
    with zipfile.ZipFile(buffer := io.BytesIO(saved_model.dump(models)), "a") as archive:
        archive.writestr(zipfile.ZipInfo(MEMBER), _TOTAL.dump_json(total), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read(source: Source | None) -> Total | None:
    """None for the file of one project, or one that an earlier release saved."""
    if source is None or not saved_model.looks_like_one(source):
        return None
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            if MEMBER not in archive.namelist():
                return None
            source.check_unpacked_size(archive, MAX_BYTES, MEMBER)
            return _TOTAL.validate_json(archive.read(MEMBER))
    except ZIP_DAMAGE:
        raise source.error("it is damaged. Make it again with `annotate save-model`, or copy it again") from None


def with_scored_items(layout: Layout, table: Table, total: Total | None) -> Layout:
    """Last term's items from elsewhere count again, where this table has them."""
    if total is None:
        return layout
    choices = list(table.columns)
    if layout.item_column:
        at = table.column(layout.item_column)
        choices += dict.fromkeys(row.cells[at].strip() for row in table.rows())
    named = {plain(each) for each in layout.headings if each}
    more = {plain(each): each for each in total.scored_among(choices) if plain(each) not in named}
    return replace(layout, scored=(*layout.scored, *more.values()))


def cautions(total: Total | None, headings: Sequence[str]) -> list[str]:
    if total is None:
        return ["The earlier file has no weights, so check them. Save last term's model again, and it will have."]
    if lacking := total.lacking(headings):
        return [f"Items that were in the earlier total, and are not in this one: {listing(lacking)}."]
    return []
