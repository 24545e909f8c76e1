import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from annotate.errors import AnnotateError
from annotate.services.exports import grades
from annotate.store import StorageError, Store, connection
from annotate.store.database import get_value, set_value
from tests.helpers import DEMO, ROOT, batch_ids, handle_of, record, score_round, start_project


def test_a_workspace_from_a_newer_release_is_refused_and_untouched(store):
    with store.writing() as db:
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(AnnotateError, match="newer release"):
        Store(store.folder)
    assert db.execute("PRAGMA user_version").fetchone() == (999,)


def test_someone_elses_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "annotate.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    with pytest.raises(AnnotateError, match="not an Annotate database"):
        Store(tmp_path)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "annotate.db").write_text("not a database. " * 256)
    with pytest.raises(StorageError, match=r"damaged.*not a database.*annotate restore"):
        Store(tmp_path)


def test_many_may_create_one_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(lambda _: Store(tmp_path, create=True).id, range(8)))) == 1


def python(code, *arguments):
    command = [sys.executable, "-c", f"import os, sys\nfrom annotate.store.database import *\n{code}", *arguments]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_processes_may_race_to_create_a_workspace(tmp_path):
    code = "print(flush=True); input(); print(Store(sys.argv[1], create=True).id)"
    racers = [python(code, tmp_path / "ws") for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert {racer.communicate()[0].strip() for racer in racers} == {Store(tmp_path / "ws").id}


@pytest.mark.parametrize("step", ["annotate.store.connection.migrate", "os.fsync", "Database.enable_wal"])
def test_a_creation_that_was_killed_works_on_a_repeat(tmp_path, step):
    killed = python(f"import annotate; {step} = lambda *_: os._exit(9); Store(sys.argv[1], create=True)", tmp_path)
    killed.communicate()
    assert killed.returncode == 9
    assert start_project(Store(tmp_path, create=True)).name == "Trail"
    assert not list(tmp_path.glob(".partial*"))


def test_no_other_process_writes_until_a_commit_and_its_checkpoint_are_over(store, monkeypatch):
    """The other process stops where SQLite checkpoints: after the commit, when SQLite's own lock is free."""
    code = "with Store(sys.argv[1]).writing() as db:\n db.commit(); print(flush=True); input()"
    other = python(code, store.folder)
    other.stdout.readline()
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.05)
    for write in (store.writing().__enter__, store.scrub):
        with pytest.raises(StorageError, match="busy"):
            write()
    other.kill()
    other.communicate()
    with store.writing() as db:
        set_value(db, "after", "a kill frees the lock")
        assert get_value(db, "after")


def test_commits_are_flushed_to_the_drive(store):
    with store.reading() as db:
        assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("synchronous", "fullfsync")] == [2, 1]


def test_an_old_sqlite_is_refused_before_a_database_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(AnnotateError, match=r"needs SQLite 3\.35"):
        Store(tmp_path, create=True)
    assert not list(tmp_path.glob("annotate.db*"))


def test_a_migration_runs_whole_or_not_at_all(store, project, tmp_path, monkeypatch):
    score_round(store, project)
    before, script = grades.sheet(store, project), tmp_path / "next.sql"
    monkeypatch.setattr(connection, "SCRIPTS", [*connection.SCRIPTS, script])
    script.write_text("CREATE TABLE later (x);\nNONSENSE;\n")
    with pytest.raises(sqlite3.OperationalError):
        Store(store.folder)
    script.write_text("CREATE TABLE later (x);\n")
    assert grades.sheet(Store(store.folder), project) == before


def test_a_read_cannot_be_overwritten(store, project):
    score_round(store, project)
    with pytest.raises(sqlite3.IntegrityError, match="new row"), store.writing() as db:
        db.execute("UPDATE read_scores SET point = 0")


def test_a_full_disk_changes_nothing(store, project):
    ids = batch_ids(store, project)
    with store.reading() as db:
        db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0]}")
    with pytest.raises(StorageError, match=r"disk is full\. Make room"):
        start_project(store, DEMO, "Another")
    assert [name for name, _ in handle_of(store, project).batch().rows] == ids
    db.execute("PRAGMA max_page_count = 1000000")
    assert record(store, project, ids)["first"] == len(ids)
