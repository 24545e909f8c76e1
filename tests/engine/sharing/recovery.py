"""What someone can try who has a model's arrays and Annotate's source: look for every hash that a guess would give."""

import io
import json
import zipfile

import numpy as np

from annotate.engine.features.texts import Texts
from annotate.engine.models.signals.outside import _digest
from annotate.engine.screening.words import Words


class Contents:
    """Every whole number and every string of some .npz files, in whatever field."""

    def __init__(self, files):
        self.arrays = [dict(np.load(io.BytesIO(content))) for content in files]
        every = [array for arrays in self.arrays for array in arrays.values()]
        self.numbers = {number for array in every if array.dtype.kind in "iu" for number in array.ravel().tolist()}
        self.strings = " ".join(str(each) for array in every if array.dtype.kind == "U" for each in array.ravel())

    @classmethod
    def of_file(cls, path):
        with zipfile.ZipFile(path) as archive:
            found = cls([archive.read(name) for name in archive.namelist() if name.endswith(".npz")])
            found.strings += json.dumps(json.loads(archive.read("annotate-model.json")), ensure_ascii=False)
        return found

    def confirms(self, guesses, known=frozenset()):
        """Whether it has a word, a pair or a longer run of any guess whose hash is not `known` anyway."""
        return not self.numbers.isdisjoint(word_hashes([guesses] if isinstance(guesses, str) else guesses) - known)

    def spelled(self, words, known=()):
        """The share of the words' runs of letters that it has, and that are not `known` from other words."""
        keys = Texts(words).parts.characters.keys.tolist()
        return np.mean([key in self.numbers and key not in known for key in keys])

    def knows_whole(self, texts):
        """Whether it has a digest of any."""
        words = Words(texts)
        digests = {*Texts(texts).digests.tolist(), *words.digests.tolist(), *map(_digest, texts)}
        return not self.numbers.isdisjoint(digests) or any(each.hex() in self.strings for each in words.identities)


def word_hashes(texts):
    parts, words = Texts(texts).parts, Words(texts)
    runs = [words.runs(size)[1] for size in (2, 3, 4, 5)]
    return set(np.concatenate([parts.words.keys, parts.pairs.keys, words.symbols.codes, *runs]).tolist())


def linked_essays(keys, values, bag):
    """The texts that can be pieced together, as several rare n-grams have one same value, and all are that text's."""
    groups = np.unique(values.reshape(len(keys), -1), axis=0, return_inverse=True)[1].ravel()
    present, found = bag.over(keys).toarray() > 0, set()
    is_rare = present.sum(axis=0) <= 10
    for group in np.flatnonzero(np.bincount(groups[is_rare]) >= 8):
        found.update(np.flatnonzero(present[:, is_rare & (groups == group)].all(axis=1)).tolist())
    return found
