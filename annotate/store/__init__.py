"""The schema, its migrations and all the SQL.

Functions here take a `Database` from `Store.reading()` or `Store.writing()`, and never commit.
"""
