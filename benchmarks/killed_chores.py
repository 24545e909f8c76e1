"""Backups, imports and deletions, each in a process that is killed partway, and what must hold afterwards."""

import shutil
import subprocess
import sys
import time
import warnings
from collections import Counter

import pandas as pd

import annotate
from annotate.store import Store
from tests.helpers import TEXTS
from tests.invariants import check_workspace

ROWS, ITEMS, NAME = 1500, ["A", "B"], "Other"
# Only the chores' essays have this word.
MARK = "quillwort"


def chore(workspace, kind):
    """Says on its output when it begins, since a kill while Python starts would show nothing."""
    texts = [f"{MARK} {at} {TEXTS[at % len(TEXTS)]}" for at in range(ROWS)]
    table = pd.DataFrame({"id": range(ROWS), **dict.fromkeys(ITEMS, texts)})
    own = annotate.Workspace(workspace)
    chores = {
        "backup": lambda: own.backup(f"{workspace}-backup.db"),
        "project": lambda: own.create_project(table, name=NAME, scale="0-4", text_column=ITEMS[0], strategy="random"),
        "test": lambda: own.create_test(table, name=NAME, scale="0-4", text_columns=ITEMS, strategy="random"),
        "delete": lambda: (own.test(NAME) if own.tests() else own.project(NAME)).delete(),
    }
    print(flush=True)
    chores[kind]()
    print(flush=True)


class Chores:
    """`tally` counts the kills that came before the chore's end. One that came too late is tried again."""

    def __init__(self, store, project_id, rng):
        self.store, self.project_id, self.rng, self.tally = store, project_id, rng, Counter()
        self._seconds = {}

    def backup(self):
        while not self._killed("backup"):
            pass
        copy = self.store.folder.with_name("restored")
        annotate.Workspace.restore(f"{self.store.folder}-backup.db", copy)
        check_workspace(Store(copy), self.project_id)
        shutil.rmtree(copy)
        self.tally["backups"] += 1

    def importing(self):
        while True:
            if self._is_there():
                self._run("delete")
            if self._killed(self.rng.choice(["project", "test"])):
                break
        self._is_there()
        self.tally["imports"] += 1

    def deletion(self):
        while True:
            if not self._is_there():
                self._run(self.rng.choice(["project", "test"]))
            if self._killed("delete"):
                break
        if not self._is_there():
            with self.store.reading() as db:
                assert not db.execute("SELECT count(*) FROM projects WHERE id != ?", [self.project_id]).fetchone()[0]
            # Another process reads them: closing a file here would drop this process's locks on it.
            files = list(map(str, self.store.folder.glob("annotate.db*")))
            assert subprocess.run(["grep", "-qs", MARK, *files], check=False).returncode, (
                "A deleted text is still there."
            )
        self.tally["deletions"] += 1

    def _is_there(self):
        """It is there whole, or not at all."""
        workspace = annotate.Workspace(self.store.folder)
        others = workspace.projects()[1:]
        assert len(others) == len(ITEMS) if workspace.tests() else others in ([], [NAME])
        assert all(workspace.project(name).status()["essays"] == ROWS for name in others)
        return bool(others)

    def _killed(self, kind):
        """The first of each kind runs to its end, to show how long one takes."""
        if kind not in self._seconds:
            self._seconds[kind] = self._run(kind)
            return False
        with self._begun(kind) as process:
            time.sleep(self.rng.uniform(0, self._seconds[kind]))
            process.kill()
            has_ended = bool(process.stdout.read())
        assert has_ended or process.returncode < 0, f"The {kind} failed by itself."
        return not has_ended

    def _run(self, kind):
        with self._begun(kind) as process:
            began = time.monotonic()
            assert process.stdout.readline()
            return time.monotonic() - began

    def _begun(self, kind):
        process = subprocess.Popen([sys.executable, "-m", __name__, self.store.folder, kind], stdout=subprocess.PIPE)
        assert process.stdout.readline()
        return process


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    chore(*sys.argv[1:])
