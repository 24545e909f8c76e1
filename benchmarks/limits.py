"""How soon, and in how much memory, a file past each limit is refused: python -m benchmarks.limits"""

import sys
import tempfile
import zipfile
from pathlib import Path

import xlsxwriter

from annotate.files.source import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from annotate.files.table import MAX_ROWS


def lines(path, first, line, count):
    with path.open("w") as file:
        file.write(first)
        file.writelines(map(line.format, range(count)))


def padded(path, start, size):
    with path.open("w") as file:
        file.write(start)
        file.truncate(size)


def stray_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["essay", "One essay."])
        sheet.write("XFD1048576", "x")


def bomb(path):
    """The size is only declared: a zip file gives no more than it declares."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("1.txt", "An essay.")
        archive.getinfo("1.txt").file_size = MAX_UNPACKED_BYTES + 1


def wordy_document(path):
    with (
        zipfile.ZipFile(path, "w") as archive,
        archive.open("1.docx", "w") as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as document,
    ):
        document.writestr("word/document.xml", "<w:p/>" * 4_000_000)


FILES = {
    "large.csv": lambda path: padded(path, "id,essay\n", MAX_FILE_BYTES + 1),
    "rows.csv": lambda path: lines(path, "id,essay\n", "{}," + "word " * 180 + "\n", MAX_ROWS + 1),
    "rows.jsonl": lambda path: lines(path, "", '{{"id": {}, "essay": "' + "word " * 40 + '"}}\n', MAX_ROWS + 1),
    "long-essay.csv": lambda path: path.write_text("id,essay\n1," + "word " * 1_000_000),
    "one-line.csv": lambda path: padded(path, "id,essay\n1," + "word " * 100, MAX_FILE_BYTES),
    "one-line.jsonl": lambda path: padded(path, '{"essay": "' + "word " * 100, MAX_FILE_BYTES),
    "keys.jsonl": lambda path: lines(path, "", '{{"essay {}": "Words."}}\n', 100_000),
    "stray.xlsx": stray_cell,
    "bomb.zip": bomb,
    "wordy.zip": wordy_document,
}
REFUSE = """
import sys
from annotate import AnnotateError, Workspace
try:
    Workspace(sys.argv[1]).create_project(sys.argv[2], scale="0-4")
    sys.exit(1)
except AnnotateError as error:
    print(error)
"""


def write(path):
    FILES[path.name](path)
    return path


if __name__ == "__main__":
    from benchmarks.scale import measured

    for name in FILES:
        with tempfile.TemporaryDirectory() as scratch:
            seconds, memory, message = measured(sys.executable, "-c", REFUSE, scratch, write(Path(scratch, name)))
            print(f"{seconds:4.1f} s, {memory:.2f} GB: {message.replace(scratch, '')}")
