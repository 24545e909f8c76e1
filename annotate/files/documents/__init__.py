"""One document to the text that its reader sees. A file for each format, imported only when one comes."""

import re
from importlib import import_module

from annotate.files.documents.base import Reading, Unreadable
from annotate.files.source import MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES, Source

FORMATS = {
    **dict.fromkeys((".docx", ".docm", ".dotx"), "word"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".odt": "open_document",
    ".pdf": "pdf",
    ".rtf": "rich_text",
}
PLAIN = (".txt", ".text", ".md")
PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".heic", ".tif", ".tiff", ".webp", ".bmp")
LINKS = (".url", ".webloc", ".gdoc", ".lnk")
# With less text than this, a document's pictures may well be the answer.
FEW_CHARACTERS = 150

_ADDRESS = re.compile(r"\s*(https?://|www\.)\S+\s*")


def read_document(source: Source) -> str:
    """A task, a source passage or a list. A file with an ending that is not known is plain text."""
    try:
        reading = _read(source)
        return (as_an_answer(reading) if reading.has_pictures else reading).text
    except Unreadable as fault:
        raise source.error(str(fault)) from None


def read_submitted(source: Source) -> Reading:
    """A student's file. Raises Unreadable, also where all that it holds is elsewhere."""
    if source.suffix in PICTURES:
        raise Unreadable("it is a picture")
    if source.suffix in LINKS:
        raise Unreadable("it is a link")
    if source.suffix not in (*FORMATS, *PLAIN):
        raise Unreadable(f"{source.suffix} files cannot be read" if source.suffix else "its name has no ending")
    return as_an_answer(_read(source))


def as_an_answer(reading: Reading) -> Reading:
    """Raises Unreadable where the student's work is not in the words."""
    if _ADDRESS.fullmatch(reading.text):
        raise Unreadable("it is a link")
    if reading.has_pictures and not reading.text.strip():
        raise Unreadable("it has only pictures, as a scan has")
    if reading.has_pictures and len(reading.text) < FEW_CHARACTERS:
        return reading._replace(missed=reading.missed or "it has a picture beside its few words")
    return reading


def _read(source: Source) -> Reading:
    if source.suffix not in FORMATS:
        return Reading(source.text(MAX_TEXT_BYTES))
    source.check_size(MAX_DOCUMENT_BYTES)
    return import_module(f"{__name__}.{FORMATS[source.suffix]}").read(source)
