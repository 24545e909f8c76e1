"""A damaged database says so, and never takes the place of a good one."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from annotate.store import StorageError, Store, backups, connection

PAGE = 4096
DATABASE = Path("closed/annotate.db")


@pytest.fixture
def good(cli):
    """The bytes of good.db, a backup. The workspace `closed` is its copy, which no connection has open."""
    cli.init()
    cli("backup", "ws", "good.db")
    DATABASE.parent.mkdir()
    DATABASE.write_bytes(Path("good.db").read_bytes())
    return Path("good.db").read_bytes()


def first_page_of(name):
    with closing(sqlite3.connect(DATABASE)) as db:
        return db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()[0]


def zero_a_page():
    start = (first_page_of("essay_contents") - 1) * PAGE
    with DATABASE.open("r+b") as file:
        file.seek(start)
        file.write(bytes(PAGE))


def change_an_index():
    """Every page stays well formed, so SQLite's quick check passes."""
    start, content = (first_page_of("jobs_by_subject") - 1) * PAGE, bytearray(DATABASE.read_bytes())
    content[content.index(b"screen", start) + 5] = ord("m")
    DATABASE.write_bytes(content)
    with closing(sqlite3.connect(DATABASE)) as db:
        assert db.execute("PRAGMA quick_check").fetchone() == ("ok",)


@pytest.mark.parametrize("harm", [zero_a_page, change_an_index])
def test_a_damaged_database_replaces_no_backup_and_is_not_restored(cli, good, harm):
    harm()
    assert "damaged or cut short" in cli("restore", DATABASE, "new", fails=True).err
    message = cli("backup", "closed", "good.db", fails=True).err
    assert "is damaged" in message and "annotate restore" in message
    assert Path("good.db").read_bytes() == good and not list(Path().glob(".partial*"))
    cli("restore", "good.db", "new")
    assert len(cli("export", "new").rows) == 100


def test_a_database_that_was_cut_short_is_no_empty_workspace(cli, good):
    for size in (0, 1, 100, PAGE, len(good) - PAGE, len(good) - 1):
        DATABASE.write_bytes(good[:size])
        for command in (("status",), ("backup", "good.db"), ("init", "--essays", "essays.csv", "--scale", "0-4")):
            message = cli(command[0], "closed", *command[1:], fails=True).err
            assert "is damaged" in message and "annotate restore" in message, size
        assert DATABASE.read_bytes() == good[:size]
    assert Path("good.db").read_bytes() == good


def test_a_log_is_kept_when_its_database_is_emptied_or_gone(tmp_path):
    (tmp_path / "annotate.db-wal").write_bytes(b"recent reads")
    with pytest.raises(StorageError, match="is missing"):
        Store(tmp_path, create=True)
    (tmp_path / "annotate.db").touch()
    with pytest.raises(StorageError, match="empty"):
        Store(tmp_path, create=True)
    assert (tmp_path / "annotate.db-wal").read_bytes() == b"recent reads"


def test_a_database_with_no_tables_is_neither_opened_nor_restored(cli):
    DATABASE.parent.mkdir()
    with closing(sqlite3.connect(DATABASE)) as db:
        db.execute(f"PRAGMA application_id = {connection.APPLICATION_ID}")
    assert "is damaged" in cli("status", "closed", fails=True).err
    assert "nothing was restored" in cli("restore", DATABASE, "new", fails=True).err


def test_a_backup_is_on_the_disk_before_it_replaces_the_last(store, tmp_path, monkeypatch):
    backups.back_up(store, path := tmp_path / "backup.db")
    old, flushed = path.stat().st_ino, []
    monkeypatch.setattr(os, "fsync", lambda file: flushed.append((os.fstat(file).st_ino, path.stat().st_ino)))
    backups.back_up(store, path)
    assert flushed[0] == (path.stat().st_ino, old)
