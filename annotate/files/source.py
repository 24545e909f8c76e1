"""A file on disk or an upload, and the limits on its size."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from annotate.errors import AnnotateError, option

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINE_CHARACTERS = 10_000_000
# Of a task, a rubric or one essay, without any pictures.
MAX_TEXT_BYTES = 20_000_000
MAX_DOCUMENT_BYTES = 200_000_000
HEAD_BYTES = 16_000_000

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, OSError, ValueError)
# Those that today's programs save in. Given all that it knows, chardet takes an English file with one ï for Baltic.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r", "mac-roman"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
_SIGNATURES = {
    ".pdf": re.compile(rb"\s*%PDF-\d"),
    ".rtf": re.compile(rb"\s*\{\\rtf"),
    ".mht": re.compile(rb"MIME-Version:"),
    ".html": re.compile(rb"(?is)\W*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|meta|table|style)\b"),
    ".xml": re.compile(rb"\W*<\?xml"),
}
_PACKAGES = {"word/document.xml": ".docx", "xl/workbook.xml": ".xlsx"}


@dataclass(frozen=True)
class Source:
    """`data` holds an upload's bytes. Without it, `name` is a path. The rest is what the user said of the file.

    The last three are from a project's or a test's first file: whose files were whose, the keys of their template,
    and the names of their assignments.
    """

    name: str
    data: bytes | None = None
    encoding: str | None = None
    sheet: str | None = None
    stray_bytes: bool = False  # Read on past bytes that are in no encoding, as Windows-1252.
    one_per: str | None = None
    attempts: str | None = None
    question: str | None = None
    task_column: str | None = None
    words_only: bool = False
    keep_template: bool = False
    usual_one_per: str | None = None
    template: tuple[str, ...] = ()
    works: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for field, choices in (("one_per", ("file", "folder")), ("attempts", ("latest", "first"))):
            if (value := getattr(self, field)) not in (None, *choices):
                raise AnnotateError(f"{option(field)} is {' or '.join(choices)}, and not {value!r}.", field)

    @property
    def is_folder(self) -> bool:
        return self.data is None and os.path.isdir(self.name)  # noqa: PTH112  Path's raises for a name too long.

    @property
    def size(self) -> int:
        with self.open() as file:
            return file.seek(0, io.SEEK_END)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def format(self) -> str:
        """The ending that goes with what it holds. Systems give web pages the ending .doc, and text .xls."""
        with self.open() as file:
            head = file.read(1000)
            if head.startswith(b"PK") and zipfile.is_zipfile(file):
                return _of_package(file) or self.suffix
        if self.suffix in (".xls", ".xlsx", ".csv", ".tsv") and not _SIGNATURES[".html"].match(head):
            is_workbook = head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
            return ".xls" if is_workbook else ".pdf" if _SIGNATURES[".pdf"].match(head) else ".csv"
        is_typed = self.suffix in (".txt", ".text", ".md")  # A student's answer may well be a web page's source.
        known = (suffix for suffix, signature in _SIGNATURES.items() if signature.match(head))
        return next((suffix for suffix in known if not (is_typed and suffix in (".html", ".xml"))), self.suffix)

    def error(self, cause: str, where: str | None = None, *, field: str | None = None) -> AnnotateError:
        return AnnotateError(f"{self.name}{f', {where}' if where else ''}: {cause}.", field)

    def open(self) -> BinaryIO:
        if self.data is not None:
            return io.BytesIO(self.data)
        try:
            return Path(self.name).open("rb")
        except OSError as error:
            raise self.error(f"cannot be opened ({error.strerror})") from None

    def check_size(self, limit: int = MAX_FILE_BYTES) -> None:
        if self.size > limit:
            raise self.error(f"the file is over the limit of {limit // 10**6:,} MB")

    @contextmanager
    def _open_text(self, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
        """`newline` is as for `open`, so by default every line ends in `\\n`."""
        errors = "replace" if self.stray_bytes else "strict"
        try:
            file = io.TextIOWrapper(self.open(), self.encoding or self._encoding, errors, newline)
        except LookupError:
            raise self.error(f"{self.encoding!r} is not the name of an encoding", field="encoding") from None
        try:
            with file:
                yield file
        except UnicodeError:
            raise self._undecodable() from None

    def lines(self) -> Iterator[str]:
        with self._open_text() as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise self.error(f"it is over the limit of {len(line):,} characters", f"line {number}")
                yield line.removeprefix("\ufeff")

    def text(self, limit: int = MAX_FILE_BYTES, newline: str | None = None) -> str:
        self.check_size(limit)
        return self.start(-1, newline)

    def start(self, characters: int, newline: str | None = None) -> str:
        with self._open_text(newline) as file:
            return file.read(characters).removeprefix("\ufeff")

    def _undecodable(self) -> AnnotateError:
        encoding = self.encoding or self._encoding
        with io.TextIOWrapper(self.open(), encoding, "replace") as file:
            lines = enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1)
            where = next((f"line {number}" for number, line in lines if "\ufffd" in line), None)
        advice = f"mend that line, save the file as UTF-8, or name its encoding ({option('encoding')})"
        return self.error(f"this is not text in {encoding}; {advice}", where, field="encoding")

    @property
    def encoding_note(self) -> str:
        """Names the old code page, if any, that its text was taken to be in."""
        guess = vars(self).get("_encoding", "utf")
        if guess.startswith("utf"):
            return ""
        return f"The file is read as {guess}; if letters look wrong, name another with {option('encoding')}."

    @cached_property
    def _encoding(self) -> str:
        import chardet

        with self.open() as file:
            head = file.read(HEAD_BYTES)
        among = ("utf-8", "utf-8-sig", "utf-16", "cp1252") if self.stray_bytes else ENCODINGS
        found = chardet.detect(head, max_bytes=HEAD_BYTES, include_encodings=among, compat_names=False)["encoding"]
        if found in (None, "ascii") or (not found.startswith("utf") and _is_mostly_utf_8(head)):
            return "utf-8"
        return found

    def check_unpacked_size(
        self, archive: zipfile.ZipFile, limit: int = MAX_UNPACKED_BYTES, ending: str | tuple[str, ...] = ""
    ) -> None:
        if sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(ending)) > limit:
            raise self.error(f"it unpacks to more than the limit of {limit // 10**6:,} MB")


def _of_package(file: BinaryIO) -> str | None:
    with suppress(*ZIP_DAMAGE), zipfile.ZipFile(file) as package:
        return next((suffix for name, suffix in _PACKAGES.items() if name in package.namelist()), None)
    return None


def _is_mostly_utf_8(content: bytes) -> bool:
    """One stray byte makes a code page the only one that fits, which would garble every other line."""
    text = content.decode(errors="replace")
    stray = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * stray
