"""A .docx file as Word shows it, with tracked changes accepted, and its notes at the end.

python-docx leaves out equations, notes, text boxes and content controls, so the XML is walked here.
"""

from zipfile import ZipFile

from annotate.files.documents import base, equations
from annotate.files.documents.base import Element, Reading, attribute, name_of
from annotate.files.source import Source

# Word stores a text box twice, the second time as a Fallback. `rt` is the reading aid above a word.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_OFF = ("0", "false", "off")


def read(source: Source) -> Reading:
    with base.opened(source, "a Word document") as package:
        main = base.related(package, "")["officeDocument"]
        document, walker = base.part(package, main), _Walker(package, base.related(package, main))
        text = walker.text(document).removesuffix("\n")
        notes = walker.notes()
    has_pictures = next(document.iter("{*}blip", "{*}imagedata", "{*}contentPart"), None) is not None
    missed = (
        "it has an embedded object, such as an old equation" if document.find(".//{*}OLEObject") is not None else ""
    )
    return Reading("\n".join([text, *notes]), has_pictures, missed)


class _Walker:
    def __init__(self, package: ZipFile, parts: dict[str, str]) -> None:
        self.package, self.parts = package, parts
        self.cited: list[tuple[str, str | None]] = []
        self.hidden_styles = self._hidden_styles()

    def text(self, element: Element) -> str:
        name = name_of(element)
        if name == "t":
            return element.text or ""
        if name in _UNSEEN or self._is_hidden(element, name):
            return ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name == "oMath":
            return equations.linear(element)
        if name in _NOTES:
            self.cited.append((_NOTES[name], attribute(element, "id")))
            return f"[{len(self.cited)}]"
        inner = "".join([self.text(child) for child in element])
        if name == "txbxContent":
            return f"\0{inner}\0"
        return _paragraph(element, inner) if name == "p" else inner

    def notes(self) -> list[str]:
        cited = list(self.cited)
        known = {
            (kind, attribute(note, "id")): note
            for kind in {kind for kind, _ in cited} & self.parts.keys()
            for note in base.part(self.package, self.parts[kind])
        }
        return [f"[{number}] {self.text(known[key]).strip()}" for number, key in enumerate(cited, 1) if key in known]

    def _is_hidden(self, element: Element, name: str) -> bool:
        if name == "r":
            vanish = element.find("{*}rPr/{*}vanish")
            if vanish is not None:
                return _is_on(vanish)
            return self._has_hidden_style(element, "{*}rPr/{*}rStyle")
        if name == "p":
            return self._has_hidden_style(element, "{*}pPr/{*}pStyle")
        if name == "sdt":
            return _is_on(element.find("{*}sdtPr/{*}showingPlcHdr"))
        return name == "tr" and element.find("{*}trPr/{*}del") is not None

    def _has_hidden_style(self, element: Element, path: str) -> bool:
        return bool(self.hidden_styles) and attribute(element.find(path), "val") in self.hidden_styles

    def _hidden_styles(self) -> set[str | None]:
        name = self.parts.get("styles")
        if name not in self.package.namelist() or b"vanish" not in self.package.read(name):
            return set()
        styles = base.part(self.package, name)
        return {attribute(style, "styleId") for style in styles if _is_on(style.find("{*}rPr/{*}vanish"))} - {None}


def _paragraph(element: Element, inner: str) -> str:
    """NULs, which XML cannot hold, enclose the text boxes. Those follow the paragraph that they are tied to."""
    pieces = inner.split("\0")
    own, boxes = "".join(pieces[::2]), "".join(pieces[1::2])
    is_joined_to_next = any(element.find(f"{{*}}pPr/{{*}}rPr/{{*}}{gone}") is not None for gone in ("del", "moveFrom"))
    ending = "" if is_joined_to_next or (boxes and not own) else "\n"
    return own + ending + boxes


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF
