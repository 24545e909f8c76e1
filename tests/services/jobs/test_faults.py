"""Real servers and workers, with things going wrong around them."""

import shutil
import time
from unittest.mock import Mock

import psutil
import pytest

from annotate.services import lanes, worker
from annotate.services.exports import grades
from annotate.services.progress import status_json, status_text
from annotate.store import backups, jobs
from benchmarks import crowd
from benchmarks.kills import survive, wait_until, workers_of
from tests.browser.harness import Server
from tests.helpers import DEMO, find_project, handle_of, progress, score_round, screened, start_project
from tests.invariants import check_workspace

NONE = {"lost": 0, "doubled": 0, "refused": 0}


def test_servers_workers_backups_imports_and_deletions_are_killed(store):
    result = survive(store, kills=6, essays=1500)
    assert (
        result.items() >= (NONE | {"servers": 2, "deletions": 1, "error": None}).items() and result["acknowledged"] > 50
    )


def test_a_dead_worker_is_restarted_and_the_lead_is_told(store, project):
    with Server(store.folder) as server:
        assert status_text.warnings(progress(store, project.id)) == []
        dead = workers_of(server)
        for each in dead:
            each.kill()
        with crowd.scoring(store, project.id, [server.port], 4, pace=0.5):
            wait_until(lambda: progress(store, project.id).main.curve)
    state = progress(store, project.id)
    assert (
        status_json.as_json(state)["worker_restarts"] == len(dead) and "was restarted" in status_text.warnings(state)[0]
    )


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="Only Linux limits a running process's files")
def test_a_full_disk_refuses_reads_until_there_is_room(store, project):
    with Server(store.folder) as server, crowd.scoring(store, project.id, [server.port], 1, pace=0.5) as [ann]:
        wait_until(lambda: ann.acknowledged)
        process = psutil.Process(server.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (4096, usual[1]))
        assert "disk" in wait_until(lambda: ann.troubles)[0]
        stuck_at = len(ann.acknowledged)
        assert progress(store, project.id).outlook.made == stuck_at
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        wait_until(lambda: len(ann.acknowledged) > stuck_at + 1)
    assert crowd.faults(store, project.id, [ann]) == NONE
    check_workspace(store, project.id)


def test_a_backup_while_people_score_has_every_read_until_then(store, tmp_path):
    project = start_project(store, DEMO, batch_size=100)
    handle_of(store, project).set_goal(all_by_hand=True)
    score_round(store, project)
    with Server(store.folder) as server, crowd.scoring(store, project.id, [server.port], 8, pace=0.5) as scorers:
        wait_until(lambda: len(crowd.acknowledged(scorers)) > 20)
        until_then = crowd.acknowledged(scorers)
        backups.back_up(store, tmp_path / "backup.db")
        wait_until(lambda: len(crowd.acknowledged(scorers)) > len(until_then) + 20)
    assert crowd.faults(store, project.id, scorers) == NONE
    restored = backups.restore(tmp_path / "backup.db", tmp_path / "restored")
    check_workspace(restored, project.id)
    assert crowd.comments(restored, project.id).keys() >= set(until_then)


def damage(cache):
    for file in filter(lambda path: path.is_file(), list(cache.rglob("*"))):
        file.write_bytes(file.read_bytes()[:-200] if file.stat().st_ino % 2 else b"noise")


@pytest.mark.parametrize("harm", [shutil.rmtree, damage])
def test_the_cache_can_be_lost_and_no_score_changes(store, tiny_encoder, tmp_path, harm):
    def two_rounds_on(workspace):
        project = find_project(workspace)
        for _ in range(2):
            assert worker.work_alone(workspace, project.id) is None
            score_round(workspace, project)
        assert progress(workspace, project.id).main.curve[-1].model.startswith("gp-encoder")
        return grades.sheet(workspace, screened(workspace, project)).rows

    # Until the essays are read again, variance would pick as for plain gp.
    project = start_project(store, model=f"gp-encoder:{tiny_encoder}", strategy="random")
    score_round(store, project)
    assert worker.work_alone(store, project.id) is None
    backups.back_up(store, tmp_path / "backup.db")
    harmed = backups.restore(tmp_path / "backup.db", tmp_path / "harmed")
    harm(shutil.copytree(store.cache, harmed.cache))
    assert two_rounds_on(harmed) == two_rounds_on(store)


def test_screening_that_was_cut_short_again_and_again_goes_on_later(store, project, monkeypatch):
    with store.writing() as db:
        for _ in range(worker.MAX_ATTEMPTS):
            jobs.claim(db, jobs.latest(db, project.id, lanes.SCREEN))
    for seconds, is_screened in ((jobs.LEASE_SECONDS, False), (worker.RETRY_SECONDS, True)):
        monkeypatch.setattr(time, "time", Mock(return_value=time.time() + seconds + 1))
        while worker.run_next(store, lanes.LANES[lanes.SCREEN]):
            pass
        state = progress(store, project.id)
        assert (state.project.screened > 0, state.error is None) == (is_screened, is_screened)
