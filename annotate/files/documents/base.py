"""What every format's reader gives or raises, and the zip of XML parts that .docx and .odt are."""

import posixpath
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from lxml import etree

from annotate.files.source import MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES, ZIP_DAMAGE, Source
from annotate.files.table import Figure

MAX_DEPTH = 256  # It is libxml2's.
LONGEST_CHAIN = 20  # Of styles that are based on one another.

Element: TypeAlias = etree._Element


class Reading(NamedTuple):
    """`figures` are what a reader sees beyond `text`. `left_out` has words of the file that are not in it, by kind."""

    text: str
    figures: Sequence[Figure] = ()
    left_out: Mapping[str, str] = {}


class Unreadable(Exception):
    """Its message is the cause, to follow the file's name."""


@contextmanager
def opened(source: Source, kind: str) -> Iterator[zipfile.ZipFile]:
    try:
        with source.open() as file, zipfile.ZipFile(file) as package:
            source.check_unpacked_size(package, MAX_DOCUMENT_BYTES)
            source.check_unpacked_size(package, MAX_TEXT_BYTES, (".xml", ".rels"))
            yield package
    except (*ZIP_DAMAGE, KeyError, SyntaxError) as error:
        if "Excessive depth" in str(error):
            raise too_deep() from None
        raise Unreadable(f"this is not {kind}, or it is damaged or has a password") from None


def too_deep() -> Unreadable:
    return Unreadable(f"it is nested deeper than the limit of {MAX_DEPTH} levels")


def part(package: zipfile.ZipFile, name: str) -> Element:
    if package.getinfo(name).file_size > MAX_TEXT_BYTES:
        raise Unreadable(f"it unpacks to more than the limit of {MAX_TEXT_BYTES // 10**6} MB")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(package.read(name), parser)


def related(package: zipfile.ZipFile, name: str) -> dict[str, str]:
    """The parts that a part of a .docx refers to, by kind and by id. The package's own have the name ''."""
    folder, base = posixpath.split(name)
    listing = posixpath.join(folder, "_rels", f"{base}.rels")
    if listing not in package.namelist():
        return {}
    return {
        key: posixpath.normpath(posixpath.join("/", folder, relation.get("Target", ""))).lstrip("/")
        for relation in part(package, listing)
        for key in (relation.get("Type", "").rpartition("/")[2], relation.get("Id", ""))
    }


def checksum(package: zipfile.ZipFile, name: str | None) -> str:
    """Tells one picture from another without unpacking it. It is empty for one that is only linked to."""
    return f"{package.getinfo(name).CRC:x}" if name and name in package.namelist() else ""


def name_of(element: Element) -> str:
    """Without its namespace, of which Word has a strict and a transitional one."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str | None:
    if element is None:
        return None
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2] == name), None)
