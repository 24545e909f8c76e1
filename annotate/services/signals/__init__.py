"""Outside numbers for the model, from a column of a file."""
