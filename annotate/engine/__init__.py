"""From texts and scores to models, picks, flags and verdicts. It knows arrays, and no database."""
