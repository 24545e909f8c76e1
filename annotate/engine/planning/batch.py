"""Between the plan and the learner: predictions go in, and a round's texts come out. A rank is a learner's row."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from annotate.engine.learner import Learner, ModelChoice, Scores, one_thread
from annotate.engine.models.base import Model
from annotate.engine.planning.evidence import Trait
from annotate.engine.planning.plan import Round

Reason = Literal["random", "flagged", "strategy", "unsure"]
# Takes how many to pick, the ranks to pick them from (None for any), and those that the round has already.
Picker = Callable[[int, Sequence[int] | None, Sequence[int]], Sequence[int]]


@one_thread
def predict(
    learner: Learner, model: ModelChoice, scores: Scores, size: int | None = None
) -> tuple[Model | None, Trait]:
    """Fit a quick model, and predict the learner's working set. `size` counts the late texts too.

    Leaving a score out takes two, so with fewer there is no model and nothing is predicted.
    """
    size = learner.size if size is None else size
    raw, machine, human = np.full(size, np.nan), np.zeros(size, int), np.zeros(size, int)
    read, fitted = sorted(scores), None
    human[read] = [scores[row] for row in read]
    if len(read) >= 2:
        fitted, left_out = learner.fit_with_left_out(model, scores)
        rows, pool = learner.working_set(scores)
        for some, prediction in ((rows, fitted.predict(pool)), (np.array(read), left_out)):
            raw[some], machine[some] = prediction.raw, prediction.points
    return fitted, Trait(learner.scale_size, raw, machine, human)


def fill(planned: Round, pick: Picker) -> dict[int, Reason]:
    """Each rank to read, and why. The random ones come first, and are best read in their order."""
    reasons: dict[int, Reason] = dict.fromkeys(planned.random, "random")
    reasons.update(dict.fromkeys(planned.flagged, "flagged"))
    if planned.picks:
        reasons.update(dict.fromkeys(pick(planned.picks, planned.shortlist, list(reasons)), "strategy"))
    spares = [rank for rank in planned.unsure if rank not in reasons]
    reasons.update(dict.fromkeys(spares[: planned.size - len(reasons)], "unsure"))
    return reasons
