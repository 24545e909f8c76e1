"""By how much a group's delivered scores lie above or below what people would have given it."""

from collections.abc import Sequence

import numpy as np

from annotate.arrays import Bools
from annotate.engine.learner import one_thread
from annotate.engine.metrics import Estimate
from annotate.engine.planning.correction import Survey
from annotate.engine.planning.evidence import Draw
from annotate.engine.planning.quality import INTERVAL_REACH
from annotate.engine.planning.sitting import NO_TEXT, Item

# The machine's errors on two answers of one student are taken to correlate so much.
ALIKE = 0.25


class Bias:
    """Of a score, or of the total of several items. Every read that a round or an audit drew tells of it."""

    @one_thread
    def __init__(self, items: Sequence[Item]) -> None:
        self._surveys = [
            (item, Survey(known, Draw.of(known, with_picks=True), known.traits[0], item.chances, with_held=False))
            for item in items
            if (known := item.evidence).is_left.any()
        ]

    def of(self, inside: Bools) -> Estimate:
        """For each of the students who are marked, on average. Above 0 is generous."""
        totals = np.zeros((len(self._surveys), 2))
        for row, (item, survey) in zip(totals, self._surveys, strict=True):
            texts, students = np.unique(item.ranks[inside & (item.ranks != NO_TEXT)], return_counts=True)
            gaps = item.values[item.chances.machine][:, None] - item.values
            row[:] = survey.of(texts, students.astype(float)).total(gaps)
        values, variances = totals.T
        reach = INTERVAL_REACH * np.sqrt((1 - ALIKE) * variances.sum() + ALIKE * np.sqrt(variances).sum() ** 2)
        return Estimate(*((values.sum() + np.array([0, -reach, reach])) / inside.sum()).tolist())
