"""Outside numbers for a project's essays."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotate.arrays import Floats
from annotate.store.database import Database, insert

NO_UPLOAD = 0


class Attached(NamedTuple):
    """A signal as a model knows it. With no `trait`, it serves all."""

    id: int
    name: str
    trait: int | None
    revision: int


class Listed(NamedTuple):
    """`llm` names the language model that gave its numbers, if one did. `essays` have a number."""

    id: int
    name: str
    trait: int | None
    llm: str | None
    caution: str
    essays: int


def attached(db: Database, project_id: int) -> tuple[Attached, ...]:
    sql = "SELECT id, name, trait, revision FROM signals WHERE project_id = ? ORDER BY id"
    return tuple(db.records(Attached, sql, project_id))


def listed(db: Database, project_id: int) -> list[Listed]:
    sql = """SELECT id, name, trait, llm, caution,
                    (SELECT count(DISTINCT essay_id) FROM signal_values WHERE signal_id = signals.id
                     AND essay_id NOT IN (SELECT id FROM essays WHERE project_id = ?1 AND removed))
             FROM signals WHERE project_id = ?1 ORDER BY id"""
    return db.records(Listed, sql, project_id)


def add(db: Database, project_id: int, name: str, trait: int | None = None, **origin: str) -> int:
    """The `origin` of a language model's is its name, `llm`, and the `request` of its replies."""
    return insert(db, "signals", project_id=project_id, name=name, trait=trait, **origin)


def remove(db: Database, signal_id: int) -> None:
    db.execute("DELETE FROM signals WHERE id = ?", [signal_id])


def put_values(db: Database, signal_id: int, values: Iterable[tuple[int, float]], upload_id: int = NO_UPLOAD) -> None:
    """By the essays' ids. The model takes them in at the next `revise`."""
    rows = ((essay_id, signal_id, upload_id, value) for essay_id, value in values)
    db.conn.executemany("INSERT OR REPLACE INTO signal_values VALUES (?, ?, ?, ?)", rows)


def revise(db: Database, signal_id: int, caution: str = "") -> None:
    sql = "UPDATE signals SET revision = revision + 1, caution = coalesce(nullif(?, ''), caution) WHERE id = ?"
    db.execute(sql, [caution, signal_id])


def undo_upload(db: Database, project_id: int, upload_id: int) -> None:
    """Earlier numbers stand again, and a signal that had no others goes."""
    for signal in attached(db, project_id):
        sql = "DELETE FROM signal_values WHERE signal_id = ? AND upload_id = ?"
        if db.execute(sql, [signal.id, upload_id]).rowcount:
            is_left = db.has("SELECT 1 FROM signal_values WHERE signal_id = ?", signal.id)
            (revise if is_left else remove)(db, signal.id)


def by_rank(db: Database, project_id: int, ranks: Sequence[int]) -> dict[str, Floats]:
    """By name. Students with one text share its score, so they share the mean of their numbers. A gap is NaN.

    A late copy does not count, as it must change nothing for the students who came before.
    """
    names = {each.id: each.name for each in attached(db, project_id)}
    found = {name: np.full(len(ranks), np.nan) for name in names.values()}
    sql = """SELECT signal_id, wanted.key, avg(own.value) FROM json_each(?) AS wanted
             CROSS JOIN essays ON project_id = ? AND rank = wanted.value AND NOT (stratum AND is_copy)
             CROSS JOIN signal_values AS own ON essay_id = essays.id
             WHERE own.upload_id = (
                 SELECT max(upload_id) FROM signal_values WHERE essay_id = essays.id AND signal_id = own.signal_id)
             GROUP BY signal_id, wanted.key"""
    for signal_id, place, value in db.execute(sql, [json.dumps(list(ranks)), project_id]) if names else ():
        found[names[signal_id]][place] = value
    return found


def by_essay(db: Database, signal_id: int) -> dict[int, float]:
    """The numbers that stand."""
    sql = "SELECT essay_id, value FROM signal_values WHERE signal_id = ? ORDER BY upload_id"
    return dict(db.execute(sql, [signal_id]))


def worth(db: Database, project_id: int, basis: str) -> Any:
    """None unless it was worked out on this basis."""
    stored = db.value("SELECT signals_worth FROM projects WHERE id = ?", project_id)
    return json.loads(stored or "{}").get(basis)


def put_worth(db: Database, project_id: int, basis: str, figures: Any) -> None:
    db.execute("UPDATE projects SET signals_worth = ? WHERE id = ?", [json.dumps({basis: figures}), project_id])
