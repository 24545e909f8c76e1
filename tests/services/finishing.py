"""A lead who does only what the product tells them to, on a copy of a workspace."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from annotate.files.scores import Mark, ScoreFile
from annotate.services.handle import Handle
from annotate.services.inline_jobs import InlineJobs
from annotate.services.progress.next_step import Do, next_step
from annotate.services.reads import Reason
from annotate.store import Store
from tests.helpers import as_dicts

MAX_STEPS = 40


def _fail(warning):
    raise AssertionError(warning)


AT_ONCE = InlineJobs(warn=_fail)


@contextmanager
def copy_of(store, project_id):
    with tempfile.TemporaryDirectory() as folder:
        with store.reading() as db, closing(sqlite3.connect(Path(folder, "annotate.db"))) as copy:
            db.conn.backup(copy)
        yield Handle(Store(folder), project_id, "Lead", AT_ONCE, agreed=True)


def give_every_essay_a_score(lead):
    """By what each pending essay's reason says."""
    for step in range(MAX_STEPS):
        unscored = [row["essay_id"] for row in as_dicts(lead.table("scores")) if row["source"] == "pending"]
        now = lead.progress()
        assert now.pending.total == len(unscored), f"{unscored} are pending, but the lead is told of {now.pending}"
        if not unscored:
            return
        if now.pending.students(Reason.GOAL) and not now.project.is_planned:  # Round by round is for the button.
            _read(lead, [name for name in unscored if lead.essay(name).why_pending is Reason.GOAL], f"Anyone {step}")
        else:
            _finish_pending(lead, now, f"Newcomer {step}")
    raise AssertionError(f"No way out for {unscored}: {now.pending}, {next_step(now)}")


def press_the_button_until_done(lead):
    for step in range(MAX_STEPS):
        lead.table("scores")
        now, reader = lead.progress(), f"Stranger {step}"
        match next_step(now).do:
            case Do.DOWNLOAD:
                assert all(row["source"] != "pending" for row in as_dicts(lead.table("scores")))
                return
            case Do.SCORE:
                _read_what_waits(lead, reader)
            case Do.OPEN_STUCK:
                _read(lead, now.round.stuck[:1], reader)
            case Do.OPEN_PENDING:
                _finish_pending(lead, now, reader)
            case Do.SETTLE:
                _settle(lead, [row["essay_id"] for row in as_dicts(lead.table("disputes"))])
            case Do.QUEUE_FLAGGED:
                lead.fill_queue(flagged=True)
            case Do.ENLARGE_HOLDOUT:
                lead.set_goal(enlarge_holdout_by=now.outlook.advice.enlarge_by)
            case Do.BRING_BACK:
                lead.set_goal(all_by_hand=True)
            case Do.RAISE_BUDGET:
                lead.set_goal(budget=0)
            case Do.REOPEN:
                lead.reopen()
            case Do.RESCORE:
                lead.rescore()
            case Do.FINISH if now.project.is_frozen:
                _read_what_waits(lead, reader)
            case Do.FINISH:
                lead.freeze()
    raise AssertionError(f"The button leads nowhere: {next_step(now)}, {now.pending}")


def _finish_pending(lead, now, reader):
    named = {reason: [entry.name for entry in entries] for reason, entries in now.pending.entries.items()}
    if named[Reason.BLANK]:
        lead.score_blanks("lowest")
    for name in named[Reason.ERASED]:
        lead.regrade(name, [lead.project.reported.traits[0].scale.labels[0]], "Lead", "Erased.")
    if named[Reason.UNFINISHED]:
        _settle(lead, named[Reason.UNFINISHED])
    if named[Reason.QUEUED]:
        _read(lead, _names(lead.batch(review=True)), reader)
    if now.pending.students(Reason.HELD) and "Added" not in lead.fill_queue(flagged=True):
        lead.release([each.entry.name for each in lead.flagged().flagged if each.state == "held"])
    for name in named[Reason.SET_ASIDE]:
        lead.regrade(name, [lead.project.reported.traits[0].scale.labels[0]], "Lead", "Set aside.")
    if now.pending.for_machine or named[Reason.TO_READ]:  # The machine has had its chance.
        if now.project.is_frozen and not now.project.is_settled:
            lead.reopen()
        if not (names := _names(lead.batch())):
            lead.set_goal(budget=0, all_by_hand=None if now.outlook.is_spent else True)
        _read(lead, names, reader)


def _read_what_waits(lead, reader):
    waiting = [lead.batch(), lead.batch(second_reader=reader), lead.batch(second_reader=reader, review=True)]
    _read(lead, sorted({name for batch in waiting for name in _names(batch)}), reader)


def _names(batch):
    return [row[0] for row in batch.rows]


def _read(lead, names, reader):
    marks = [Mark("test, row 1", name, (sum(name.encode()) % 5,)) for name in names]
    return marks and lead.record(ScoreFile("scores.csv", marks), reader, confirmed=True)


def _settle(lead, names):
    for name in names:
        lead.settle(name, [2])
