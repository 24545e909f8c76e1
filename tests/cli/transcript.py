"""Play the commands in transcripts/*.txt again, and write what they print there: python -m tests.cli.transcript

A line that starts with `$` is a command, and one with `#` a heading. Under a command come its standard output, its
standard error after `!`, and its exit code unless that is 0. To add a case, add a `$` line and run this. Beside
`annotate`, the commands are those of `SHELL`. One that ends in `| head` keeps a few lines and a checksum of the rest.
"""

import contextlib
import csv
import difflib
import html
import io
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path
from unittest import mock

from tests.command_line import run
from tests.engine.llm.mock import mock_server
from tests.helpers import DEMO, LABELS, ROOT, parse_csv, write_csv

TRANSCRIPTS = sorted((Path(__file__).parent / "transcripts").glob("*.txt"))
ANSWER_LABELS = {row["student_id"]: row for row in parse_csv((ROOT / "data" / "answer_labels.csv").read_text("utf-8"))}
HEAD_LINES, CELL_WIDTH = 6, 40
DECIMAL = re.compile(r"(-?\d*\.\d+)")
UNSTABLE = {
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00| UTC)?": "<time>",
    r"\d{4}-\d\d-\d\d|\d\d? [A-Z][a-z]+ 20\d\d": "<date>",
    r"(?<=/join/)\S+": "<token>",
    r"\bx[0-9a-f]{16}\b": "<blind>",
    r"\b\d[\d.,]* (kB|MB)\b": "<size>",
}


def write_inputs():
    """Among the 130 essays are a twin, a blank, a short one and one that may disclose harm."""
    shutil.copytree(ROOT / "data", "data")
    odd = [("twin", DEMO[0].text), ("blank", ""), ("short", "No."), ("sad", f"{DEMO[128].text} I want to die.")]
    essays = [*((essay.id, essay.text) for essay in DEMO[:126]), *odd]
    rows = [(*essay, f"8{'AB'[number % 2]}") for number, essay in enumerate(essays)]
    write_csv("essays.csv", ["essay_id", "essay", "class"], rows)
    write_csv("late.csv", ["essay_id", "essay"], [(essay.id, essay.text) for essay in DEMO[200:204]])
    write_csv("again.csv", ["essay_id", "essay"], [(DEMO[1].id, DEMO[210].text), (DEMO[2].id, DEMO[211].text)])
    vendor = [(name, 10 * label + number % 7) for number, (name, label) in enumerate(list(LABELS.items())[:126])]
    write_csv("vendor.csv", ["essay_id", "vendor"], vendor)
    header, *answers = Path("data/answers.csv").read_text("utf-8").splitlines()
    write("answers.csv", header, *answers[:200])
    write("late-answers.csv", header, *answers[200:203])


def write(file, *lines):
    Path(file).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return []


def _label(row):
    if "item" in row:
        return int(ANSWER_LABELS[row["essay_id"]][row["item"]])
    canvas_number = int(row["essay_id"]) - 5000 if row["essay_id"].isdigit() else None
    return LABELS.get(row["essay_id"] if canvas_number is None else DEMO[canvas_number].id, 1)


def score(batch, lower_by="0"):
    """Writes scores.csv, with the demo's labels for the essays of a batch. Prints their ids."""
    rows = parse_csv(Path(batch).read_text("utf-8"))
    keys = ["essay_id", "item"] if rows and "item" in rows[0] else ["essay_id"]
    scored = [[*(row[key] for key in keys), abs(_label(row) - int(lower_by))] for row in rows]
    write_csv("scores.csv", [*keys, "score"], scored)
    names = [":".join(row[:-1]) for row in scored]
    return [" ".join(names[start : start + 8]) for start in range(0, len(names), 8)]


def finish(workspace, *options):
    """Scores each batch until there is none."""
    lines = []
    while run("batch", workspace, *options, "--out", "batch.csv") and (picks := score("batch.csv")):
        lines += picks + annotate("record", workspace, "scores.csv", "--scorer", "Ann", *options)
    return lines


def cat(file):
    """A table, the words of a page, or the names in an archive and the words of its first page."""
    if file.endswith(".zip"):
        with zipfile.ZipFile(file) as archive:
            return _words(archive.read(archive.namelist()[0]).decode()) + archive.namelist()
    text = Path(file).read_text("utf-8")
    return _words(text) if file.endswith(".html") else _lines(text)


def _words(page):
    page = re.sub(r"<(style|svg|script)\b.*?</\1>", "", page, flags=re.DOTALL)
    blocks = re.split(r"</(?:p|tr|li|h\d|title|div|caption)>", page)
    lines = [" ".join(html.unescape(re.sub(r"<[^>]*>", " ", block)).split()) for block in blocks]
    return [line for line in lines if line]


def _lines(text):
    """JSON is put one key to a line. In a table, the text of an essay is cut short."""
    text = text.removeprefix("\ufeff")
    if text.startswith("{"):
        return [f"{key}: {json.dumps(value)}" for key, value in sorted(json.loads(text).items())]
    if not re.match(r"(\w+,)+(essay|text)\b", text):
        return text.splitlines()
    header, *rows = csv.reader(io.StringIO(text))
    column = header.index("essay" if "essay" in header else "text")
    for row in rows:
        row[column] = row[column][:CELL_WIDTH]
    return [",".join(" ".join(cell.split()) for cell in row) for row in (header, *rows)]


def annotate(*arguments):
    result = run(*arguments, fails=None)
    lines = _lines(result.out) + [f"! {line}" for line in result.err.splitlines()]
    return [*lines, f"[exit {result.code}]"] if result.code else lines


SHELL = {command.__name__: command for command in (annotate, cat, finish, score, write)}


def _stable(line, places):
    for place, name in places.items():
        line = line.replace(place, name)
    for pattern, name in UNSTABLE.items():
        line = re.sub(pattern, name, line)
    line = re.sub(r"-?\d+\.\d{5,}(e-\d+)?", lambda number: f"{float(number[0]):.4f}", line).rstrip()
    return f" {line}" if line.startswith(("$", "#")) else line


def _head(lines):
    """Standard error and the exit code stay. The checksum leaves out confidences, which vary by processor."""
    notes = [line for line in lines if line.startswith(("!", "[exit"))]
    output = lines[: len(lines) - len(notes)]
    if rest := output[HEAD_LINES:]:
        checksum = zlib.crc32(re.sub(r"\b[01]\.\d+", "", "\n".join(rest)).encode())
        output[HEAD_LINES:] = [f"... {len(rest)} more lines, checksum {checksum:08x}"]
    return output + notes


def _play(command, places):
    name, *arguments = shlex.split(command.removesuffix("| head"))
    addresses = {name: place for place, name in places.items()}
    output = SHELL[name](*(addresses.get(argument, argument) for argument in arguments))
    lines = [_stable(line, places) for line in output if line.strip()]
    return _head(lines) if command.endswith("| head") else lines


def is_close(line, recorded):
    """Whether they differ only in the last digit of a decimal, as they may from one processor to another."""
    parts, recorded_parts = DECIMAL.split(line), DECIMAL.split(recorded)
    return parts[::2] == recorded_parts[::2] and all(
        abs(float(new) - float(old)) <= max(0.002, 1.01 * 10 ** -max(len(new.split(".")[1]), len(old.split(".")[1])))
        for new, old in zip(parts[1::2], recorded_parts[1::2], strict=True)
    )


def _with_recorded_digits(lines, recorded):
    shapes = [[DECIMAL.sub("", line) for line in side] for side in (lines, recorded)]
    for start, recorded_start, size in difflib.SequenceMatcher(None, *shapes, autojunk=False).get_matching_blocks():
        for offset in range(size):
            if is_close(lines[start + offset], recorded[recorded_start + offset]):
                lines[start + offset] = recorded[recorded_start + offset]
    return lines


def played(transcript):
    """The transcript's text as it comes out today."""
    lines = []
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock_server() as llm,
        mock.patch.dict(os.environ, COLUMNS="80", OPENAI_API_KEY=""),
    ):
        write_inputs()
        places = {str(Path.cwd()): "<folder>", llm.url: "<llm>", llm.url.split("/")[2]: "<llm's host>"}
        for step in re.split(r"^(?=[$#])", transcript, flags=re.MULTILINE)[1:]:
            first, *recorded = step.strip().splitlines()
            output = _play(first[1:], places) if first.startswith("$") else []
            lines += [first, *_with_recorded_digits(output, recorded), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:] or TRANSCRIPTS):
        file.write_text(played(file.read_text("utf-8")), "utf-8", newline="\n")
