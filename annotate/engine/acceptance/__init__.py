"""Whether machine scores can be accepted: when to stop, the figures and their verdicts, and the report."""
