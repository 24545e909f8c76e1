"""A whole pool's numbers at once."""

import numpy as np

from annotate.arrays import Ints
from annotate.store.database import Database


def integers(db: Database, columns: list[str], source: str, *values: object) -> Ints:
    """A row for each row of `source`, in the order of the first column.

    Each column comes as one text. Row by row takes several times as long, and gives up the interpreter at every row.
    """
    joined = db.execute(
        f"SELECT {', '.join(f'group_concat({each})' for each in columns)} FROM {source}", values
    ).fetchone()
    table = np.column_stack([np.fromstring(each or "", np.int64, sep=",") for each in joined])
    return table[table[:, 0].argsort(kind="stable")]
