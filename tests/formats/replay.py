"""Go on with a stored workspace by commands that every release has: python replay.py FORMAT...

With a release's source on the path, it prints what that release picks and exports, which `released.json.xz` keeps.
"""

import contextlib
import csv
import io
import json
import lzma
import sys
import tempfile
from pathlib import Path
from unittest import mock

from annotate.cli import main

FOLDER = Path(__file__).parent


def table(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["annotate", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            assert not stop.code, err.getvalue()
    return list(csv.reader(io.StringIO(out.getvalue().removeprefix("\ufeff"))))


def replay(version, folder):
    """For each project: the export, a batch, and both again after that batch's labels.

    The stored batch has all that is left of the pool, so it is closed, and the model picks smaller ones.
    """
    with (FOLDER.parents[1] / "data" / "essays.csv").open(encoding="utf-8") as file:
        labels = {row["essay_id"]: row["model_label"] for row in csv.DictReader(file)}
    (folder / "annotate.db").write_bytes(lzma.decompress((FOLDER / f"{version}.db.xz").read_bytes()))
    found = {}
    for name in json.loads(lzma.decompress((FOLDER / f"{version}.json.xz").read_bytes()))["answers"]:
        where = (folder, "--project", name)
        before, (header, *stored) = table("export", *where), table("batch", *where)
        batch = []
        if stored:
            table("configure", *where, "--batch-size", 2)
            table("close-round", *where)
            batch = table("batch", *where)[1:]
            traits = header[2:] or ["score"]
            rows = [[row[0], *[labels.get(row[0], 2)] * len(traits)] for row in batch]
            with (scores := folder / "scores.csv").open("w", newline="") as file:
                csv.writer(file).writerows([["essay_id", *traits], *rows])
            table("record", folder, scores, "--scorer", "Replay", "--project", name)
        found[name] = {
            "export": before,
            "stored picks": [row[0] for row in stored],
            "picks": [row[0] for row in batch],
            "next picks": [row[0] for row in table("batch", *where)[1:]],
            "next export": table("export", *where),
        }
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps({each: replay(each, Path(tempfile.mkdtemp(dir=scratch))) for each in sys.argv[1:]}))
