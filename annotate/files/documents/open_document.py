"""An .odt file as LibreOffice shows it, with tracked changes accepted, and its notes at the end."""

import posixpath
import re
from zipfile import ZipFile

from annotate.files.documents import base, equations
from annotate.files.documents.base import Element, Reading, attribute, name_of
from annotate.files.source import Source

MAX_SPACES = 100

# `title` and `desc` describe a picture to those who cannot see it.
_UNSEEN = {"annotation", "tracked-changes", "ruby-text", "placeholder", "note-citation", "desc", "binary-data", "forms"}
_PICTURE_TITLE = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}title"
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_SPACING = re.compile(r"[ \t\r\n]+")


def read(source: Source) -> Reading:
    with base.opened(source, "an OpenDocument text") as package:
        content = base.part(package, "content.xml")
        styles = [base.part(package, "styles.xml")] if "styles.xml" in package.namelist() else []
        walker = _Walker(package, [content, *styles])
        text = "".join(walker.text(body, False) for body in content.iterfind("{*}body")).removesuffix("\n")
    has_pictures = any("ObjectReplacements" not in (attribute(each, "href") or "") for each in content.iter("{*}image"))
    return Reading("\n".join([text, *walker.notes]), has_pictures)


class _Walker:
    def __init__(self, package: ZipFile, styled: list[Element]) -> None:
        self.package = package
        self.notes: list[str] = []
        self.hidden_styles = {
            attribute(style, "name")
            for part in styled
            for style in part.iter("{*}style")
            if attribute(style.find("{*}text-properties"), "display") == "none"
        } - {None}

    def text(self, element: Element, in_paragraph: bool) -> str:
        name = name_of(element)
        if name in _UNSEEN or element.tag == _PICTURE_TITLE or self._is_hidden(element):
            return ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name == "s":
            count = attribute(element, "c") or ""
            return " " * min(int(count[:9]) if count.isdecimal() else 1, MAX_SPACES)
        if name == "object":
            return self._equation(element)
        if name == "note":
            note = self._inside(element, False).strip()
            self.notes.append(f"[{len(self.notes) + 1}] {note}")
            return f"[{len(self.notes)}]"
        if name in ("p", "h"):
            return self._inside(element, True).removesuffix("\n") + "\n"
        if name in ("text-box", "custom-shape"):
            return self._inside(element, False)
        return self._inside(element, in_paragraph and name != "frame")

    def _inside(self, element: Element, in_paragraph: bool) -> str:
        """Outside a paragraph, spacing only lays out the XML."""

        def own(text: str | None) -> str:
            return _SPACING.sub(" ", text) if text and in_paragraph else ""

        return own(element.text) + "".join([self.text(child, in_paragraph) + own(child.tail) for child in element])

    def _is_hidden(self, element: Element) -> bool:
        is_switched_off = attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true"
        return is_switched_off or attribute(element, "style-name") in self.hidden_styles

    def _equation(self, element: Element) -> str:
        name = posixpath.normpath(posixpath.join(attribute(element, "href") or "", "content.xml"))
        is_apart = name != "content.xml" and name in self.package.namelist()
        formula = next((base.part(self.package, name) if is_apart else element).iter("{*}math"), None)
        return "" if formula is None else equations.linear(formula)
