"""A zip with one .txt or .docx file for each essay, named by its id."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

import docx

from annotate.files.source import MAX_TEXT_BYTES, Source
from annotate.files.table import MAX_ROWS, Row, Table

MAX_DOCUMENT_BYTES = 200_000_000

_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^/]|~\$|thumbs\.db$|desktop\.ini$)|/$", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError)


def read_archive(source: Source) -> Table:
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            source.check_unpacked_size(archive)
            entries = [entry for entry in archive.infolist() if not _CLUTTER.search(str(_path(entry)) + _end(entry))]
    except _DAMAGE:
        raise source.error("this is not a zip file, or it is damaged") from None
    if len(entries) > MAX_ROWS:
        raise source.error(f"it has more files than the limit of {MAX_ROWS:,}")
    for entry in entries:
        if _path(entry).suffix.lower() not in (".txt", ".docx"):
            raise source.error("only .txt and .docx files can be read; convert or remove it", entry.filename)
        if entry.file_size > MAX_DOCUMENT_BYTES:
            raise source.error(f"it is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB", entry.filename)
    entries.sort(key=lambda entry: re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.filename.casefold()))
    ids = _ids([_path(entry) for entry in entries])

    def rows() -> Iterator[Row]:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            for number, (essay_id, entry) in enumerate(zip(ids, entries, strict=True), 1):
                try:
                    member = Source(f"{source.name}, {entry.filename}", archive.read(entry), source.encoding)
                except _DAMAGE:
                    raise source.error("it is damaged or has a password", entry.filename) from None
                yield Row(number, [essay_id, read_document(member)])

    return Table(source, ["essay_id", "essay"], rows)


def read_document(source: Source) -> str:
    """The text of a .docx or plain text file. Tracked changes count as accepted."""
    if source.suffix != ".docx":
        return source.text(MAX_TEXT_BYTES)
    with source.open() as file:
        try:
            source.check_unpacked_size(parts := zipfile.ZipFile(file), MAX_DOCUMENT_BYTES)
            source.check_unpacked_size(parts, MAX_TEXT_BYTES, ".xml")
            body = docx.Document(file).element.body
        except (*_DAMAGE, KeyError, ValueError, SyntaxError):
            raise source.error("this is not a Word document, or it is damaged or has a password") from None
    # Word stores a text box twice, the second time as a fallback for older readers.
    paragraphs = body.xpath(".//w:p[not(ancestor::*[local-name()='Fallback'])]")
    runs = "./w:r | ./*[not(self::w:del or self::w:moveFrom or self::w:r)]//w:r"
    return "\n".join("".join(run.text for run in paragraph.xpath(runs)) for paragraph in paragraphs)


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def _end(entry: zipfile.ZipInfo) -> str:
    return "/" if entry.filename.endswith(("/", "\\")) else ""


def _ids(paths: list[PurePosixPath]) -> list[str]:
    """File names without their endings, or whole paths where two files share a name."""
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [str(path) for path in paths]
