"""Take out of a model what only one student wrote, so that it can leave its workspace.

A word or a phrase stays only if at least two students used it. Essays count as one student's if they have the same
name, are near copies, or share a rare heading, signature or long number. A transformer keeps what it learned in a
form that cannot be inspected.

The saved model's scores can then differ from the project's: for the project's own essays, if it learned from outside
scores; for essays with wording that one student repeated; and with a classifier, for a score that just one essay was
given.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from annotate.arrays import Ints
from annotate.engine.features import tokens
from annotate.engine.features.ngrams import Bag
from annotate.engine.features.pool import Vocabulary
from annotate.engine.features.surface import KNOWN_BY, Scaler, Usage
from annotate.engine.features.texts import Texts
from annotate.engine.models.classifiers import UNSEEN, LinearClassifier
from annotate.engine.models.gp import SignalProcess, Term
from annotate.engine.models.kernel import Bumps
from annotate.engine.models.regression import Regression, coarse, coarse_weights
from annotate.engine.models.signals.attached import Earlier
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.key_points import Finder
from annotate.engine.models.signals.outside import Imitation
from annotate.engine.models.signals.pretrained import Concepts
from annotate.engine.neural import packed
from annotate.engine.neural.packed import Detector, Packed
from annotate.engine.screening.copies import FEWEST_WRITERS, in_common
from annotate.engine.screening.screen import Screens

HIDDEN = "█"
Part = TypeVar("Part")
_USAGES = ("words", "pairs", "characters")


@dataclass(frozen=True)
class CommonWording:
    """Of a project's `texts`, with the number of each one's writer. `masked` are the same with known names hidden."""

    texts: Texts
    masked: Sequence[str]
    writers: Ints

    @cached_property
    def ngrams(self) -> Ints:
        return self._common(self.texts.ngrams)

    @cached_property
    def tagged_ngrams(self) -> Ints:
        return self._common(self.texts.tagged_ngrams)

    @cached_property
    def ngrams_of_common_words(self) -> Ints:
        """Each few letters of a name or an id may well be in one other student's, and together they would spell it."""
        texts = list(map(tokens.normalise, self.masked))
        common = in_common((map(str.lower, tokens.split(text)) for text in texts), self.writers)
        return self._common(Texts([tokens.replaced(text, common, HIDDEN) for text in texts]).ngrams)

    def _common(self, bag: Bag) -> Ints:
        rows = np.arange(len(self.writers))
        by_writer = sparse.csr_array((np.ones(len(rows), np.float32), (self.writers, rows))) @ bag.present
        return bag.keys[np.bincount(by_writer.indices, minlength=len(bag.keys)) >= FEWEST_WRITERS]


# A model as it may leave its project: with nothing in it that only one student wrote.
# Models are trained so that there is little to take out, and their scores seldom change.
#
# | Any model loses | Because |
# |---|---|
# | Wording and concepts that are in several texts, all of one student | Training counts texts, and not who wrote them |
# | The digests of the texts that had an outside number | A guess could be checked against them |
# | A classifier's weights for a point that only one essay got | They list that essay's n-grams |
#
# A Gaussian process or a network from an earlier release also loses all that today's would not have kept.


def shareable(
    model: Part, wording: CommonWording, apart: Sequence[Signal] = (), lone_points: Collection[int] = ()
) -> Part:
    """Of a model or a detector, and the wording of the project that it leaves.

    Signals that are kept `apart` are passed over. Each of the `lone_points` was given to just one training essay.
    """
    return _Cleaner(wording, apart, lone_points)(model)


@dataclass(frozen=True)
class _Cleaner:
    """Unless a part `is_own`, it learned from other essays than these. It `is_old` if from an earlier release."""

    wording: CommonWording
    apart: Sequence[Signal] = ()
    lone_points: Collection[int] = ()
    is_own: bool = True
    is_old: bool = False

    def __call__(self, part: Any) -> Any:
        match part:
            case tuple():
                return tuple(map(self, part))
            case Signal() if part in self.apart:
                return part
            case Earlier() | Detector():
                return _Cleaner(self.wording, is_own=False)._fields(part)
            case SignalProcess():
                return replace(self, is_old=len(part.regression.surface.yardstick.members) > 0)._fields(part)
            case Regression() if self.is_old:
                return self._old_regression(part)
            case Regression() if self.is_own:
                return _knowing_only(part, self.wording.ngrams)
            case Finder(vocabulary=vocabulary) if self.is_own:
                kept = np.isin(vocabulary.keys, self.wording.ngrams)
                return replace(
                    part, vocabulary=Vocabulary(vocabulary.keys[kept], vocabulary.idf[kept]), weights=part.weights[kept]
                )
            case Imitation():
                return replace(self._fields(part), digests=np.zeros(0, int), left_out=np.zeros(0))
            case Term(effect=Bumps() as bumps) if self.is_old:
                return replace(part, effect=bumps.blended(part.scaler(part.signal.values(self.wording.texts))))
            case Term(signal=Concepts() as concepts) if concepts.encoder and (self.is_own or self.is_old):
                return Term(*self._concepts(concepts, part.scaler), part.effect)
            case LinearClassifier() if self.is_own:
                return self._classifier(part)
            case Packed() if self.is_own or not packed.is_narrowed(part):
                return packed.narrowed(part, self.wording.texts.texts, self.wording.writers)
        return self._fields(part) if is_dataclass(part) else part

    def _fields(self, part: Any) -> Any:
        return replace(part, **{field.name: self(getattr(part, field.name)) for field in fields(part)})

    def _classifier(self, classifier: LinearClassifier) -> LinearClassifier:
        kept = np.isin(classifier.keys, self.wording.tagged_ngrams)
        weights, biases = classifier.weights[kept], classifier.biases
        others = (biases > UNSEEN) & ~np.isin(np.arange(len(biases)), list(self.lone_points))
        if self.lone_points and others.any():
            # Logistic weights sum to zero over the points, so the others would still tell. A shift changes no chance.
            weights = others * (weights - weights[:, others].mean(axis=1, keepdims=True))
            biases = np.where(others, biases, UNSEEN)
        return replace(classifier, keys=classifier.keys[kept], weights=weights, biases=biases)

    def _old_regression(self, old: Regression) -> Regression:
        texts, known = self.wording.texts, self.wording.ngrams_of_common_words
        if not self.is_own:
            usages = [getattr(old.surface.yardstick, name) for name in _USAGES]
            known = np.concatenate([known, *(usage.keys[usage.documents >= KNOWN_BY] for usage in usages)])
        new = _knowing_only(old, known)
        rounded: dict[str, Any] = {name: _rounded(getattr(new.surface.yardstick, name)) for name in _USAGES}
        yardstick = replace(new.surface.yardstick, members=np.zeros(0, np.uint64), **rounded)
        return replace(
            new,
            surface=replace(new.surface, yardstick=yardstick),
            tfidf=coarse_weights(new.tfidf),
            presence=coarse_weights(new.presence),
            curved=old.curved.blended(old.surface.measure(texts).style),
        )

    def _concepts(self, concepts: Concepts, scaler: Scaler) -> tuple[Concepts, Scaler]:
        """The values of one that changes are standardised as the old ones were."""
        texts, writers = self.wording.texts, self.wording.writers
        if not self.is_own:
            is_thin = np.ones(len(concepts.centres), bool)
        elif self.is_old:
            is_thin = concepts.users(texts, writers) < KNOWN_BY
        else:
            nearest_writers = writers[np.argsort(-concepts.values(texts), axis=0)[:KNOWN_BY]]
            is_thin = np.array([len(set(column)) < FEWEST_WRITERS for column in nearest_writers.T])
        shared = concepts.blended(texts, writers, is_thin)
        before, after = Scaler.of(scaler(concepts.values(texts))), Scaler.of(shared.values(texts))
        varies = np.isfinite(before.spread) & np.isfinite(after.spread)
        spread = np.divide(after.spread, before.spread, out=np.full(len(is_thin), np.inf), where=varies)
        mean = after.mean - before.mean * np.where(varies, spread, 0)
        return shared, Scaler(np.where(is_thin, mean, scaler.mean), np.where(is_thin, spread, scaler.spread))


def _knowing_only(regression: Regression, known: Ints) -> Regression:
    surface, vocabulary = regression.surface, regression.vocabulary
    usages: dict[str, Any] = {name: _narrowed(getattr(surface.yardstick, name), known) for name in _USAGES}
    kept = np.isin(vocabulary.keys, known)
    return replace(
        regression,
        surface=replace(surface, yardstick=replace(surface.yardstick, **usages)),
        vocabulary=Vocabulary(vocabulary.keys[kept], vocabulary.idf[kept]),
        tfidf=regression.tfidf[kept],
        presence=regression.presence[kept],
    )


def _narrowed(usage: Usage, known: Ints) -> Usage:
    kept = np.isin(usage.keys, known)
    return Usage(usage.keys[kept], usage.documents[kept], usage.qualities[kept])


def _rounded(usage: Usage) -> Usage:
    return replace(usage, qualities=coarse(usage.qualities, 1))


def shareable_screens(wording: CommonWording, prompts: Sequence[str] | None, task: str, source: str) -> Screens:
    """They learn afresh, since what is normal depends on which words count as known. The texts are in random order."""
    return Screens.fit(
        len(wording.masked), lambda rows: _one_each(wording, rows), prompts, task, source, is_shareable=True
    )


def _one_each(wording: CommonWording, rows: Sequence[int]) -> list[str]:
    firsts: dict[int, str] = {}
    for row in rows:
        firsts.setdefault(int(wording.writers[row]), wording.masked[row])
    return list(firsts.values())
