"""A pandas DataFrame, wherever a file can be."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from annotate.files.source import Source
from annotate.files.table import Row, Table, check_row_count, distinct_names


@dataclass(frozen=True)
class FrameSource(Source):
    frame: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)

    def table(self) -> Table:
        """An index with a name counts as the first column."""
        is_named = any(name is not None and name not in self.frame.columns for name in self.frame.index.names)
        frame = self.frame.reset_index() if is_named else self.frame
        if frame.columns.empty:
            raise self.error("it has no columns")
        check_row_count(self, len(frame))

        def rows() -> Iterator[Row]:
            for number, values in enumerate(frame.itertuples(index=False, name=None), 1):
                yield Row(number, [as_cell(value) for value in values])

        return Table(self, distinct_names([" ".join(str(name).split()) for name in frame.columns]), rows)


def as_cell(value: Any) -> str:
    """A column of whole numbers with a gap holds floats, so 7.0 is 7."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    text = f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)
    return text.encode(errors="replace").decode()  # No database can store a lone surrogate.
