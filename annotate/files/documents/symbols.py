"""Fonts that show other signs than the letters that are stored, as Symbol shows Δ for D."""

import re

UNKNOWN = "\ufffd"
PRIVATE = re.compile("[\uf020-\uf0ff]")  # Word stores a symbol font's signs here.

_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA0)),
    **dict(enumerate("↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xBF)),
    **dict(enumerate("⟩∫", 0xF1)),
}
# Those that Word's AutoCorrect, bullets and tick boxes use.
_WINGDINGS = {
    **{0x20: " ", 0x6C: "●", 0x6E: "■", 0x6F: "☐", 0x71: "☐", 0x76: "❖", 0x9F: "•", 0xA7: "▪", 0xA8: "☐", 0xD8: "➢"},
    **dict(enumerate("☺😐☹", 0x4A)),
    **dict(enumerate("←→↑↓", 0xDF)),
    **dict(enumerate("←→↑↓", 0xE7)),
    **dict(enumerate("⇦⇨⇧⇩⇔⇕", 0xEF)),
    **dict(enumerate("✗✓☒☑", 0xFB)),
}
_FONTS = {"symbol": _SYMBOL, "symbolmt": _SYMBOL, "wingdings": _WINGDINGS, "wingdings-regular": _WINGDINGS}
# A PDF may not say which of the two it was. These signs of Symbol's are far rarer than Wingdings's.
_EITHER = _SYMBOL | {code: _WINGDINGS[code] for code in (0x4A, 0xA7, 0xD8, 0xE0, 0xE7, 0xE8, 0xFB, 0xFC)}
_PICTOGRAMS = re.compile("dings|dingbats|mt extra")


def as_shown(text: str, font: str) -> str:
    """With UNKNOWN for a sign that is not listed here."""
    name = font.strip("'\" ").casefold()
    if name in _FONTS:
        return "".join(_sign(character, _FONTS[name]) for character in text)
    if _PICTOGRAMS.search(name):
        return re.sub("[!-\xff\uf021-\uf0ff]", UNKNOWN, text)
    return PRIVATE.sub(lambda sign: _sign(sign[0], _EITHER), text)


def _sign(character: str, font: dict[int, str]) -> str:
    if PRIVATE.match(character) or (character <= "\xff" and not character.isspace()):
        return font.get(ord(character) & 0xFF, UNKNOWN)
    return character
