"""An .rtf file, with tracked changes accepted."""

import re

from striprtf.striprtf import rtf_to_text

from annotate.files.documents.base import Reading, Unreadable
from annotate.files.source import MAX_TEXT_BYTES, Source

# striprtf takes a second for each megabyte, and pictures are spelled out in hexadecimal.
_PICTURE_DATA = re.compile(r"[0-9a-fA-F]{64}[0-9a-fA-F\r\n]*")
# It would also keep hidden and deleted text. An escaped backslash is matched first, so that it starts no control word.
_UNSEEN = re.compile(
    r"(\\\\)|\\(?:v|deleted)1?(?![a-z0-9])(?:\\[\\{}]|(?!\\(?:v0|deleted0|plain))[^{}])*+",
)


def read(source: Source) -> Reading:
    with source.open() as file:
        markup = file.read().decode("cp1252", "replace").lstrip()
    if not markup.startswith("{\\rtf"):
        raise Unreadable("this is not an RTF document, or it is damaged")
    has_pictures = "\\pict" in markup
    if has_pictures:
        markup = _PICTURE_DATA.sub("", markup)
    if len(markup) > MAX_TEXT_BYTES:
        raise Unreadable(f"its text is over the limit of {MAX_TEXT_BYTES // 10**6} MB")
    # Under its own name, a link's address would be added to its words.
    markup = _UNSEEN.sub(r"\1", markup).replace("\\fldinst", "\\*\\instruction")
    try:
        text = rtf_to_text(re.sub(r"(?<!\\)\\cell\b", r"\\tab", markup), errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError):
        raise Unreadable("it is damaged") from None
    whole_characters = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    missed = "its footnotes are left out" if "\\footnote" in markup else ""
    return Reading(whole_characters.replace("\xad", "").strip("\n"), has_pictures, missed)
