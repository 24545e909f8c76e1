"""Which essay each row of a score file is about, and whether the file is what it seems."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from annotate.domain import Entry, Project, plain
from annotate.errors import AnnotateError, some
from annotate.files.scores import Mark, ScoreFile
from annotate.lms.moodle import participant_number
from annotate.lms.names import bare_id
from annotate.services.reads.masking import BLOCK
from annotate.services.receipts import Doubt
from annotate.store import Database, essays, projects, resubmissions, rounds, uploads

# Two people may well agree on every one of fewer scores.
MIN_ROWS_TO_BE_A_COPY = 5
ALIKE = 0.85


class Row(NamedTuple):
    entry: Entry
    mark: Mark


def match(db: Database, project_id: int, file: ScoreFile) -> list[Row]:
    """The marks that say something. A row names its essay by the lead's id or the blind one."""
    unlisted = [*essays.stand_ins(db, project_id), *resubmissions.earlier_versions(db, project_id)]
    entries, marks = [*essays.entries(db, project_id), *unlisted], file.marks
    by_name = {entry.blind_name: entry for entry in entries} | {entry.name: entry for entry in entries}
    by_name = {participant_number(bare_id(entry.name)): entry for entry in entries} | by_name
    rows: dict[tuple[object, ...], Row] = {}
    for mark in marks:
        if mark.is_empty:
            continue
        entry = by_name.get(mark.essay_id) or by_name.get(participant_number(bare_id(mark.essay_id)))
        if file.is_of_the_class and (entry is None or entry.is_blank):
            continue
        if entry is None:
            raise AnnotateError(f"{mark.where}: {_unknown(mark.essay_id, entries)}.")
        if entry.is_blank and not mark.purpose:
            raise AnnotateError(
                f"{mark.where}: the essay {mark.essay_id!r} is blank, so nobody reads it. Leave its score out, and "
                "give all blanks a score or a code at once: under Essays, or with `annotate blanks`."
            )
        first = rows.setdefault((entry.id, mark.scorer, mark.purpose), Row(entry, mark)).mark
        if first is not mark:
            raise AnnotateError(f"{mark.where}: the id {mark.essay_id!r} is also in {first.where.rpartition(', ')[2]}.")
    if not rows:
        where = marks[0].where.rpartition(", ")[0] if marks else ""
        lack = "in it" if all(mark.is_empty for mark in marks) else "for this project's essays; check the ids"
        raise AnnotateError(f"{where or 'The table'} has no scores {lack}.")
    texts = essays.texts(db, [row.entry.id for row in rows.values()])
    for (_, mark), text in zip(rows.values(), texts, strict=True):
        unmasked = mark.text.partition(BLOCK)[0]
        # The file may still have the class's template around the essay.
        if (
            text
            and not _letters(text).startswith(_letters(unmasked))
            and text.strip().partition("\n")[0] not in mark.text
        ):
            raise AnnotateError(f"{mark.where}: this project's essay {mark.essay_id!r} has another text.")
    return list(rows.values())


def digest(rows: Sequence[Row]) -> str:
    """The same for the same scores, however the file was saved."""
    given = sorted(repr((entry.id, mark.points, mark.code)) for entry, mark in rows)
    return hashlib.sha256("".join(given).encode()).hexdigest()


def doubts(
    db: Database, project: Project, rows: Sequence[Row], unasked: Sequence[Row], scorer: str, is_of_a_test: bool
) -> Iterator[Doubt]:
    """`unasked` are the rows that became new reads of essays which were in no batch."""
    # A file that has the essays too was checked against them, and the items of a test all begin with the same ids.
    is_sure = is_of_a_test or (project.item is not None and all(row.mark.text for row in rows))
    project_id, may_be_another = project.id, not is_sure and (unasked or len(rows) >= MIN_ROWS_TO_BE_A_COPY)
    other = _project_of_batch(db, project_id, rows) if may_be_another else None
    if other and not unasked:
        yield Doubt(f"These ids are also a batch of the project {other!r}, so check which essays these scores are for.")
    if unasked:
        names = some([repr(row.entry.name) for row in unasked])
        text = f"Rows for essays that are not in the open batch: {len(unasked):,} of {len(rows):,} ({names})."
        yield Doubt(f"{text} These ids are a batch of the project {other!r}.", grave=True) if other else Doubt(text)
    own = digest(rows)
    for earlier in uploads.of_project(db, project_id) if len(rows) >= MIN_ROWS_TO_BE_A_COPY else ():
        if earlier.digest == own and not earlier.undone and earlier.scorer.casefold() != scorer.casefold():
            text = (
                f"Exactly these scores were recorded for {earlier.scorer!r}, in upload {earlier.number}. Under another "
                "name they count as second reads that agree perfectly."
            )
            yield Doubt(text, grave=bool(unasked) and _could_be_one_name(scorer, earlier.scorer))
            return


def _project_of_batch(db: Database, project_id: int, rows: Sequence[Row]) -> str | None:
    """Another project that asked for scores of just such ids, and has other essays under them."""
    names = [row.mark.essay_id for row in rows]
    own_texts = essays.texts(db, [row.entry.id for row in rows])
    for other in rounds.elsewhere_with_all(db, project_id, set(names)):
        if essays.texts(db, [essays.named(db, other, name).id for name in names]) != own_texts:
            return projects.get(db, other).name
    return None


def _could_be_one_name(one: str, other: str) -> bool:
    """`Acme` and `Acme Scoring`, or a typo. `Rater 1` and `Rater 2` are two."""
    short, long = sorted((plain(one), plain(other)), key=len)
    return short in long or (short[:-1] != long[:-1] and SequenceMatcher(None, short, long).ratio() >= ALIKE)


def _letters(text: str) -> str:
    """The start of a text, without what a trip through a spreadsheet or another encoding can change."""
    return re.sub(r"[^a-z]+", "", text[:2000].encode("ascii", "ignore").decode().lower())[:40]


def _unknown(name: str, entries: Sequence[Entry]) -> str:
    padded = next((entry.name for entry in entries if name and entry.name.lstrip("0") == name), None)
    hint = f"; a spreadsheet may have dropped the zeros of {padded!r}, which .xlsx files keep" if padded else ""
    return f"no essay has the id {name!r}{hint}"
