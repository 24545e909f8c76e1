"""A .docx file as Word shows it, with tracked changes accepted, and its notes at the end.

python-docx leaves out equations, notes, text boxes and content controls, so the XML is walked here.
"""

import re
from collections.abc import Iterator
from zipfile import ZipFile

from annotate.files import documents
from annotate.files.documents import base, equations, looks
from annotate.files.documents.base import Element, Reading, attribute, name_of
from annotate.files.documents.looks import PAGE_BREAK, Look, Transcript, number_in
from annotate.files.documents.word_styles import Lists, Styles, is_on, shaded, value
from annotate.files.source import Source

EMU_PER_POINT = 12700

# Word stores a text box twice, the second time as a Fallback. `rt` is the reading aid above a word.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "sectPr", "background"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_BOX = "\0"  # XML cannot hold it. It encloses a text box, until the end of the paragraph that the box is tied to.


def read(source: Source) -> Reading:
    with base.opened(source, "a Word document") as package:
        return _Walker(package, base.related(package, "")["officeDocument"]).reading()


class _Walker:
    def __init__(self, package: ZipFile, main: str) -> None:
        self.package, self.parts, self.document = package, base.related(package, main), base.part(package, main)
        self.styles, self.lists = Styles(self._part("styles")), Lists(self._part("numbering"))
        self.transcript = Transcript()
        self.cited: list[tuple[str, str | None]] = []

    def reading(self) -> Reading:
        look = self.styles.of_page(self.document)
        text = self._text(self.document, look).removesuffix("\n")
        if (comments := self._part("comments")) is not None:
            self.transcript.leave_out(looks.COMMENTS, " ".join(word.text or "" for word in comments.iter("{*}t")))
        return self.transcript.reading("\n".join([text, *self._notes(look)]))

    def _part(self, key: str) -> Element | None:
        name = self.parts.get(key, "")
        return base.part(self.package, name) if name in self.package.namelist() else None

    def _text(self, element: Element, look: Look) -> str:
        name = name_of(element)
        if name in _UNSEEN or _is_withdrawn(element, name):
            return ""
        match name:
            case "t":
                return self.transcript.shown(element.text or "", look)
            case "sym" if re.fullmatch("[0-9a-cA-CfF]?[0-9a-fA-F]{2,3}", code := attribute(element, "char") or ""):
                return self.transcript.shown(chr(int(code, 16)), look._replace(font=attribute(element, "font") or ""))
            case "br" if attribute(element, "type") == "page":
                return PAGE_BREAK
            case "r":
                return self._inside(element, self.styles.of_run(element, look))
            case "p":
                return self._paragraph(element, self.styles.of_paragraph(element, look))
            case "tbl":
                return self._table(element, self.styles.of_table(element, look))
            case "oMath":
                return equations.linear(element)
            case "drawing" | "pict" | "object" | "contentPart" if not look.is_hidden:
                self._note_figure(element)
            case "wsp" | "shape" | "rect":
                look = look._replace(ground=_fill(element, look))
            case "txbxContent":
                return _BOX + self._inside(element, Look(ground=look.ground, is_hidden=look.is_hidden)) + _BOX
            case "altChunk":
                return self._imported(self.parts[attribute(element, "id") or ""])
        if name in _NOTES and not (look.is_hidden or look.is_struck):
            self.cited.append((_NOTES[name], attribute(element, "id")))
            return f"[{len(self.cited)}]"
        return _CHARACTERS[name] if name in _CHARACTERS and not look.is_hidden else self._inside(element, look)

    def _inside(self, element: Element, look: Look) -> str:
        return "".join([self._text(child, look) for child in element])

    def _paragraph(self, element: Element, look: Look) -> str:
        pieces = self._inside(element, look).split(_BOX)
        own, boxes = "".join(pieces[::2]), "".join(pieces[1::2])
        if look.is_hidden and not own:
            return ""
        label = self.lists.label(self.styles.list_of(element))
        is_joined = any(element.find(f"{{*}}pPr/{{*}}rPr/{{*}}{gone}") is not None for gone in ("del", "moveFrom"))
        ending = "" if is_joined or (boxes and not own) else "\n"
        if element.find("{*}pPr/{*}sectPr") is not None and value(element, "pPr/sectPr/type") != "continuous":
            ending = PAGE_BREAK
        start = PAGE_BREAK if is_on(element.find("{*}pPr/{*}pageBreakBefore")) else ""
        return start + (label + own if own.strip() else own) + ending + boxes

    def _table(self, table: Element, look: Look) -> str:
        rows = (row for row in _own(table, "tr") if not _is_withdrawn(row, "tr"))
        return looks.table([[self._cell(cell, look) for cell in _own(row, "tc")] for row in rows])

    def _cell(self, cell: Element, look: Look) -> str:
        return self._inside(cell, shaded(look, cell.find("{*}tcPr/{*}shd")))

    def _note_figure(self, element: Element) -> None:
        size, image = _size(element), next(element.iter("{*}blip", "{*}imagedata"), None)
        key = base.checksum(self.package, self.parts.get(attribute(image, "embed") or attribute(image, "id") or ""))
        boxes = list(element.iter("{*}txbxContent"))
        if element.find(".//{*}OLEObject") is not None:
            self.transcript.note("it has an embedded object, such as an old equation", key)
        elif image is not None:
            self.transcript.picture(key, size)
        elif not boxes or next(element.iter("{*}wgp", "{*}wpc", "{*}group"), None) is not None:
            # A chart keeps its template's size whatever is in it. A plain shape has nothing else to be known by.
            is_shape = element.find(".//{*}wsp") is not None
            self.transcript.picture(str(size) if is_shape else "", size, "it has a chart or a drawing")

    def _imported(self, name: str) -> str:
        """Programs that save as Word often wrap a web page or an RTF file, for Word to convert."""
        chunk = Source(name, self.package.read(name))
        if chunk.format == ".docx":
            self.transcript.note("it has another document inside it")
            return ""
        return self.transcript.include(documents.read_any(chunk)) + "\n"

    def _notes(self, look: Look) -> list[str]:
        cited = list(self.cited)
        parts = {kind: part for kind in {kind for kind, _ in cited} if (part := self._part(kind)) is not None}
        known = {(kind, attribute(note, "id")): note for kind, part in parts.items() for note in part}
        return [f"[{at}] {self._text(known[key], look).strip()}" for at, key in enumerate(cited, 1) if key in known]


def _is_withdrawn(element: Element, name: str) -> bool:
    """A deleted row, or a field that still shows its own prompt."""
    if name == "sdt":
        return is_on(element.find("{*}sdtPr/{*}showingPlcHdr"))
    return name == "tr" and element.find("{*}trPr/{*}del") is not None


def _own(parent: Element, name: str) -> Iterator[Element]:
    """Rows or cells, also inside content controls, but not those of a table within."""
    for child in parent:
        if name_of(child) == name:
            yield child
        elif name_of(child) in ("sdt", "sdtContent", "customXml"):
            yield from _own(child, name)


def _size(figure: Element) -> list[float]:
    extent = figure.find("*/{*}extent")
    if extent is not None:
        return [number_in(extent.get(side)) / EMU_PER_POINT for side in ("cx", "cy")]
    style = next((shape.get("style") for shape in figure if shape.get("style")), "")
    return [float(length) for length in re.findall(r"(?:width|height):(\d{1,6})", style)]


def _fill(shape: Element, look: Look) -> looks.Colour | None:
    if name_of(shape) != "wsp":
        return looks.colour_of(shape.get("fillcolor", "#ffffff")[:7])
    if shape.find("{*}spPr/{*}noFill") is not None:
        return look.ground
    is_white = value(shape, "spPr/solidFill/schemeClr") in ("lt1", "bg1")
    return looks.WHITE if is_white else looks.colour_of(value(shape, "spPr/solidFill/srgbClr"))
