"""A connection to the database, and the shapes in which a query's answer is wanted."""

from collections.abc import Callable
from itertools import starmap
from typing import Any, TypeVar

import numpy as np
import sqlite_utils

from annotate.arrays import Ints

Record = TypeVar("Record")


class Database(sqlite_utils.Database):
    """Each method takes the SQL, and then the values of its parameters."""

    def value(self, sql: str, *values: object) -> Any:
        """The first row's first column, or None if there is no row."""
        row = self.execute(sql, values).fetchone()
        return row[0] if row else None

    def has(self, sql: str, *values: object) -> bool:
        return self.execute(sql, values).fetchone() is not None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, values)]

    def records(self, kind: Callable[..., Record], sql: str, *values: object) -> list[Record]:
        return list(starmap(kind, self.execute(sql, values)))

    def record(self, kind: Callable[..., Record], sql: str, *values: object) -> Record | None:
        return next(starmap(kind, self.execute(sql, values)), None)

    def integers(self, columns: list[str], source: str, *values: object) -> Ints:
        """A whole pool's numbers: a row for each row of `source`, in the order of the first column.

        Each column comes as one text. Row by row takes several times as long, and frees the interpreter at every row.
        """
        joined = ", ".join(f"group_concat({column})" for column in columns)
        texts = self.execute(f"SELECT {joined} FROM {source}", values).fetchone()
        table = np.column_stack([np.fromstring(text or "", np.int64, sep=",") for text in texts])
        return table[table[:, 0].argsort(kind="stable")]
