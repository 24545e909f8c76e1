"""Go on with each stored workspace by commands, and keep what comes out: python -m tests.formats.replay

That writes `replayed.json.xz`. Run it only for a new format, or where picks or scores are meant to change.
`released.json.xz` has the same of formats 1 to 4 from the releases of their time, and never changes.
"""

import csv
import io
import json
import lzma
import tempfile
from pathlib import Path

from tests.command_line import run

FOLDER = Path(__file__).parent
DATA = FOLDER.parents[1] / "data"
VERSIONS = sorted(int(file.name.partition(".")[0]) for file in FOLDER.glob("[0-9]*.db.xz"))
OTHER_MODELS = ("bilstm", "detector", "naive-bayes", "logistic", "ensemble")  # Retrained in the first formats only.
STATUS = ("advice", "reads", "goal", "goal_of", "budget", "frozen", "settled", "would_move", "students_differing")


def stored(name):
    return json.loads(lzma.decompress((FOLDER / f"{name}.json.xz").read_bytes()))


def table(*arguments):
    return list(csv.reader(io.StringIO(run(*arguments).out.removeprefix("\ufeff"))))


def _status(folder, where):
    status = json.loads(run("status", folder, "--json", *where).out)
    return {key: status[key] for key in STATUS}


def _labels(file, key):
    with (DATA / file).open(encoding="utf-8") as lines:
        return {row[key]: row for row in csv.DictReader(lines)}


def _record(folder, where, rows):
    with (scores := folder / "scores.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    run("record", folder, scores, "--scorer", "Replay", *where)


def _replay_project(folder, name, retrains):
    """The stored batch may have all that is left of the pool, so it is closed, and the model picks smaller ones."""
    where, labels = ("--project", name), _labels("essays.csv", "essay_id")
    export, (header, *stored_batch) = table("export", folder, *where), table("batch", folder, *where)
    status, picks = _status(folder, where), []
    if stored_batch and retrains:
        run("configure", folder, *where, "--batch-size", 2)
        run("close-round", folder, *where)
        picks = [row[0] for row in table("batch", folder, *where)[1:]]
        traits = [column for column in header[2:] if column not in ("prompt", "points")] or ["score"]
        points = [labels.get(pick, {}).get("model_label", 2) if len(traits) == 1 else 2 for pick in picks]
        rows = [[pick, *[point] * len(traits)] for pick, point in zip(picks, points, strict=True)]
        _record(folder, where, [["essay_id", *traits], *rows])
    return {
        "export": export,
        "status": status,
        "stored picks": [row[0] for row in stored_batch],
        "picks": picks,
        "next picks": [row[0] for row in table("batch", folder, *where)[1:]],
        "next export": table("export", folder, *where),
    }


def _replay_test(folder, name):
    """Its items go in rounds together, so its stored batch is scored as it is."""
    where, labels = ("--test", name), _labels("answer_labels.csv", "student_id")
    export, picks = table("export", folder, *where), [row[:2] for row in table("batch", folder, *where)[1:]]
    status = _status(folder, where)
    rows = [[student, item, labels[student][item]] for student, item in picks]
    _record(folder, where, [["essay_id", "item", "score"], *rows])
    return {
        "export": export,
        "status": status,
        "stored picks": picks,
        "next picks": [row[:2] for row in table("batch", folder, *where)[1:]],
        "next export": table("export", folder, *where),
    }


def replay(version, folder):
    """For each test and project: the export, a batch, and both again after that batch's labels."""
    (folder / "annotate.db").write_bytes(lzma.decompress((FOLDER / f"{version}.db.xz").read_bytes()))
    contents = stored(version)
    tests = {name: _replay_test(folder, name) for name in contents.get("totals", ())}
    return tests | {
        name: _replay_project(folder, name, retrains=version <= 4 or name not in OTHER_MODELS)
        for name in contents["answers"]
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        replays = {version: replay(version, Path(tempfile.mkdtemp(dir=scratch))) for version in VERSIONS}
    (FOLDER / "replayed.json.xz").write_bytes(lzma.compress(json.dumps(replays).encode()))
