"""Tables of records: JSON, JSON Lines and Parquet."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from annotate.errors import option
from annotate.files.source import MAX_DOCUMENT_BYTES, MAX_LINE_CHARACTERS, MAX_UNPACKED_BYTES, Source
from annotate.files.table import Row, Table, check_row_count, distinct_names

MAX_KEYS = 1000
MAX_DEPTH = 100

Records = Callable[[], Iterator[tuple[int, dict[str, Any]]]]
_AS_TYPED: dict[str, Any] = {"parse_int": str, "parse_float": str, "parse_constant": lambda _: None, "strict": False}
ROWS_AT_A_TIME = 100


def has_lines(source: Source) -> bool:
    """Whether it is JSON Lines, which is often named .json too."""
    if source.suffix in (".jsonl", ".ndjson"):
        return True
    head = source.start(MAX_LINE_CHARACTERS).lstrip()
    first, _, rest = head.partition("\n")
    return first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{")


def read_json(source: Source) -> Table:
    if has_lines(source):
        return _table(source, lambda: _lines(source))
    try:
        whole = _parse(source, source.text(MAX_DOCUMENT_BYTES).strip() or "[]", None)
    except json.JSONDecodeError as error:
        raise source.error(f"this is not valid JSON ({error.msg.lower()})", f"line {error.lineno}") from None
    records = _records(source, whole)
    check_row_count(source, len(records))
    return _table(source, lambda: enumerate(records, 1))


def as_typed(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    is_json = isinstance(value, list | dict | bool)
    text = json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
    # An export that cuts an emoji in half leaves a lone surrogate, which no database can store.
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _table(source: Source, records: Records) -> Table:
    columns = list({key: None for _, record in records() for key in record})
    if not columns:
        raise source.error("the file is empty")
    if len(columns) > MAX_KEYS:
        raise source.error(f"it has more different keys than the limit of {MAX_KEYS:,}")

    def rows() -> Iterator[Row]:
        for number, record in records():
            yield Row(number, [as_typed(record.get(column)) for column in columns])

    return Table(source, columns, rows)


def _lines(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            record = _parse(source, line.strip(), f"row {number}")
        except json.JSONDecodeError:
            record = None
        if not isinstance(record, dict):
            raise source.error("each line must be one whole JSON object", f"row {number}")
        yield number, record


def _parse(source: Source, text: str, where: str | None) -> Any:
    try:
        value = json.loads(text, **_AS_TYPED)
        if text.count("[") + text.count("{") <= MAX_DEPTH or not _is_too_deep(value):
            return value
    except RecursionError:
        pass
    raise source.error(f"it is nested deeper than the limit of {MAX_DEPTH} levels", where)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, list | dict))
        level = [item for items in inner for item in items if isinstance(item, list | dict)]
    return bool(level)


def _records(source: Source, whole: object) -> list[dict[str, Any]]:
    if isinstance(whole, dict):
        whole = _listed(source, whole)
    if isinstance(whole, list) and all(isinstance(each, str) for each in whole):
        return [{"essay": each} for each in whole]
    if not isinstance(whole, list) or not all(isinstance(each, dict) for each in whole):
        raise source.error('it must be a list of objects, such as [{"id": 1, "essay": "…"}]')
    return [_flat(each) for each in whole]


def _listed(source: Source, whole: dict[str, Any]) -> object:
    """The rows that an object holds: in one of its keys, by column, or by id."""
    values = list(whole.values())
    lists = {key: value for key, value in whole.items() if value and isinstance(value, list)}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if source.sheet in tables:
        return whole[source.sheet]
    if len(tables) > 1:
        names = ", ".join(map(repr, tables))
        raise source.error(f"the lists {names} could each be the table; name one ({option('sheet')})", field="sheet")
    if tables:
        return whole[tables[0]]
    if len(lists) == len(whole) and len(set(map(len, values))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        is_by_column = all(key.isdecimal() for key in islice(values[0], 5))  # As pandas writes it.
        if is_by_column:
            return [{column: cells.get(row) for column, cells in whole.items()} for row in values[0]]
        return [{"id": key} | value for key, value in whole.items()]
    is_by_id = len(whole) > 1 and all(any(map(str.isdecimal, key)) for key in whole)
    return [{"id": key, "essay": text} for key, text in whole.items()] if is_by_id else [whole]


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Labelling tools keep a task's own columns one level down, such as `data.text`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in value.items()}
        else:
            flat[key] = value
    return flat


def read_parquet(source: Source) -> Table:
    with _opened(source) as file:
        about, names = file.metadata, file.schema_arrow.names
    check_row_count(source, about.num_rows)
    too_large = source.error(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB")
    if sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)) > MAX_UNPACKED_BYTES:
        raise too_large
    names = [name for name in names if not name.startswith("__index_level_")]  # pandas adds it.

    def rows() -> Iterator[Row]:
        number, size = 0, 0
        with _opened(source) as file:
            for batch in file.iter_batches(ROWS_AT_A_TIME, columns=names):
                size += batch.nbytes  # The stated size counts a repeated value once.
                if size > MAX_UNPACKED_BYTES:
                    raise too_large
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield Row(number, [as_typed(value) for value in values])

    return Table(source, distinct_names(names), rows)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with source.open() as file:
            yield pyarrow.parquet.ParquetFile(file)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise source.error("this is not a Parquet file, or it is damaged") from None
