"""A test: several projects, its items, with the same students. The code says exam, since it has tests of its own."""
