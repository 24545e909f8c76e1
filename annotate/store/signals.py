"""Outside numbers for a project's essays, and what a language model said of each text."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotate.arrays import Floats
from annotate.store.database import Database, insert

NO_UPLOAD = 0
# The texts that are still to be sent.
_UNSCORED = """FROM essays WHERE project_id = ?1 AND rank IS NOT NULL AND NOT (erased OR removed) AND NOT EXISTS (
    SELECT 1 FROM replies WHERE project_id = ?1 AND request = ?2 AND rank = essays.rank AND points NOTNULL)"""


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


def add(db: Database, project_id: int, name: str, trait: int | None = None, llm: str | None = None) -> int:
    return insert(db, "signals", project_id=project_id, name=name, trait=trait, llm=llm)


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


class Reply(NamedTuple):
    """It has no `points` if no try gave a score. `mishaps` has what went wrong at each try that failed."""

    points: tuple[int, ...] | None
    reason: str = ""
    mishaps: tuple[str, ...] = ()


def llm_setup(db: Database, project_id: int) -> dict[str, Any] | None:
    return json.loads(db.value("SELECT llm FROM projects WHERE id = ?", project_id) or "null")


def put_llm_setup(db: Database, project_id: int, fields: dict[str, Any]) -> None:
    db.execute("UPDATE projects SET llm = ? WHERE id = ?", [json.dumps(fields), project_id])


def put_reply(db: Database, project_id: int, request: str, rank: int, reply: Reply) -> None:
    """A score that is there stays, and earlier mishaps still count. The reply to an erased text is dropped."""
    old = replies(db, project_id, request, rank).get(rank, Reply(None))
    kept, mishaps = old if old.points else reply, json.dumps([*old.mishaps, *reply.mishaps])
    sql = """INSERT OR REPLACE INTO replies SELECT ?1, ?2, ?3, ?4, ?5, ?6
             WHERE EXISTS (SELECT 1 FROM essays WHERE project_id = ?1 AND rank = ?3 AND NOT erased)"""
    db.execute(sql, [project_id, request, rank, kept.points and json.dumps(kept.points), kept.reason, mishaps])


def replies(db: Database, project_id: int, request: str, rank: int | None = None) -> dict[int, Reply]:
    """By rank: all of them, or only this one."""
    sql = "SELECT rank, points, reason, mishaps FROM replies WHERE project_id = ? AND request = ?"
    rows = db.execute(
        *((sql, [project_id, request]) if rank is None else (f"{sql} AND rank = ?", [project_id, request, rank]))
    )
    return {
        own: Reply(points and tuple(json.loads(points)), reason, tuple(json.loads(mishaps)))
        for own, points, reason, mishaps in rows
    }


def reply_counts(db: Database, project_id: int, request: str) -> tuple[int, int, Counter[str]]:
    """The texts with a score, those that were sent and got none, and how often each mishap came."""
    where = "WHERE project_id = ? AND request = ?"
    sent, scored = db.execute(f"SELECT count(*), count(points) FROM replies {where}", [project_id, request]).fetchone()
    sql = f"SELECT value, count(*) FROM replies, json_each(mishaps) {where} GROUP BY value"
    return scored, sent - scored, Counter(dict(db.execute(sql, [project_id, request])))


def unscored(db: Database, project_id: int, request: str) -> list[int]:
    """Ranks. Those that were never sent come first, so that a few hopeless ones cannot stop every run."""
    sql = f"""SELECT rank {_UNSCORED} GROUP BY rank
              ORDER BY rank IN (SELECT rank FROM replies WHERE project_id = ?1 AND request = ?2), rank"""
    return db.column(sql, project_id, request)


def unscored_bytes(db: Database, project_id: int, request: str) -> int:
    sql = f"""SELECT coalesce(sum(length(CAST(text AS BLOB))), 0) FROM essay_contents
              WHERE essay_id IN (SELECT min(id) {_UNSCORED} GROUP BY rank)"""
    return db.value(sql, project_id, request)
