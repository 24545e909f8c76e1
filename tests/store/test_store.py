import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from annotate.errors import AnnotateError
from annotate.project.outputs import grades
from annotate.project.scoring import by_file
from annotate.store import migrations
from annotate.store.database import StorageError, Store
from tests.helpers import DEMO, batch_ids, record, score_round, start_project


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
    (tmp_path / "annotate.db").write_text("not a database " * 100)
    with pytest.raises(StorageError, match="not a database"):
        Store(tmp_path)


def test_many_may_create_one_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(lambda _: Store(tmp_path, create=True).id, range(8)))) == 1


def test_a_migration_runs_whole_or_not_at_all(store, project, tmp_path, monkeypatch):
    score_round(store, project)
    before, script = grades.scores(store, project), tmp_path / "next.sql"
    monkeypatch.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, script])
    script.write_text("CREATE TABLE later (x);\nNONSENSE;\n")
    with pytest.raises(sqlite3.OperationalError):
        Store(store.folder)
    script.write_text("CREATE TABLE later (x);\n")
    assert grades.scores(Store(store.folder), project) == before


def test_a_read_cannot_be_overwritten(store, project):
    score_round(store, project)
    with pytest.raises(sqlite3.IntegrityError, match="new row"), store.writing() as db:
        db.execute("UPDATE read_scores SET point = 0")


def test_a_full_disk_changes_nothing(store, project):
    ids = batch_ids(store, project)
    with store.reading() as db:
        db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0]}")
    with pytest.raises(StorageError, match="full"):
        start_project(store, DEMO, "Another")
    assert [name for name, _ in by_file.batch(store, project).rows] == ids
    db.execute("PRAGMA max_page_count = 1000000")
    assert record(store, project, ids).first == len(ids)
