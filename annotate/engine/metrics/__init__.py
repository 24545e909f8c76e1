"""Agreement between scores: arrays in, numbers out. None means "not estimable"."""
