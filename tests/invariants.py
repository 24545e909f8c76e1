"""What holds of a project at every moment, whatever happened before."""

import time
from collections import Counter

from annotate.services import lanes
from annotate.services.reads import Ledger, ledger_cache
from annotate.services.rounds import affordable
from annotate.store import jobs, leases, projects, rounds, versions


def check_workspace(store, project_id):
    with store.reading() as db:
        assert db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        ledger = Ledger.load(db, projects.get(db, project_id))
        remembered = ledger_cache.ledger(store, db, ledger.project)
        assert (remembered.history, remembered.cases) == (ledger.history, ledger.cases)
        _check_reads(db, ledger)
        _check_rounds(db, ledger)
        _check_model(db, ledger)


def _check_reads(db, ledger):
    assert all(read.code or len(read.points) == len(ledger.project.trait_ids) for read in ledger.history)
    assert set(Counter((read.essay_id, read.person_id, read.purpose) for read in ledger.reads).values()) <= {1}
    running = leases.running(db, ledger.project.id, time.time())
    assert len({lease.essay_id for lease in running}) == len({lease.person_id for lease in running}) == len(running)


def _check_rounds(db, ledger):
    """No round is half open: an open one has work left, and after a closed one the next has been asked for."""
    project_id = ledger.project.id
    sql = "SELECT id, number, closed_at FROM rounds WHERE project_id = ? ORDER BY number"
    every = db.execute(sql, [project_id]).fetchall()
    assert [number for _, number, _ in every] == list(range(1, len(every) + 1))
    assert all(closed for *_, closed in every[:-1]) and all(rounds.size(db, each) for each, *_ in every)
    if (latest := rounds.latest(db, project_id)).is_open:
        assert rounds.unread(db, latest.id)
    elif not ledger.project.is_frozen:
        unread = set(ledger.project.pool) - ledger.closed
        has_ended = not unread or ledger.is_ready or not affordable(db, ledger)
        assert jobs.latest(db, project_id, lanes.ADVANCE).state != "done" or has_ended


def _check_model(db, ledger):
    if version := versions.latest(db, ledger.project.id):
        trained_on = set(versions.read_ids(db, version.id))
        reads = [read for read in ledger.history if read.id in trained_on]
        assert all(read.rank in ledger.project.pool and read.status != "withdrawn" for read in reads)
        assert len(versions.arrays(db, version.id)) == len(ledger.project.trait_ids)
        assert versions.predicted_ranks(db, version.id) >= set(range(ledger.project.barred))
