"""Simulations that leads started in the browser: what was asked, and the files that came of it."""

import time
from dataclasses import dataclass

from annotate.store.database import Database, insert


@dataclass(frozen=True)
class Simulation:
    id: int
    name: str
    created_at: float


def add(db: Database, name: str, request: str) -> int:
    return insert(db, "simulations", name=name, request=request, created_at=time.time())


def newest_first(db: Database) -> list[Simulation]:
    return db.records(Simulation, "SELECT id, name, created_at FROM simulations ORDER BY id DESC")


def exists(db: Database, simulation_id: int) -> bool:
    return db.has("SELECT 1 FROM simulations WHERE id = ?", simulation_id)


def request(db: Database, simulation_id: int) -> str | None:
    return db.value("SELECT request FROM simulations WHERE id = ?", simulation_id)


def finish(db: Database, simulation_id: int, files: dict[str, bytes]) -> None:
    """The essays are not kept once they have been replayed."""
    db.execute("UPDATE simulations SET request = NULL WHERE id = ?", [simulation_id])
    rows = [(simulation_id, name, content) for name, content in files.items()]
    db.conn.executemany("INSERT OR REPLACE INTO simulation_files VALUES (?, ?, ?)", rows)


def file(db: Database, simulation_id: int, name: str) -> bytes | None:
    sql = "SELECT content FROM simulation_files WHERE simulation_id = ? AND name = ?"
    return db.value(sql, simulation_id, name)


def delete(db: Database, simulation_id: int) -> None:
    db.execute("DELETE FROM simulations WHERE id = ?", [simulation_id])
