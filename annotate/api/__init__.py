"""The public Python API, which the commands call too. `annotate/__init__.py` lists its names."""
