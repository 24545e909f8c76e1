"""How a run of a .docx looks once its styles are applied, and which number a list gives a paragraph."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from annotate.files.documents import looks
from annotate.files.documents.base import LONGEST_CHAIN, Element, attribute, name_of
from annotate.files.documents.looks import LOWERED, RAISED, Look, colour_of, number_in

SMALLEST_SHIFT = 5  # Half points. Converted PDFs shift ordinary text by less.

_HIGHLIGHTS = {
    **{"white": "ffffff", "black": "000000", "lightGray": "c0c0c0", "darkGray": "808080", "yellow": "ffff00"},
    **{"red": "ff0000", "green": "00ff00", "blue": "0000ff", "cyan": "00ffff", "magenta": "ff00ff"},
    **{"darkRed": "800000", "darkGreen": "008000", "darkBlue": "000080", "darkCyan": "008080"},
    **{"darkMagenta": "800080", "darkYellow": "808000"},
}
_FIRSTS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def value(element: Element | None, path: str) -> str | None:
    return (
        None
        if element is None
        else attribute(element.find("/".join(f"{{*}}{step}" for step in path.split("/"))), "val")
    )


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


class Styles:
    def __init__(self, part: Element | None) -> None:
        styles = [] if part is None else part.findall("{*}style")
        self._by_id = {attribute(style, "styleId"): style for style in styles}
        usual = (style for style in styles if attribute(style, "default") and attribute(style, "type") == "paragraph")
        self._usual = attribute(next(usual, None), "styleId")
        self._defaults = None if part is None else part.find("{*}docDefaults/{*}rPrDefault/{*}rPr")

    def of_page(self, document: Element) -> Look:
        ground = colour_of(attribute(document.find("{*}background"), "color"))
        return _applied(Look(ground=ground or looks.WHITE), self._defaults)

    def of_paragraph(self, paragraph: Element, look: Look) -> Look:
        for style in self._chain(value(paragraph, "pPr/pStyle") or self._usual):
            look = _applied(shaded(look, style.find("{*}pPr/{*}shd")), style.find("{*}rPr"))
        return shaded(look, paragraph.find("{*}pPr/{*}shd"))

    def of_run(self, run: Element, look: Look) -> Look:
        for owner in (*self._chain(value(run, "rPr/rStyle")), run):
            look = _applied(look, owner.find("{*}rPr"))
        return look

    def of_table(self, table: Element, look: Look) -> Look:
        """Its style may shade some rows and not others."""
        shadings = (
            shading for style in self._chain(value(table, "tblPr/tblStyle")) for shading in style.iter("{*}shd")
        )
        is_banded = any(shaded(look, shading) != look for shading in shadings)
        return shaded(look._replace(ground=None) if is_banded else look, table.find("{*}tblPr/{*}shd"))

    def list_of(self, paragraph: Element) -> Element | None:
        owners = (paragraph, *reversed(self._chain(value(paragraph, "pPr/pStyle"))))
        return next((found for owner in owners if (found := owner.find("{*}pPr/{*}numPr")) is not None), None)

    def _chain(self, name: str | None) -> list[Element]:
        """The style and those that it is based on, the most general first."""

        def upwards(name: str | None) -> Iterator[Element]:
            while name and name in self._by_id:
                yield self._by_id[name]
                name = value(self._by_id[name], "basedOn")

        return list(islice(upwards(name), LONGEST_CHAIN))[::-1]


def shaded(look: Look, shading: Element | None) -> Look:
    ground = colour_of(attribute(shading, "color" if attribute(shading, "val") == "solid" else "fill"))
    return look._replace(ground=ground) if ground else look


def _applied(look: Look, properties: Element | None) -> Look:
    for setting in () if properties is None else properties:
        given = attribute(setting, "val")
        match name_of(setting):
            case "vanish":
                look = look._replace(is_hidden=is_on(setting))
            case "strike" | "dstrike" if is_on(setting) or name_of(setting) == "strike":
                look = look._replace(is_struck=is_on(setting))
            case "vertAlign":
                look = look._replace(level={"superscript": RAISED, "subscript": LOWERED}.get(given or "", 0))
            case "position" if abs(number_in(given)) >= SMALLEST_SHIFT:
                look = look._replace(level=RAISED if number_in(given) > 0 else LOWERED)
            case "sz" if number_in(given):
                look = look._replace(size=number_in(given) / 2)
            case "color":
                look = look._replace(colour=colour_of(given))
            case "highlight" if given != "none":
                look = look._replace(ground=colour_of(_HIGHLIGHTS.get(given or "")))
            case "shd":
                look = shaded(look, setting)
            case "rFonts":
                look = look._replace(font=attribute(setting, "ascii") or look.font)
    return look


class Lists:
    """Counts the items as it is asked for their numbers, so ask in the order of the document."""

    def __init__(self, part: Element | None) -> None:
        kinds = {
            attribute(kind, "abstractNumId"): kind for kind in (() if part is None else part.findall("{*}abstractNum"))
        }
        self._levels = {
            attribute(own, "numId"): kinds[value(own, "abstractNumId")].findall("{*}lvl")
            for own in (() if part is None else part.findall("{*}num"))
            if value(own, "abstractNumId") in kinds
        }
        self._counts: dict[str | None, list[int]] = defaultdict(list)

    def label(self, item: Element | None) -> str:
        """Such as `2. `. A bullet has none."""
        name, depth = value(item, "numId"), int(number_in(value(item, "ilvl")))
        levels = self._levels.get(name, [])
        if not 0 <= depth < len(levels) or value(levels[depth], "numFmt") in ("bullet", "none"):
            return ""
        counts = self._counts[name] = [*self._counts[name], *[0] * depth, 0][: depth + 1]
        counts[depth] += 1
        label = value(levels[depth], "lvlText") or ""
        for place, (level, count) in enumerate(zip(levels, counts, strict=False), 1):
            number = int(number_in(value(level, "start"), 1)) + max(count, 1) - 1
            label = label.replace(f"%{place}", looks.numeral(number, _FIRSTS.get(value(level, "numFmt") or "", "1")))
        return f"{label} "
