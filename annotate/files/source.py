"""A file on disk or an upload, and the limits on its size."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from annotate.errors import AnnotateError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINE_CHARACTERS = 10_000_000
# Of a task, a rubric or one essay, without any pictures.
MAX_TEXT_BYTES = 20_000_000
HEAD_BYTES = 16_000_000


@dataclass(frozen=True)
class Source:
    """`data` holds an upload's bytes. Without it, `name` is a path."""

    name: str
    data: bytes | None = None
    encoding: str | None = None
    sheet: str | None = None
    stray_bytes: bool = False  # Read on past bytes that are in no encoding, as Windows-1252.

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def error(self, cause: str, where: str | None = None) -> AnnotateError:
        return AnnotateError(f"{self.name}{f', {where}' if where else ''}: {cause}.")

    def open(self) -> BinaryIO:
        if self.data is not None:
            return io.BytesIO(self.data)
        try:
            return Path(self.name).open("rb")
        except OSError as error:
            raise self.error(f"cannot be opened ({error.strerror})") from None

    def check_size(self, limit: int = MAX_FILE_BYTES) -> None:
        with self.open() as file:
            if file.seek(0, io.SEEK_END) > limit:
                raise self.error(f"the file is over the limit of {limit // 10**6:,} MB")

    def open_text(self) -> io.TextIOWrapper:
        """Every line ends in `\\n`. Reading raises UnicodeError on bytes outside the encoding."""
        try:
            return io.TextIOWrapper(
                self.open(), self.encoding or self._encoding, "replace" if self.stray_bytes else "strict"
            )
        except LookupError:
            raise self.error(f"{self.encoding!r} is not the name of an encoding") from None

    def lines(self) -> Iterator[str]:
        try:
            with self.open_text() as file:
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                    if len(line) == MAX_LINE_CHARACTERS:
                        raise self.error(f"it is over the limit of {len(line):,} characters", f"line {number}")
                    yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise self.undecodable() from None

    def text(self, limit: int = MAX_FILE_BYTES) -> str:
        self.check_size(limit)
        try:
            with self.open_text() as file:
                return file.read().removeprefix("\ufeff")
        except UnicodeError:
            raise self.undecodable() from None

    def undecodable(self) -> AnnotateError:
        tried = self.encoding or "UTF-8, UTF-16 or Windows-1252"
        return self.error(f"this is not text in {tried}; save it as UTF-8, or name its encoding (--encoding)")

    @cached_property
    def _encoding(self) -> str:
        with self.open() as file:
            head = file.read(HEAD_BYTES)
        whole_lines = head if len(head) < HEAD_BYTES else head.rpartition(b"\n")[0]
        # Essays can be keyboard noise, so no text is too messy to be the right reading.
        matches = charset_normalizer.from_bytes(
            whole_lines, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False
        )
        # It can rank a short file of mixed scripts as Windows-1252, but bytes are hardly valid UTF-8 by chance.
        match = max(matches, key=lambda each: each.encoding == "utf_8" and each.multi_byte_usage > 0, default=None)
        if match is None and not self.stray_bytes:
            raise self.undecodable()
        return match.encoding if match else "cp1252"

    def check_unpacked_size(self, archive: zipfile.ZipFile, limit: int = MAX_UNPACKED_BYTES, ending: str = "") -> None:
        if sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(ending)) > limit:
            raise self.error(f"it unpacks to more than the limit of {limit // 10**6:,} MB")
