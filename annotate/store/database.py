"""A workspace's database: connections and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlite_utils import Database

from annotate.errors import AnnotateError
from annotate.store import migrations

__all__ = ["Database", "StorageError", "Store", "get_value", "insert", "set_value"]

FILE_NAME = "annotate.db"
BUSY_SECONDS = 30


class StorageError(AnnotateError):
    """The disk, not the input, is at fault. The same action may work later."""


class Store:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, folder: Path | str, *, create: bool = False) -> None:
        self.folder = Path(folder).resolve()
        self.path = self.folder / FILE_NAME
        self.cache = self.folder / "cache"
        self.downloads = self.cache / "downloads"
        if not self.path.is_file():
            if not create:
                raise AnnotateError(f"{folder} is not a workspace. Create one with `annotate init`.")
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise AnnotateError(f"{folder} cannot be made a folder ({error.strerror}).") from None
        self._local = threading.local()
        # SQLite's own wait for the lock is a sleep loop, which is slow and unfair among many threads.
        self._write_lock = threading.RLock()
        with self.reading() as db:
            current = migrations.is_current(db, self.path)
        if not current:
            with self.writing() as db:
                migrations.migrate(db)
        with self._storage_errors():
            if db.journal_mode != "wal":
                db.enable_wal()
            self.id = get_value(db, "id")

    def reading(self) -> AbstractContextManager[Database]:
        """All queries inside see one state of the database."""
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing. The lock is taken first: a transaction that reads and then asks for it can fail."""
        with self._write_lock, self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the files. Writers wait while the database is rewritten."""
        with self._write_lock, self._storage_errors():
            db = self._connection()
            db.vacuum()
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StorageError(
                    f"It is removed, but a long download keeps traces in {FILE_NAME}-wal. "
                    "They go at the next erasure, or when the server stops."
                )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        with self._storage_errors():
            db = self._connection()
            db.execute(begin)
            try:
                yield db
                db.commit()
            finally:
                db.rollback()

    def _connection(self) -> Database:
        if not hasattr(self._local, "db"):
            db = Database(sqlite3.connect(self.path, timeout=BUSY_SECONDS), execute_plugins=False)
            for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
                db.execute(f"PRAGMA {pragma}")
            self._local.db = db
        return self._local.db

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            faults = ("BUSY", "FULL", "IOERR", "READONLY", "CANTOPEN", "CORRUPT", "NOTADB")
            if any(getattr(error, "sqlite_errorname", "").startswith(f"SQLITE_{fault}") for fault in faults):
                hint = " Check that its disk has room." * ("disk I/O" in str(error))
                raise StorageError(f"The workspace's database cannot be used: {error}.{hint}") from error
            raise


def get_value(db: Database, key: str) -> str | None:
    row = db.execute("SELECT value FROM workspace WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def set_value(db: Database, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO workspace VALUES (?, ?)", [key, value])


def insert(db: Database, table: str, **values: object) -> int:
    """Add a row, and return its id. `Table.insert` reads the schema each time, which a key press cannot afford."""
    sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return db.execute(sql, list(values.values())).lastrowid or 0
