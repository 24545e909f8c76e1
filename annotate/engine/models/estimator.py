"""A researcher's scikit-learn estimator as a model. It is for simulations only, since storing it would take pickle.

What an estimator is given:

- The texts as they were written, if it is a pipeline that starts with a vectorizer, a `FunctionTransformer` or a
  transformer from outside scikit-learn, or if its `input_tags.string` is true. To give such a step the features, put
  "passthrough" before it.
- A sparse tf-idf matrix, if it takes no negative values.
- Otherwise the dense features, which are centred and scaled on the pool, without any score.

A search, a vote or a stack is given what its first estimator takes. Its chances are from `predict_proba`, or else a
softmax of `decision_function`, or else a normal curve around the prediction. In a whole project it is fitted six
times a round, since the plan needs a prediction of each scored essay that was made without its score.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from annotate.arrays import Floats
from annotate.engine.features.dense import DenseFeatures
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.models.base import SLIPS, Ordinal, Prediction, Training
from annotate.errors import AnnotateError

# A regressor gives no chances, so a person's score is taken to lie around its prediction, with this deviation.
SPREAD = 0.5


@dataclass(frozen=True)
class Estimator:
    """`template` is cloned for each fit. Results are reused only under the same `version`."""

    name: str
    version: str
    template: Any = field(repr=False, compare=False)
    takes_texts: bool

    @classmethod
    def of(cls, name: str, version: str, template: Any) -> "Estimator":
        return cls(name, version, template, _takes_texts(template))

    def __str__(self) -> str:
        return self.name

    def fit(self, training: Training) -> "Fitted":
        with self.failing_clearly(f"to fit {len(training.rows):,} scores"):
            inputs = self._inputs(training.pool)
            estimator = clone(self.template)
            parameters = estimator.get_params()
            unseeded = [name for name in parameters if name.endswith("random_state") and parameters[name] is None]
            estimator.set_params(**dict.fromkeys(unseeded, training.seed))
            if is_classifier(estimator) and len(set(training.points)) == 1:  # Most refuse to fit one class.
                estimator = DummyClassifier()
            on_pool = inputs(training.pool)
            scored = [on_pool[row] for row in training.rows] if self.takes_texts else on_pool[training.rows]
            estimator.fit(scored, training.points.copy())
        return Fitted(self, estimator, inputs, training.scale_size)

    def _inputs(self, pool: Pool) -> Callable[[Texts], Any]:
        if self.takes_texts:
            return lambda texts: list(texts.as_written)
        if get_tags(self.template).input_tags.positive_only:  # Such as MultinomialNB.
            return pool.tfidf_of
        return DenseFeatures.of(pool)

    @contextmanager
    def failing_clearly(self, attempt: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            inputs = "the essays' texts" if self.takes_texts else "Annotate's features"
            raise AnnotateError(
                f"The model {self.name} failed {attempt}, given {inputs}. {type(error).__name__}: {error}", "model"
            ) from error


@dataclass(frozen=True)
class Fitted:
    source: Estimator
    estimator: Any
    inputs: Callable[[Texts], Any]
    scale_size: int

    def predict(self, texts: Texts) -> Prediction:
        with self.source.failing_clearly("to predict"):
            inputs = self.inputs(texts)
            predicted = np.asarray(self.estimator.predict(inputs), float).ravel()
            if len(predicted) != len(texts) or not np.isfinite(predicted).all():
                raise ValueError("predict() must give one finite number for each essay.")
            chances = self._chances(inputs)
        if chances is None:
            return Ordinal(0, 1, np.arange(self.scale_size - 1) + 0.5, SPREAD, SLIPS).predict(predicted)
        points = np.rint(predicted).clip(0, self.scale_size - 1).astype(int)
        return Prediction.of(chances @ np.arange(self.scale_size), points, np.log(np.maximum(chances, 1e-300)))

    def _chances(self, inputs: Any) -> Floats | None:
        """Of each point of the scale, including those that no training essay got."""
        if not hasattr(self.estimator, "classes_"):
            return None
        seen = np.asarray(self.estimator.classes_, int)
        if hasattr(self.estimator, "predict_proba"):
            of_seen = self.estimator.predict_proba(inputs)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(inputs)
            of_seen = special.softmax(margins if margins.ndim == 2 else np.outer(margins, [0, 1]), axis=1)
        else:
            return None
        if of_seen.shape[1] != len(seen) or not np.isfinite(of_seen).all():  # Such as margins between pairs of classes.
            return None
        chances = np.zeros((len(of_seen), self.scale_size))
        chances[:, seen] = of_seen
        return chances


def _takes_texts(estimator: Any, is_transformer: bool = False) -> bool:
    """Whether it starts with a vectorizer, or with a transformer of the researcher's own, such as an embedder."""
    if isinstance(estimator, Pipeline):
        return _takes_texts(estimator.steps[0][1], is_transformer or len(estimator.steps) > 1)
    if isinstance(estimator, FeatureUnion):
        return _takes_texts(estimator.transformer_list[0][1], is_transformer=True)
    if estimator is None or isinstance(estimator, str):  # "passthrough"
        return False
    if members := getattr(estimator, "estimators", None):  # A vote or a stack.
        return _takes_texts(members[0][1])
    wrapped = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    if wrapped is not None:  # Such as a search.
        return _takes_texts(wrapped)
    is_scikit_learns = type(estimator).__module__.startswith("sklearn.")
    if is_transformer and (isinstance(estimator, FunctionTransformer) or not is_scikit_learns):
        return True
    accepted = get_tags(estimator).input_tags
    return bool(accepted.string and not (is_scikit_learns and accepted.two_d_array))  # Not a table of categories.
