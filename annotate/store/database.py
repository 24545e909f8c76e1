"""A workspace's database: connections and transactions."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files import partials, workspace_files
from annotate.store import connection
from annotate.store.connection import DamagedError, StorageError
from annotate.store.connection import Database as Database

__all__ = ["Database", "StorageError", "Store", "get_value", "insert", "set_value"]

FILE_NAME = workspace_files.DATABASE
LOCK_NAME = workspace_files.WRITE_LOCK


class Store:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, folder: Path | str, *, create: bool = False) -> None:
        self.folder = Path(folder).resolve()
        self.path = self.folder / FILE_NAME
        self.cache = self.folder / workspace_files.CACHE
        self.downloads = self.cache / "downloads"
        self.is_read_only = False
        self._local = threading.local()
        # The wait for another process's lock is a sleep loop, which is slow and unfair among many threads.
        self._thread_lock = threading.Lock()
        if not self._exists():
            if not create:
                raise AnnotateError(f"{folder} is not a workspace. Create one with `annotate init`.")
            self._create()
        if connection.is_cut_short(self.path):
            raise DamagedError(f"{FILE_NAME} is empty or cut short")
        self.is_read_only = not (os.access(self.folder, os.W_OK) and os.access(self.path, os.W_OK))
        if not self.is_read_only:
            connection.keep_private(self.folder)
            self._bring_up_to_date()
        with self.reading() as db:
            self.id = get_value(db, "id")

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """All queries inside see one state of the database."""
        try:
            with self._transaction("BEGIN") as db:
                yield db
        finally:
            self._check_unchanged()

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing. The lock is taken first: a transaction that reads and then asks for it can fail."""
        with self._alone(), self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the files. Writers wait while the database is rewritten."""
        with self._alone(), connection.named(self.folder):
            db = self._connection()
            db.vacuum()
            if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise StorageError(
                    f"It is removed, but a long download keeps traces in {FILE_NAME}-wal. "
                    "They go at the next erasure, or when the server stops."
                )

    def _exists(self) -> bool:
        try:
            # In this order, since another process may be creating the database, and then its log.
            has_log, is_there = connection.has_log(self.path), self.path.is_file()
        except NotADirectoryError:
            return False
        except OSError as error:
            raise StorageError(f"{self.folder} cannot be opened ({error.strerror}).") from None
        if has_log and not is_there:
            raise DamagedError(f"{FILE_NAME} is missing")
        return is_there

    def _create(self) -> None:
        """The database gets its name only when it is whole, so an empty one can only be a damaged one."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise AnnotateError(f"{self.folder} cannot be made a folder ({error.strerror}).") from None
        with self._alone(), connection.named(self.folder):
            if self.path.is_file():
                return
            try:
                with partials.becoming(self.path) as partial, closing(connection.connect(partial)) as db:
                    _migrate_private(db)
            except OSError as error:
                raise self._unwritable(error) from error

    def _bring_up_to_date(self) -> None:
        with self.reading() as db:
            is_current, has_wal = connection.is_current(db, self.path), db.journal_mode == "wal"
        if not is_current:
            with self.writing() as db:
                connection.migrate(db)
        if not has_wal:
            with self._alone(), connection.named(self.folder):
                db.enable_wal()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """No other thread or process writes or checkpoints meanwhile.

        SQLite checkpoints at the end of a commit, after it has given up its own lock. Up to 3.51.2, a write that
        restarts the log just then can make the checkpoint skip committed pages for good: the WAL-reset bug.
        """
        if self.is_read_only:
            raise StorageError(connection.READ_ONLY)
        assert not (hasattr(self._local, "db") and self._local.db.conn.in_transaction), "Transactions do not nest."
        with self._thread_lock, ExitStack() as held:
            try:
                held.enter_context(connection.locked(self.folder / LOCK_NAME))
            except TimeoutError:
                raise StorageError(connection.BUSY) from None
            except OSError as error:
                raise self._unwritable(error) from error
            yield

    def _unwritable(self, error: OSError) -> StorageError:
        cause = f"{error.filename or self.folder} cannot be written ({error.strerror}). Check its permissions."
        return connection.behind(error, self.folder) or StorageError(cause)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        with connection.named(self.folder):
            db = self._connection()
            db.execute(begin)
            try:
                yield db
                db.commit()
            finally:
                db.rollback()

    def _connection(self) -> Database:
        if not hasattr(self._local, "db"):
            self._local.db = self._connect_to_read() if self.is_read_only else connection.connect(self.path)
        return self._local.db

    def _connect_to_read(self) -> Database:
        """An older format cannot be migrated where it lies, so a private copy of it is."""
        if connection.has_log(self.path):
            db = connection.connect(self.path, "mode=ro")
        else:
            # SQLite's locks need files beside the database, which cannot be made. `_check_unchanged` stands in.
            self._local.unlocked_at = self.path.stat().st_mtime_ns
            db = connection.connect(self.path, "mode=ro&immutable=1")
        if connection.is_current(db, self.path):
            return db
        copy = connection.connect(None)
        with closing(db):
            db.conn.backup(copy.conn)
        _migrate_private(copy)
        return copy

    def _check_unchanged(self) -> None:
        if hasattr(self._local, "unlocked_at") and self._local.unlocked_at != self.path.stat().st_mtime_ns:
            raise StorageError("Someone changed this read-only workspace while it was being read. Open it again.")


def _migrate_private(db: Database) -> None:
    db.execute("BEGIN")
    connection.migrate(db)
    db.commit()


def get_value(db: Database, key: str) -> str | None:
    return db.value("SELECT value FROM workspace WHERE key = ?", key)


def set_value(db: Database, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO workspace VALUES (?, ?)", [key, value])


def file_of(db: Database) -> str:
    return db.execute("PRAGMA database_list").fetchone()[2]


def insert(db: Database, table: str, **values: object) -> int:
    """Add a row, and return its id. `Table.insert` reads the schema each time, which a key press cannot afford."""
    sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return db.execute(sql, list(values.values())).lastrowid or 0
