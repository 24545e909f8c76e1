"""The committee also predicts, as Miel's Discussion proposes: naive Bayes and logistic regression, averaged."""

from dataclasses import dataclass, replace

import numpy as np

from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training
from annotate.models.calibration import Calibration
from annotate.models.logistic import Logistic
from annotate.models.naive_bayes import NaiveBayes


@dataclass(frozen=True)
class Ensemble:
    bayes: NaiveBayes
    logistic: Logistic
    calibration: Calibration

    @classmethod
    def fit(cls, training: Training) -> "Ensemble":
        def members(some: Training) -> "Ensemble":
            return cls(NaiveBayes.uncalibrated(some), Logistic.uncalibrated(some), Calibration())

        return replace(members(training), calibration=Calibration.fit(training, members))

    def predict(self, texts: Texts) -> Prediction:
        """The expected score, rounded. The most likely one would nearly always be naive Bayes's, which is so sure."""
        both = (self.bayes.predict(texts).log_probabilities, self.logistic.predict(texts).log_probabilities)
        mean = Prediction.most_likely(np.logaddexp(*both) - np.log(2))
        return self.calibration(Prediction.of(mean.raw, np.rint(mean.raw).astype(int), mean.log_probabilities))
