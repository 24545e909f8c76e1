"""A test's total, from arrays alone: how good it is, which item each read goes to, and how the students did."""
