"""Parquet, in which data sets are published."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from annotate.files.json_tables import as_typed
from annotate.files.source import MAX_UNPACKED_BYTES, Source
from annotate.files.table import Row, Table, check_row_count, distinct_names

ROWS_AT_A_TIME = 100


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
