"""How an element of a web page looks, by its tag, its attributes and the page's own styles. Nothing is fetched."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

import cssselect2
import tinycss2
from tinycss2.color3 import RGBA, parse_color

from annotate.files.documents.base import Element
from annotate.files.documents.looks import LOWERED, RAISED, Colour, Look

FAR_OFF = -500  # Points.
FAINTEST_OPACITY = 0.05

Declarations = Mapping[str, str]

_LENGTH = re.compile(r"(-?(?:\d{1,9}\.?\d*|\.\d+))([a-z%]*)")
_POINTS = {"pt": 1, "": 0.75, "px": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12, "rem": 12}
_OF_TAGS = {
    **dict.fromkeys(("s", "strike", "del"), "text-decoration: line-through"),
    "sup": "vertical-align: super",
    "sub": "vertical-align: sub",
    "pre": "white-space: pre",
    "mark": "background: yellow",
}
_OF_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background", "face": "font-family"}


def points(length: str, of_parent: float) -> float | None:
    match = _LENGTH.fullmatch(length.strip())
    unit = match and {**_POINTS, "em": of_parent, "%": of_parent / 100}.get(match[2])
    return float(match[1]) * unit if match and unit else None


@lru_cache(maxsize=4096)
def declarations_in(style: str) -> Declarations:
    parsed = (each for each in tinycss2.parse_blocks_contents(style) if each.type == "declaration")
    return {each.lower_name: tinycss2.serialize(each.value).strip().lower() for each in parsed}


class Styles:
    """Rules within `@media` do not count."""

    def __init__(self, page: Element) -> None:
        matcher, self._of_sheets = cssselect2.Matcher(), dict[Element, dict[str, str]]()
        sheets = [tinycss2.parse_stylesheet(sheet.text or "", True, True) for sheet in page.iter("style")]
        for rule in (rule for sheet in sheets for rule in sheet if rule.type == "qualified-rule"):
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, declarations_in(tinycss2.serialize(rule.content)))
        for wrapper in cssselect2.ElementWrapper.from_html_root(page).iter_subtree() if sheets else ():
            matching = (declarations for _, _, pseudo, declarations in matcher.match(wrapper) if pseudo is None)
            self._of_sheets[wrapper.etree_element] = {name: value for each in matching for name, value in each.items()}

    def of(self, element: Element) -> Declarations:
        return {
            **declarations_in(_OF_TAGS.get(element.tag, "")),
            **{_OF_ATTRIBUTES[name]: value.lower() for name, value in element.items() if name in _OF_ATTRIBUTES},
            **({"display": "none"} if "hidden" in element.attrib else {}),
            **self._of_sheets.get(element, {}),
            **declarations_in(element.get("style", "")),
        }


def applied(declarations: Declarations, look: Look) -> Look:
    for name, value in declarations.items():
        match name:
            case "display" | "visibility" if value in ("none", "hidden"):
                look = look._replace(is_hidden=True)
            case "opacity" if (share := _LENGTH.fullmatch(value)) and float(share[1]) < FAINTEST_OPACITY:
                look = look._replace(is_hidden=True)
            case "left" | "top" | "text-indent" | "margin-left" if (points(value, look.size) or 0) < FAR_OFF:
                look = look._replace(is_hidden=True)
            case "text-decoration" | "text-decoration-line" if "line-through" in value:
                look = look._replace(is_struck=True)
            case "vertical-align" if value in ("super", "sub"):
                look = look._replace(level=RAISED if value == "super" else LOWERED)
            case "font-size" if (size := points(value, look.size)) is not None:
                look = look._replace(size=size)
            case "font-family":
                look = look._replace(font=value.partition(",")[0])
            case "color" if isinstance(colour := parse_color(value), RGBA):
                is_clear = colour.alpha < FAINTEST_OPACITY
                look = look._replace(colour=_channels(colour), is_hidden=look.is_hidden or is_clear)
            case "background" | "background-color" | "background-image":
                look = look._replace(ground=_ground(value, look))
    return look


def _ground(background: str, look: Look) -> Colour | None:
    if "url(" in background or "gradient(" in background:
        return None
    for colour in map(parse_color, tinycss2.parse_component_value_list(background)):
        if isinstance(colour, RGBA) and colour.alpha > FAINTEST_OPACITY:
            return _channels(colour) if colour.alpha == 1 else None
    return look.ground


def _channels(colour: RGBA) -> Colour:
    return tuple(round(255 * channel) for channel in colour[:3])
