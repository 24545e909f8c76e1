"""The manual's walk-throughs, step by step. Tests follow them, and `benchmarks.screenshots` takes their pictures.

Those in the browser take the lead's page, of a laptop's size or a phone's.
"""
