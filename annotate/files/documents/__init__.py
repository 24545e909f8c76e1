"""One document to the text that its reader sees. A file for each format, imported only when one comes."""

import re
from importlib import import_module

from annotate.files.documents.base import Reading, Unreadable
from annotate.files.source import MAX_DOCUMENT_BYTES, Source

FORMATS = {
    **dict.fromkeys((".docx", ".docm", ".dotx"), "word"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".mht"), "html"),
    ".odt": "open_document",
    ".pdf": "pdf",
    ".rtf": "rich_text",
}
PLAIN = (".txt", ".text", ".md")
PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".heic", ".tif", ".tiff", ".webp", ".bmp")
LINKS = (".url", ".webloc", ".gdoc", ".lnk")

_ADDRESS = re.compile(r"\s*(https?://|www\.)\S+\s*")


def read_document(source: Source) -> str:
    """A task, a source passage or a list."""
    try:
        reading = read_any(source)
        return (as_an_answer(reading) if reading.figures else reading).text.replace("\f", "\n")
    except Unreadable as fault:
        raise source.error(str(fault)) from None


def read_submitted(source: Source) -> Reading:
    """A student's file. Raises Unreadable, also where all that it holds is elsewhere."""
    if source.format in PICTURES:
        raise Unreadable("it is a picture")
    if source.format in LINKS:
        raise Unreadable("it is a link")
    if source.format not in (*FORMATS, *PLAIN):
        raise Unreadable(f"{source.format} files cannot be read" if source.format else "its name has no ending")
    reading = as_an_answer(read_any(source))
    if not reading.text.strip() and FORMATS.get(source.format, "html") != "html":
        raise Unreadable("no text was found in it")  # It may hold something that is not known here.
    return reading


def as_an_answer(reading: Reading) -> Reading:
    """Raises Unreadable where the student's work is not in the words."""
    if _ADDRESS.fullmatch(reading.text):
        raise Unreadable("it is a link")
    if reading.figures and not reading.text.strip():
        raise Unreadable("it has only pictures, as a scan has")
    if reading.left_out and not reading.text.strip():
        raise Unreadable(f"it has only {' and '.join(reading.left_out)}")
    return reading


def read_any(source: Source) -> Reading:
    """A file in a format that is not known is plain text."""
    source.check_size(MAX_DOCUMENT_BYTES)
    return import_module(f"{__name__}.{FORMATS.get(source.format, 'plain')}").read(source)
