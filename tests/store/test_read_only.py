"""Commands on a workspace that they may not write to, each in a process that permissions bind."""

import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from annotate.store import StorageError, Store
from annotate.store.database import set_value
from tests.formats.make import FOLDER
from tests.helpers import ROOT, parse_csv

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It sets POSIX permissions")


def bound(*arguments):
    """Root gives up its power to override permissions."""
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    command = [*prefix, sys.executable, "-m", "annotate", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)})


def protect(folder):
    for path in Path(folder).iterdir():
        path.chmod(0o555 if path.is_dir() else 0o444)
    Path(folder).chmod(0o555)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.mark.parametrize("has_log", [False, True], ids=["closed", "as a killed server leaves it"])
def test_it_is_read_and_backed_up_and_a_change_is_refused(cli, has_log):
    cli.init()
    store = Store("ws")
    cli.score_round()
    reads = cli("export", "ws", "--reads").rows
    if not has_log:
        store.scrub()
    shutil.copytree("ws", "kept", ignore=None if has_log else shutil.ignore_patterns("*-wal", "*-shm"))
    protect("kept")
    before = contents("kept")
    assert bool(before.get("annotate.db-wal")) == has_log
    assert bound("status", "kept").stdout == cli("status", "ws").out
    assert bound("backup", "kept", "backup.db").returncode == 0
    cli("restore", "backup.db", "new")
    assert cli("export", "new", "--reads").rows == reads != []
    assert bound("invite", "kept", "Bob").stderr.startswith("Error: The workspace is read-only")
    assert contents("kept") == before


def test_an_old_format_is_read_and_stays_as_it_is(cli):
    for folder in ("kept", "ws"):
        Path(folder).mkdir()
        Path(folder, "annotate.db").write_bytes(lzma.decompress((FOLDER / "1.db.xz").read_bytes()))
    protect("kept")
    before, reads = contents("kept"), cli("export", "ws", "--reads", "--project", "gp").rows
    assert parse_csv(bound("export", "kept", "--reads", "--project", "gp").stdout) == reads != []
    assert parse_csv(bound("export", "kept", "--project", "gp").stdout)[0]["essay_id"]
    assert bound("backup", "kept", "backup.db").returncode == 0
    cli("restore", "backup.db", "new")
    assert cli("export", "new", "--reads", "--project", "gp").rows == reads
    assert contents("kept") == before


def test_a_change_by_its_owner_during_a_read_is_noticed(store, monkeypatch):
    store.scrub()
    os.utime(store.path, (0, 0))  # The clock of a file system moves in steps.
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        guest = Store(store.folder)
    assert guest.is_read_only and not store.is_read_only
    with pytest.raises(StorageError, match="Open it again"), guest.reading():
        with store.writing() as db:
            set_value(db, "key", "value")
        store.scrub()
