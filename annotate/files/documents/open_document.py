"""An .odt file as LibreOffice shows it, with tracked changes accepted, and its notes at the end."""

import posixpath
import re
from collections import Counter
from zipfile import ZipFile

from annotate.files.documents import base, css, equations, looks
from annotate.files.documents.base import LONGEST_CHAIN, Element, Reading, attribute, name_of
from annotate.files.documents.looks import LOWERED, PAGE_BREAK, RAISED, Look, Transcript, colour_of, number_in
from annotate.files.source import Source

MAX_SPACES = 100

# `title` and `desc` describe a picture to those who cannot see it.
_UNSEEN = {"tracked-changes", "ruby-text", "placeholder", "note-citation", "desc", "binary-data", "forms"}
_PICTURE_TITLE = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}title"
_SHAPES = {"custom-shape", "g", "rect", "ellipse", "circle", "polygon", "polyline", "path", "connector"}
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_SPACING = re.compile(r"[ \t\r\n]+")


def read(source: Source) -> Reading:
    with base.opened(source, "an OpenDocument text") as package:
        content = base.part(package, "content.xml")
        styles = [base.part(package, "styles.xml")] if "styles.xml" in package.namelist() else []
        walker = _Walker(package, _Styles([*styles, content]))
        look = Look(ground=walker.styles.page)
        text = "".join(walker.text(body, look, False) for body in content.iterfind("{*}body")).removesuffix("\n")
    return walker.transcript.reading("\n".join([text, *walker.notes]))


class _Styles:
    def __init__(self, parts: list[Element]) -> None:
        self._named = {attribute(style, "name"): style for part in parts for style in part.iter("{*}style")}
        self.lists = {attribute(style, "name"): style for part in parts for style in part.iter("{*}list-style")}
        self._fonts = {attribute(font, "name"): font for part in parts for font in part.iter("{*}font-face")}
        pages = (attribute(page, "background-color") for page in parts[0].iter("{*}page-layout-properties"))
        self.page = next(filter(None, map(colour_of, pages)), looks.WHITE)

    def settings(self, element: Element) -> dict[str, str]:
        """Those of its style and of the style's parents, by their names without a namespace."""
        settings: dict[str, str] = {}
        name = attribute(element, "style-name")
        for _ in range(LONGEST_CHAIN):
            if name is None or name not in self._named:
                break
            own = {str(key).rpartition("}")[2]: value for group in self._named[name] for key, value in group.items()}
            settings, name = own | settings, attribute(self._named[name], "parent-style-name")
        return settings

    def applied(self, settings: dict[str, str], look: Look) -> Look:
        fill = settings.get("fill-color") if settings.get("fill") == "solid" else settings.get("background-color")
        look = look._replace(ground=colour_of(fill) or look.ground)
        for name, value in settings.items():
            match name:
                case "display":
                    look = look._replace(is_hidden=value == "none")
                case "text-line-through-style":
                    look = look._replace(is_struck=value != "none")
                case "text-position":
                    shift = {"super": 1, "sub": -1}.get(value.partition(" ")[0], number_in(value))
                    look = look._replace(level=RAISED if shift > 0 else LOWERED if shift < 0 else 0)
                case "font-size":
                    look = look._replace(size=css.points(value, look.size) or look.size)
                case "color" if settings.get("use-window-font-color") != "true":
                    look = look._replace(colour=colour_of(value))
                case "font-name":
                    look = look._replace(font=attribute(self._fonts.get(value), "font-family") or value)
        return look


class _Walker:
    def __init__(self, package: ZipFile, styles: _Styles) -> None:
        self.package, self.styles, self.transcript = package, styles, Transcript()
        self.notes: list[str] = []
        self.items: Counter[str | None] = Counter()

    def text(self, element: Element, look: Look, in_paragraph: bool) -> str:
        name, settings = name_of(element), self.styles.settings(element)
        if name in _UNSEEN or element.tag == _PICTURE_TITLE:
            return ""
        look = self.styles.applied(settings, look) if settings else look
        if look.is_hidden or attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true":
            return self.transcript.shown("".join(element.itertext()), Look(is_hidden=True))
        match name:
            case "annotation":
                comment = " ".join("".join(line.itertext()) for line in element.iter("{*}p"))
                self.transcript.leave_out(looks.COMMENTS, comment + " ")
                return ""
            case "s":
                return " " * min(int(number_in(attribute(element, "c"), 1)), MAX_SPACES)
            case "note":
                note = self._inside(element, Look(ground=self.styles.page), False).strip()
                self.notes.append(f"[{len(self.notes) + 1}] {note}")
                return f"[{len(self.notes)}]"
            case "p" | "h":
                is_on_new_page = settings.get("break-before") == "page"
                ending = PAGE_BREAK if settings.get("break-after") == "page" else "\n"
                return PAGE_BREAK * is_on_new_page + self._inside(element, look, True).removesuffix("\n") + ending
            case "list":
                return self._list(element, look)
            case "table":
                rows = element.xpath("(. | *[local-name() != 'table-row'])/*[local-name() = 'table-row']")
                return looks.table([[self.text(cell, look, False) for cell in row] for row in rows])
            case "frame":
                return self._frame(element, look)
        if name in _SHAPES:
            words = self._inside(element, look._replace(ground=None) if look.ground == looks.WHITE else look, False)
            if name == "g" or not words.strip():
                self.transcript.picture(str(_size(element)), _size(element), "it has a chart or a drawing")
            return words
        return _CHARACTERS.get(name) or self._inside(element, look, in_paragraph)

    def _inside(self, element: Element, look: Look, in_paragraph: bool) -> str:
        """Outside a paragraph, spacing only lays out the XML."""

        def own(text: str | None) -> str:
            return self.transcript.shown(_SPACING.sub(" ", text), look) if text and in_paragraph else ""

        return own(element.text) + "".join(
            [self.text(child, look, in_paragraph) + own(child.tail) for child in element]
        )

    def _list(self, element: Element, look: Look) -> str:
        outer = [element, *element.iterancestors("{*}list")]
        name = next(filter(None, (attribute(each, "style-name") for each in outer)), None)
        levels = self.styles.lists[name].iterfind("{*}list-level-style-number") if name in self.styles.lists else ()
        level = next((level for level in levels if attribute(level, "level") == str(len(outer))), None)
        goes_on = attribute(element, "continue-numbering") == "true" or attribute(element, "continue-list")
        count, pieces = self.items[name] if goes_on and len(outer) == 1 else 0, []
        for item in element:
            words, first = self.text(item, look, False), attribute(level, "num-format")
            if first and words.strip() and name_of(item) == "list-item" and name_of(item[0]) != "list":
                count += 1
                number = looks.numeral(count + int(number_in(attribute(level, "start-value"), 1)) - 1, first)
                words = f"{attribute(level, 'num-prefix') or ''}{number}{attribute(level, 'num-suffix') or ''} {words}"
            pieces.append(words)
        if len(outer) == 1:
            self.items[name] = count
        return "".join(pieces)

    def _frame(self, frame: Element, look: Look) -> str:
        """After an object comes a picture of it, for programs that cannot show it."""
        if (embedded := next(frame.iterchildren("{*}object", "{*}object-ole"), None)) is not None:
            return self._equation(embedded)
        if (image := frame.find("{*}image")) is not None:
            self.transcript.picture(base.checksum(self.package, attribute(image, "href")), _size(frame))
        return self._inside(frame, look, False)

    def _equation(self, element: Element) -> str:
        name = posixpath.normpath(posixpath.join(attribute(element, "href") or "", "content.xml"))
        is_apart = name != "content.xml" and name in self.package.namelist()
        formula = next((base.part(self.package, name) if is_apart else element).iter("{*}math"), None)
        if formula is None:
            self.transcript.note("it has a chart or another embedded object")
        return "" if formula is None else equations.linear(formula)


def _size(element: Element) -> list[float]:
    lengths = (css.points(attribute(element, side) or "", 0) for side in ("width", "height"))
    return [length for length in lengths if length is not None]
