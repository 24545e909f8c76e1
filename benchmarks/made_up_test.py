"""A test of the five short-answer items. Different students answered them, so this test's students are made up.

The answers are dealt to them in such a way that the items' scores correlate at about .5.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy import optimize

from annotate.files.corpora import Dataset
from benchmarks import corpora

ITEMS = ("item1", "item3", "item5", "item7", "item9")
STUDENTS, CORRELATION = 1650, 0.5


@cache
def datasets() -> list[Dataset]:
    """As many answers of each item as there are students."""
    found = []
    for name in ITEMS:
        whole = corpora.dataset(name)
        some = np.random.default_rng(0).permutation(len(whole.texts))[:STUDENTS].tolist()
        found.append(Dataset.of(name, [whole.texts[at] for at in some], [whole.points[at] for at in some], whole.scale))
    return found


def students(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each student's ability, and for each item which answer is theirs. The items' scores correlate at about .5."""
    rng = np.random.default_rng([seed, 17])
    ability, noise = rng.normal(size=STUDENTS), rng.normal(size=(len(ITEMS), STUDENTS))
    by_score = [np.lexsort((rng.random(STUDENTS), each.points)) for each in datasets()]

    def dealt(loading: float) -> np.ndarray:
        places = (np.sqrt(loading) * ability + np.sqrt(1 - loading) * noise).argsort(axis=1).argsort(axis=1)
        return np.take_along_axis(np.array(by_score), places, axis=1)

    def excess(loading: float) -> float:
        scores = [np.array(each.points)[own] for each, own in zip(datasets(), dealt(loading), strict=True)]
        return np.corrcoef(scores)[np.triu_indices(len(ITEMS), 1)].mean() - CORRELATION

    return ability, dealt(optimize.bisect(excess, 0, 0.99, xtol=1e-3))


def tables(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The answers and their scores, with a row for each student and a column for each item."""
    index = pd.Index([f"s{number}" for number in range(STUDENTS)], name="student_id")
    dealt = list(zip(datasets(), students(seed)[1], strict=True))
    answers = pd.DataFrame({each.name: np.array(each.texts, object)[own] for each, own in dealt}, index)
    return answers, pd.DataFrame({each.name: np.array(each.points)[own] for each, own in dealt}, index)
