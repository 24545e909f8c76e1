"""The schema, its migrations and all the SQL.

Functions here take a `Database` from `Store.reading()` or `Store.writing()`, and never commit.
"""

from annotate.store.connection import Database, StorageError
from annotate.store.database import Store
