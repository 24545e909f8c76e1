"""What a language model was asked, and what it said of each text."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from annotate.domain import Opinion
from annotate.domain.opinion import Alarm, Ruled
from annotate.store.database import Database


class Reply(NamedTuple):
    """It has no `opinion` if no try gave one. `mishaps` has what went wrong at each try that failed.

    `precedents` has the ranks of the scored texts that its prompt held. With no opinion, it may have an `alarm`.
    """

    opinion: Opinion | None
    reason: str = ""
    mishaps: tuple[str, ...] = ()
    precedents: tuple[int, ...] = ()
    alarm: Alarm = ""


class Source(NamedTuple):
    model: str
    request: str


def setup(db: Database, project_id: int) -> dict[str, Any] | None:
    return json.loads(db.value("SELECT llm FROM projects WHERE id = ?", project_id) or "null")


def put_setup(db: Database, project_id: int, fields: dict[str, Any]) -> None:
    db.execute("UPDATE projects SET llm = ? WHERE id = ?", [json.dumps(fields), project_id])


def in_use(db: Database, project_id: int) -> Source | None:
    """Whose replies are a signal."""
    return db.record(Source, "SELECT llm, request FROM signals WHERE project_id = ? AND request NOTNULL", project_id)


def put(db: Database, project_id: int, request: str, rank: int, reply: Reply) -> None:
    """A failure leaves an earlier opinion there, and earlier mishaps still count. An erased text's reply is dropped."""
    old = of_request(db, project_id, request, [rank]).get(rank, Reply(None))
    kept = old if old.opinion and not reply.opinion else reply
    said = kept.opinion or Opinion((), alarm=kept.alarm)
    lists = map(json.dumps, ([*old.mishaps, *reply.mishaps], said.quotes, said.ruled, kept.precedents))
    sql = """INSERT OR REPLACE INTO replies
             (project_id, request, rank, points, reason, alarm, mishaps, quotes, ruled, precedents)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
             WHERE EXISTS (SELECT 1 FROM essays WHERE project_id = ?1 AND rank = ?3 AND NOT erased)"""
    db.execute(
        sql, [project_id, request, rank, kept.opinion and json.dumps(said.given), kept.reason, said.alarm, *lists]
    )


def of_request(db: Database, project_id: int, request: str, ranks: Iterable[int] | None = None) -> dict[int, Reply]:
    """By rank: all of them, or only these."""
    some = "" if ranks is None else "AND rank IN (SELECT value FROM json_each(?))"
    sql = f"""SELECT rank, points, quotes, ruled, alarm, reason, mishaps, precedents FROM replies
              WHERE project_id = ? AND request = ? {some}"""
    rows = db.execute(sql, [project_id, request, *([] if ranks is None else [json.dumps(list(ranks))])])
    return {
        rank: Reply(points and _opinion(points, *found), reason, tuple(json.loads(mishaps)), tuple(json.loads(held)))
        for rank, points, *found, reason, mishaps, held in rows
    }


def _opinion(points: str, quotes: str, ruled: str, alarm: Alarm) -> Opinion:
    return Opinion(
        tuple(json.loads(points)),
        tuple(words and tuple(words) for words in json.loads(quotes)),
        tuple(Ruled(point, wording, words and tuple(words)) for point, wording, words in json.loads(ruled)),
        alarm,
    )


def answered(db: Database, project_id: int) -> set[int]:
    """The ranks that any language model has scored."""
    return set(db.column("SELECT rank FROM replies WHERE project_id = ? AND points NOTNULL", project_id))


def alarms(db: Database, project_id: int, request: str) -> dict[int, Alarm]:
    sql = "SELECT rank, alarm FROM replies WHERE project_id = ? AND +request = ? AND alarm != ''"
    return dict(db.execute(sql, [project_id, request]))


def counts(db: Database, project_id: int, request: str) -> tuple[int, int, Counter[str]]:
    """The texts with a score, those that were sent and got none, and how often each mishap came."""
    where = "WHERE project_id = ? AND request = ?"
    sent, scored = db.execute(f"SELECT count(*), count(points) FROM replies {where}", [project_id, request]).fetchone()
    sql = f"SELECT value, count(*) FROM replies, json_each(mishaps) {where} GROUP BY value"
    return scored, sent - scored, Counter(dict(db.execute(sql, [project_id, request])))


def sizes(db: Database, project_id: int) -> dict[int, int]:
    """By rank, the bytes of each text that some student's score rests on."""
    sql = """SELECT rank, length(CAST(text AS BLOB)) FROM essays JOIN essay_contents ON essay_id = id
             WHERE project_id = ? AND rank IS NOT NULL AND NOT (erased OR removed)"""
    return dict(db.execute(sql, [project_id]))


def spent(db: Database, project_id: int) -> set[int]:
    return set(db.column("SELECT rank FROM spent WHERE project_id = ?", project_id))


def spend(db: Database, project_id: int, ranks: Iterable[int]) -> None:
    db.conn.executemany("INSERT OR IGNORE INTO spent VALUES (?, ?)", ((project_id, rank) for rank in ranks))


def note_suggested(db: Database, essay_id: int, points: Iterable[int]) -> None:
    db.execute("INSERT OR REPLACE INTO suggestions VALUES (?, ?)", [essay_id, ",".join(map(str, points))])


def suggested(db: Database, essay_id: int) -> tuple[int, ...]:
    """Empty if no suggestion has gone out with this essay."""
    points = db.value("SELECT points FROM suggestions WHERE essay_id = ?", essay_id)
    return tuple(map(int, points.split(","))) if points else ()
