"""Essays with their errors marked, to train a detector on."""

import re
from pathlib import Path

from annotate.files import fce
from annotate.files.columns import Columns, find_columns
from annotate.files.essays import is_blank, stream_essays
from annotate.files.reading import JSON, read_table
from annotate.files.source import Source
from annotate.marks import Marked, Span

_MARK = re.compile(r"\[\[((?:(?!\[\[).)*?)\]\]", re.DOTALL)


def read_marked(source: Source, text_column: str | None = None) -> tuple[list[Marked], str]:
    """From FCE's folder, BEA-2019's JSON, or a table with errors in [[double brackets]]. Also says what was found.

    An essay of a table that has no brackets was perhaps never marked up, so it is left out.
    """
    if source.data is None and Path(source.name).is_dir() and not text_column:
        essays = [Marked(each.text, each.errors) for each in fce.read_fce(Path(source.name)).train]
    elif source.suffix in JSON and re.search(r'"edits"\s*:', source.text()):
        essays = [Marked(each.text, each.errors) for each in fce.read_json(source)]
    else:
        table = read_table(source, [text_column])
        if table.named(["markedby"]):
            raise source.error(
                "this is a feedback export, which has the holdout and the detector's own guesses; "
                "export the scorers' marks instead"
            )
        rows = stream_essays(table, Columns(None, find_columns(table, None, text_column).text))
        essays = [_from_brackets(source, number, essay.text) for number, essay in rows]
    kept = [essay for essay in essays if essay.errors is not None and not is_blank(essay.text)]
    found = f"Marked essays: {len(kept):,}. Errors in them: {sum(len(essay.errors or ()) for essay in kept):,}."
    if len(kept) < len(essays):
        found += f" Left out, as blank or with no [[mark]]: {len(essays) - len(kept):,}."
    return kept, found


def _from_brackets(source: Source, row: int, marked: str) -> Marked:
    text = ""
    errors: list[Span] = []
    for place, piece in enumerate(_MARK.split(marked)):
        if place % 2:
            errors.append((len(text), len(text) + len(piece)))
        elif "[[" in piece:
            raise source.error("a mark must open with [[ and close with ]], with no other inside it", f"row {row}")
        text += piece
    return Marked(text, errors or None)
