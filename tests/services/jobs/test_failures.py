"""Jobs that meet a full disk, or whose project is deleted under them."""

import errno
import logging
import time
from contextlib import suppress
from unittest.mock import Mock

import pytest

from annotate.engine.learner import Learner
from annotate.engine.screening.screen import Screen
from annotate.errors import AnnotateError
from annotate.services import lanes, worker
from annotate.store import StorageError, Store, connection, jobs, projects
from tests.helpers import LABELS, batch_ids, record


@pytest.fixture
def due(cli):
    """The workspace of `cli`, with a round scored and its training still to do."""
    cli.init()
    store = Store("ws")
    with store.reading() as db:
        [project] = projects.ready(db)
    record(store, project, batch_ids(store, project))
    return store


def a_lease_later(monkeypatch):
    monkeypatch.setattr(time, "time", Mock(return_value=time.time() + jobs.LEASE_SECONDS + 1))


def limit(store, pages):
    with store.reading() as db:
        db.execute(f"PRAGMA max_page_count = {pages}")


def test_training_waits_out_a_full_disk_and_status_names_it(cli, due, monkeypatch):
    limit(due, 1)  # SQLite takes this for the present size.
    for _ in range(worker.MAX_ATTEMPTS + 2):
        with pytest.raises(StorageError, match="disk is full"):
            worker.run_next(due, lanes.ROUNDS)
        assert not worker.run_next(due, lanes.ROUNDS)
        a_lease_later(monkeypatch)
    told = cli("status", "ws").out
    assert "The disk is full. Make room" in told and "memory" not in told
    limit(due, 1_000_000)
    assert worker.run_next(due, lanes.ROUNDS)
    assert len(cli.status()["curve"]) == 1 and "disk" not in cli("status", "ws").out


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space"), Exception("Error while serializing: I/O error (os error 28)")]
)
def test_a_full_disk_that_a_library_meets_is_waited_out_too(cli, due, monkeypatch, error):
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="disk is full"):
        patch.setattr(Learner, "fit_with_left_out", Mock(side_effect=error))
        worker.run_next(due, lanes.ROUNDS)
    assert "disk is full" in cli("status", "ws").out
    a_lease_later(monkeypatch)
    assert worker.run_next(due, lanes.ROUNDS) and len(cli.status()["curve"]) == 1


def test_a_worker_gives_its_attempt_back_even_if_that_cannot_be_written_at_first(due, monkeypatch):
    full, put_off = StorageError(connection.FULL), jobs.put_off

    def refuse_once(*_):
        monkeypatch.setattr(jobs, "put_off", put_off)
        raise full

    monkeypatch.setitem(worker.TASKS, lanes.ADVANCE, Mock(side_effect=full))
    monkeypatch.setattr(jobs, "put_off", refuse_once)
    monkeypatch.setattr(worker, "_exit_with_parent", Mock())
    monkeypatch.setattr(worker, "_warm_up", Mock(side_effect=KeyboardInterrupt))
    monkeypatch.setattr(worker, "log", Mock())
    monkeypatch.setattr(worker, "name_fields_by", Mock())  # It would outlast this test.
    monkeypatch.setattr("os.nice", Mock(), raising=False)
    with suppress(KeyboardInterrupt):
        worker.main(str(due.folder), lanes.ROUNDS)
    with due.reading() as db:
        job = jobs.latest(db, 1, lanes.ADVANCE)
    assert (job.state, job.attempts) == ("waiting", 0) and connection.FULL in job.error


def delete_before(cli, monkeypatch, owner, step):
    usual = getattr(owner, step)

    def deleting(*arguments, **options):
        monkeypatch.setattr(owner, step, usual)
        cli("delete-project", "ws", "--yes")
        return usual(*arguments, **options)

    monkeypatch.setattr(owner, step, deleting)


@pytest.mark.parametrize(
    ("kind", "owner", "step"),
    [
        (lanes.ADVANCE, Learner, "fit_with_left_out"),
        (lanes.ADVANCE, Learner, "with_scale"),
        (lanes.SCREEN, Screen, "check"),
    ],
)
def test_a_job_whose_project_is_deleted_ends_quietly(cli, due, monkeypatch, caplog, kind, owner, step):
    delete_before(cli, monkeypatch, owner, step)
    with caplog.at_level(logging.DEBUG, worker.log.name):
        while worker.run_next(due, lanes.LANES[kind]):
            pass
    assert not caplog.records and lanes.is_deleted(due, 1)


def test_a_command_whose_project_is_deleted_in_training_ends_with_one_error(cli, monkeypatch):
    cli.init()
    scores = [(row["essay_id"], LABELS[row["essay_id"]]) for row in cli("batch", "ws").rows]
    delete_before(cli, monkeypatch, Learner, "fit_with_left_out")
    told = cli.record(scores, fails=True).err
    assert told.endswith("Error: That project was deleted meanwhile.\n") and "Warning" not in told


def test_only_a_deleted_project_excuses_an_error(cli, due):
    with pytest.raises(TypeError), lanes.unless_deleted(due, 1):
        raise TypeError
    cli("delete-project", "ws", "--yes")
    with pytest.raises(AnnotateError, match="deleted meanwhile"), lanes.unless_deleted(due, 1):
        raise TypeError
