"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from typing import Any

from annotate.files.source import Source
from annotate.files.table import Row, Table

MAX_KEYS = 1000


def read_json_lines(source: Source) -> Table:
    columns = list({key: None for _, record in _records(source) for key in record})
    if not columns:
        raise source.error("the file is empty")
    if len(columns) > MAX_KEYS:
        raise source.error(f"it has more different keys than the limit of {MAX_KEYS:,}")

    def rows() -> Iterator[Row]:
        for number, record in _records(source):
            yield Row(number, [_as_typed(record.get(column)) for column in columns])

    return Table(source, columns, rows)


def _records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(source.lines(), 1):
        if text := line.strip():
            yield number, _parse(source, number, text)


def _parse(source: Source, number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    except (json.JSONDecodeError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise source.error("each line must be one whole JSON object", f"row {number}")
    return record


def _as_typed(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # An export that cuts an emoji in half leaves a lone surrogate, which no database can store.
    return text.encode(errors="replace").decode().replace("\r\n", "\n")
