"""Essays that a system stored as HTML, as JSON or as a list of paragraphs.

The whole column decides, so an essay that merely mentions `<b>` stays as it was typed.
"""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from annotate.files import documents
from annotate.files.contents import Contents
from annotate.files.documents.base import Reading

_STARTS_AS_HTML = re.compile(r"<(p|div|span|h[1-6]|ul|ol|br|html|!doctype|table|link|meta)\b[^<>]*>", re.IGNORECASE)
_HAS_HTML = re.compile(r"</(p|div|span|h[1-6]|li|td)>|<br ?/?>|<img |&nbsp;", re.IGNORECASE)


class Markup(NamedTuple):
    """`read` raises Unreadable."""

    about: str
    read: Callable[[str], Reading]


NONE = Markup("", Reading)


def of_column(column: Contents) -> Markup:
    half = len(column.filled) / 2
    if sum(bool(_HAS_HTML.search(cell)) for cell in column.filled) >= half and any(map(_is_html, column.filled)):
        return Markup("They are stored as HTML, and are read as a browser shows them.", _from_html)
    if sum(_paragraphs(cell) is not None for cell in column.filled) > half:
        return Markup("They are stored in parts, which are read as paragraphs.", _from_parts)
    return NONE


def _is_html(cell: str) -> bool:
    has_entities_and_breaks = "<br" in cell and "\n" not in cell and cell.count("<br") > 1
    return bool(_HAS_HTML.search(cell) and (_STARTS_AS_HTML.match(cell) or has_entities_and_breaks))


def _from_html(cell: str) -> Reading:
    from annotate.files.documents import html

    is_html = _HAS_HTML.search(cell) or _STARTS_AS_HTML.match(cell.lstrip())
    return documents.as_an_answer(html.text_of(cell)) if is_html else Reading(cell)


def _from_parts(cell: str) -> Reading:
    paragraphs = _paragraphs(cell.strip())
    if paragraphs is None:
        return Reading(cell)
    text = "\n\n".join(each.replace("\xa0", " ").replace("\r\n", "\n").strip() for each in paragraphs if each.strip())
    text = text.encode(errors="replace").decode()
    return _from_html(text) if _is_html(text) else Reading(text)


def _paragraphs(cell: str) -> list[str] | None:
    """Of `["One.", "Two."]` as JSON or Python spells it, and of `{"parts": [{"text": "One."}]}`."""
    if not cell.startswith(("[", "{")):
        return None
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _texts(parse(cell))
    return None


def _texts(value: object) -> list[str] | None:
    if isinstance(value, dict):
        value = value.get("parts", [value] if "text" in value else None)
    elif isinstance(value, list) and value and all(isinstance(each, str) and len(each) < 15 for each in value):
        return None  # A list of words may be the very answer.
    if not isinstance(value, list):
        return None
    texts = [each.get("text") if isinstance(each, dict) else each for each in value]
    return [str(each) for each in texts] if all(isinstance(each, str) for each in texts) else None
