"""A command is killed, or its disk fills, at each point where it writes. A repeat finishes it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest import mock

import pytest

from annotate.store import StorageError, Store
from annotate.store.connection import FULL
from tests.helpers import DEMO, ROOT, write_csv

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These need Linux's signals, limits and /dev/full")

INIT = ("init", "ws", "--essays", "secret.csv", "--scale", "0-4", "--project", "Secret")
ADD = ("add", "ws", "late.csv", "--project", "Secret")
ERASE = ("erase", "ws", "s3", "--yes", "--project", "Secret")
DELETE = ("delete-project", "ws", "--yes", "--project", "Secret")
KILL_IN_THIRD_PART = """
import os, signal
from annotate.cli import main
from annotate.store import essays

add, added = essays.add, iter(range(24))
essays.add = lambda *given: os.kill(os.getpid(), signal.SIGKILL) if next(added, None) is None else add(*given)
from annotate.services.intake import importing
importing.ESSAYS_PER_PART = 10
main()
"""


class Killed(BaseException):
    """After it, no write succeeds, so nothing is tidied."""


@pytest.fixture(autouse=True)
def _files(cli, monkeypatch):
    for module in ("importing", "leftovers"):
        monkeypatch.setattr(f"annotate.services.intake.{module}.ESSAYS_PER_PART", 10)
    for file, numbers in (("secret.csv", range(30)), ("late.csv", range(30, 60))):
        write_csv(file, ["id", "essay"], [(f"s{n}", f"{DEMO[100 + n].text[:300]} Quimby{n}x") for n in numbers])
    cli("init", "ws", "--essays", write_csv("other.csv", ["essay"], [[DEMO[0].text]]), "--scale", "0-4")


def on_disk(word):
    return any(word.encode() in path.read_bytes() for path in Path("ws").rglob("*") if path.is_file())


def essay_count(cli):
    return len(cli("export", "ws", "--project", "Secret").rows)


@contextmanager
def writes_fail_after(good, fault):
    """Yields a list that has the fault, once it has struck."""
    real, calls, struck = Store._alone, count(), []

    def alone(store):
        if next(calls) >= good:
            struck.append(fault)
            raise fault
        return real(store)

    with mock.patch.object(Store, "_alone", alone):
        yield struck


def interrupted(cli, command, fault):
    """Runs it on the same workspace again and again, with one more good write each time. Yields what it then said."""
    shutil.copytree("ws", "start")
    for good in count():
        said = None
        with writes_fail_after(good, fault) as struck, suppress(Killed):
            said = cli(*command, fails=None)
        if not struck:
            assert good > 1
            return
        yield said
        shutil.rmtree("ws")
        shutil.copytree("start", "ws")


faults = pytest.mark.parametrize("fault", [Killed(), StorageError(FULL)], ids=["kill", "full disk"])


@faults
def test_init_is_all_or_nothing(cli, fault):
    for said in interrupted(cli, INIT, fault):
        is_there = cli("status", "ws", "--project", "Secret", fails=None).code == 0
        assert said is None or is_there == (said.code == 0)
        if not is_there:
            cli(*INIT)
        assert essay_count(cli) == 30 and cli("batch", "ws", "--project", "Secret").rows
        cli(*ERASE)
        assert not on_disk("Quimby3x") and on_disk("Quimby4x")


@faults
def test_add_is_all_or_nothing(cli, fault):
    cli(*INIT)
    for said in interrupted(cli, ADD, fault):
        assert essay_count(cli) in ((30, 60) if said is None else [30 if said.code else 60])
        cli(*ADD)
        assert essay_count(cli) == 60


@faults
def test_erase_says_what_it_did_and_the_next_command_finishes_it(cli, fault):
    cli(*INIT)
    for said in interrupted(cli, ERASE, fault):
        is_erased = cli("export", "ws", "--project", "Secret").rows[3]["flags"] == "erased"
        assert said is None or is_erased == ("is erased" in said.err or said.code == 0)
        assert on_disk("Quimby3x") != is_erased
        cli(*ERASE)
        assert not on_disk("Quimby3x")


@faults
def test_a_repeated_deletion_finishes_and_spares_the_other_project(cli, fault):
    cli(*INIT)
    for said in interrupted(cli, DELETE, fault):
        assert said is None or (said.code and "disk is full" in said.err)
        again = cli(*DELETE, fails=None)
        assert again.code == 0 or "no project 'Secret'" in again.err
        assert not on_disk("Quimby") and len(cli("export", "ws").rows) == 1


def run(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], env=environment, stderr=subprocess.PIPE, text=True, **options)


def test_a_process_that_is_killed_in_init_leaves_no_trace_after_a_deletion(cli):
    assert run("-c", KILL_IN_THIRD_PART, *INIT).returncode == -signal.SIGKILL
    assert on_disk("Quimby3x")
    cli(*INIT)
    cli(*DELETE)
    cli("backup", "ws", "backup.db")
    assert not on_disk("Quimby") and b"Quimby" not in Path("backup.db").read_bytes()


def test_an_export_to_a_full_disk_ends_with_one_error(cli):
    with Path("/dev/full").open("w") as full:
        result = run("-m", "annotate", "export", "ws", stdout=full)
    assert result.returncode == 1 and "Traceback" not in result.stderr and "Exception" not in result.stderr
    assert result.stderr.endswith("Error: The output cannot be used or written (No space left on device).\n")
