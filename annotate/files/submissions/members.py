"""The files in a zip or a folder."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from annotate.errors import option
from annotate.files.documents.base import Unreadable
from annotate.files.source import MAX_UNPACKED_BYTES, ZIP_DAMAGE, Source
from annotate.files.table import MAX_ROWS

_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^/.]|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


class Member(NamedTuple):
    """`path` is as the download has it. `read` raises Unreadable.

    An empty folder is one too, with a slash at its end, since it may be a student who handed in nothing.
    """

    path: str
    size: int
    read: Callable[[], bytes]

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    @property
    def suffix(self) -> str:
        return "" if self.is_folder else PurePosixPath(self.path).suffix.lower()


@contextmanager
def files_in(source: Source, limit: int = MAX_UNPACKED_BYTES) -> Iterator[list[Member]]:
    """In the order of their names, where 9 comes before 10. Any other file than a zip is its own only member."""
    if source.is_folder:
        yield _in_order(source, _of_folder(source), limit)
        return
    with source.open() as file:
        if source.format != ".zip":
            yield [Member(Path(source.name).name, source.size, file.read)]
            return
        with _archive(source, file) as archive:
            listed = (
                Member(entry.filename.replace("\\", "/"), entry.file_size, partial(_unpacked, archive, entry))
                for entry in archive.infolist()
            )
            yield _in_order(source, listed, limit)


def _archive(source: Source, file: BinaryIO) -> zipfile.ZipFile:
    """A Mac writes names in UTF-8 without saying so. Windows writes them in its country's code page."""
    for encoding in ("utf-8", source.encoding or "cp437"):
        try:
            return zipfile.ZipFile(file, metadata_encoding=encoding)
        except UnicodeError:
            continue
        except LookupError:
            raise source.error(f"{encoding!r} is not the name of an encoding", field="encoding") from None
        except ZIP_DAMAGE:
            raise source.error("this is not a zip file, or it is damaged") from None
    cause = f"the names of its files are not in {encoding}; name another encoding ({option('encoding')})"
    raise source.error(cause, field="encoding")


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # With no size, all is unpacked before the declared size is applied.
    except ZIP_DAMAGE:
        raise Unreadable("it is damaged or has a password") from None


def _of_folder(source: Source) -> Iterator[Member]:
    folder = Path(source.name)
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if path.is_file():
            yield Member(name, path.stat().st_size, partial(_from_disk, path))
        elif path.is_dir():
            yield Member(f"{name}/", 0, bytes)


def _from_disk(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None


def _in_order(source: Source, listed: Iterator[Member], limit: int) -> list[Member]:
    found, size = [], 0
    for member in islice((each for each in listed if not _CLUTTER.search(each.path)), MAX_ROWS + 1):
        found.append(member)
        size += member.size
        if size > limit:
            holds = "holds" if source.is_folder else "unpacks to"
            raise source.error(f"it {holds} more than the limit of {limit // 10**6:,} MB")
    if len(found) > MAX_ROWS:
        raise source.error(f"it has more files than the limit of {MAX_ROWS:,}")
    if all(member.is_folder for member in found):
        raise source.error("there are no files in it")
    in_use = {f"{folder}/" for member in found for folder in PurePosixPath(member.path).parents}
    found = [member for member in found if member.path not in in_use]
    return sorted(found, key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.path.casefold()))
