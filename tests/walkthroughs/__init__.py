"""The manual's walk-throughs, step by step. Tests follow them, and `benchmarks.screenshots` takes their pictures."""
