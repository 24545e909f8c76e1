"""A text file, without the comments that Google Docs puts into one."""

import re

from annotate.files.documents.base import Reading
from annotate.files.documents.looks import COMMENTS
from annotate.files.source import MAX_TEXT_BYTES, Source

_FIRST_COMMENT = re.compile(r"^\[a\](?=\S)", re.MULTILINE)
_COMMENT = re.compile(r"^\[[a-z]{1,2}\]", re.MULTILINE)


def read(source: Source) -> Reading:
    """The comments come last, each after its mark, such as `[a]`. The same mark is in the text."""
    text = source.text(MAX_TEXT_BYTES)
    start = max((match.start() for match in _FIRST_COMMENT.finditer(text)), default=0)
    essay, comments = text[:start], text[start:]
    marks = set(_COMMENT.findall(comments))
    if not start or not all(mark in essay for mark in marks):
        return Reading(text)
    for mark in marks:
        essay = essay.replace(mark, "")
    return Reading(essay.rstrip("\n"), left_out={COMMENTS: comments.strip()})
