"""Like short answers, a screenful at a time, so that a person can score them together.

Answers are alike by their wording, and once there are scores, by the score that those suggest. Two that differ in a
"not", a number or a unit are never in one group, however alike they are otherwise.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import regex
from scipy import sparse
from scipy.sparse.linalg import lsqr

from annotate.arrays import Floats, Ints
from annotate.engine.features import ngrams, tokens
from annotate.engine.features.pool import Vocabulary

SCREENFUL, MOST_CHARACTERS = 20, 600
# Cosines. From the first on two answers are alike, and from the second an answer says what the key says.
ALIKE, LIKE_THE_KEY = 0.3, 0.5
# Scores suggest that of an answer from this estimate on. A smaller group than FEWEST waits until nothing else is left.
SURE, FEWEST = 0.55, 6
MOST_OUTCOMES, RIDGE, STEPS = 8, 0.25, 20
# Assumed seconds: to read a word, to take in an answer, and to give a score or pull an answer out.
PER_WORD, PER_ANSWER, PER_ACTION = 0.25, 0.5, 2.0
# Groups take so many actions for each answer, and so many more for each of its words, since long ones are less alike.
ACTIONS, ACTIONS_PER_WORD = 0.17, 0.017
# Groups leave the machine less to do, so they must take no more than this share of the time.
WORTH_IT = 0.9

NEGATIONS = {
    *("not", "no", "never", "none", "nothing", "neither", "nor", "without", "cannot", "cant", "dont", "doesnt"),
    *("didnt", "isnt", "arent", "wasnt", "werent", "wont", "wouldnt", "couldnt", "shouldnt", "hasnt", "havent"),
    *("nicht", "kein", "keine", "keinen", "nie", "ohne", "non", "pas", "jamais", "sans", "nunca", "sin", "não", "sem"),
    *("niet", "geen", "inte", "ikke", "не", "нет", "不", "没", "沒", "无", "非", "≠"),
}
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(_COUNTING.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
# These count wherever they stand. After a number, so does any other short word or sign but those that only join.
_UNIT = regex.compile(
    r"(kilo|centi|milli|micro|nano|mega|giga)?"
    r"(met|gram|lit|joule|watt|volt|amp|newton|pascal|ohm|hertz|mole|byte|bit|second|calorie|coulomb)"
    r"(?:ers?|res?|eres?|mes?|s)?|"
    r"(minute|hour|day|week|month|year|decade|centur|mile|yard|inch|foot|feet|acre|hectare|pound|ounce|ton|tonne|gallon"
    r"|quart|pint|cup|teaspoon|tablespoon|dollar|cent|euro|pence|degree|radian|celsius|fahrenheit|kelvin|percent|half"
    r"|quarter|twice|double|triple|squared|cubed|cubic|minus|negative|dozen|hundred|thousand|million|billion"
    r"|[kmcµμn][gml]|mph|kph|[km]?hz|kj|kw)(?:e?s|y|ies)?"
)
_JOINING = {"and", "or", "of", "the", "to", "in", "is", "are", "was", "for", "it", "i", "by", "on", "at", "as", "so"}
_PIECE = regex.compile(
    r"(?:- ?)?(?:(?<![\w.])\.)?\d+(?:[.,/:^]-?\d+)*"
    r"|\p{Han}|°?\p{L}[\p{L}\p{M}]*(?:\^-?\d+|\d\w*)?(?:/\p{L}{1,3}\b)?|[%°+×÷√≠<>≤≥\p{Sc}]"
)

Kind = Literal["key", "alike", "pulled", "odd"]


class Group(NamedTuple):
    """Its `rows` are like the answer `key`, or `alike`, or were `pulled` out of others, or are `odd` ones."""

    kind: Kind
    rows: list[int]


def essentials(text: str) -> tuple[bool, tuple[str, ...]]:
    """Whether it says "not", and its numbers and units in their order."""
    pieces = _PIECE.findall(
        regex.sub("['’]", "", unicodedata.normalize("NFKC", tokens.with_powers(text)).replace("−", "-"))
    )
    kept: list[str] = []
    before = ""
    for piece in pieces:
        word, follows_number = piece.casefold(), before[-1:].isdigit() or before in NUMBER_WORDS
        if word in NUMBER_WORDS:
            tens = int(kept.pop()) if NUMBER_WORDS.get(before, 0) >= 20 and NUMBER_WORDS[word] < 10 else 0
            kept.append(str(tens + NUMBER_WORDS[word]))
        elif word in ORDINALS and not (follows_number and word == "second"):
            kept += [str(ORDINALS[word]), "th"]
        elif follows_number and word in ("st", "nd", "rd", "th"):
            kept.append("th")
        elif unit := _UNIT.fullmatch(word):
            kept.append("".join(filter(None, unit.groups())))
        elif not word.isalpha() or (follows_number and len(word) <= 3 and word not in _JOINING):
            kept.append(piece.replace(" ", ""))  # A unit's case counts: mW is not MW.
        before = word
    return any(piece.casefold() in NEGATIONS for piece in pieces), tuple(kept)


def is_quicker(words: float, unread: int, single_reads: int) -> bool:
    """Whether seeing all the `unread` answers in groups takes less time than so many reads, one at a time."""
    reading = PER_ANSWER + PER_WORD * words
    in_groups = reading + (ACTIONS + ACTIONS_PER_WORD * words) * PER_ACTION
    return unread > SCREENFUL and unread * in_groups < WORTH_IT * single_reads * (reading + PER_ACTION)


class Answers:
    """Different texts, known by their rows, and the answers of any key."""

    def __init__(self, texts: Sequence[str], key: Sequence[str] = ()) -> None:
        every = [*texts, *key]
        bare = [regex.sub(r"[^\w]+", " ", tokens.normalise(text[:MOST_CHARACTERS])).strip() for text in every]
        bag = ngrams.count(tokens.characters(bare), [2, 3, 4], salt=2)
        vocabulary = Vocabulary.of(bag, 1)
        self.vectors: sparse.csr_array = vocabulary.tfidf(bag.counts)
        numbers: dict[Hashable, int] = {}
        self.essentials = np.array([numbers.setdefault(essentials(text), len(numbers)) for text in every], int)
        self.key = np.arange(len(texts), len(every))

    def like(self, row: int, among: Ints) -> Floats:
        """Cosines, which are 0 where something essential differs."""
        cosines = self.vectors[among] @ self.vectors[[row]].toarray()[0]
        return np.where(self.essentials[among] == self.essentials[row], cosines, 0)

    def groups(
        self, unscored: Ints, scored: Mapping[int, Hashable], pulled: Mapping[int, Hashable] = {}
    ) -> Iterator[Group]:
        """Each of the `unscored` rows once, the best groups first. `scored` has what people gave to other rows.

        Some were `pulled` out of a group, and have what that group got. They come back only with each other.
        """
        suggested, estimates = self._suggested({**dict.fromkeys(pulled), **scored})
        is_free, is_sure = np.isin(np.arange(len(suggested)), unscored), estimates >= SURE
        apart = defaultdict(list)
        for row in sorted(pulled.keys() & set(unscored.tolist())):
            is_free[row] = False
            apart[self.essentials[row], pulled[row]].append(row)
        odd_ones = [Group("pulled", screen.tolist()) for rows in apart.values() for screen in _screens(np.array(rows))]
        yield from (group for group in odd_ones if len(group.rows) == SCREENFUL)

        def taken(kind: Kind, rows: Ints) -> Group:
            is_free[rows] = False
            return Group(kind, rows.tolist())

        for answer in self.key.tolist():
            free = np.flatnonzero(is_free)
            cosines = self.like(answer, free)
            order = np.argsort(-cosines, kind="stable")[: (cosines >= LIKE_THE_KEY).sum()]
            yield from (taken("key", screen) for screen in _screens(free[order]))
        for rows in self._parts(is_free & is_sure, suggested):
            yield from (taken("alike", screen) for screen in self._clusters(rows, -1, SCREENFUL // 2))
        for rows in self._parts(is_free, np.where(is_sure, suggested, -1)):
            yield from (taken("alike", screen) for screen in self._clusters(rows, ALIKE, FEWEST))
        for rows in self._parts(is_free, suggested):
            yield from (taken("odd", screen) for screen in _screens(rows[np.argsort(-estimates[rows], kind="stable")]))
        yield from (group for group in odd_ones if len(group.rows) < SCREENFUL)

    def _suggested(self, scored: Mapping[int, Hashable]) -> tuple[Ints, Floats]:
        """For each row, which of the commonest outcomes ridge regression finds likeliest, and its estimate."""
        outcomes = [outcome for outcome, _ in Counter(filter(None, scored.values())).most_common(MOST_OUTCOMES)]
        known, estimates = self.vectors[list(scored)], [np.zeros(self.vectors.shape[0])]
        for outcome in outcomes:
            has_it = np.array([own == outcome for own in scored.values()], np.float32)
            estimates.append(self.vectors @ lsqr(known, has_it, damp=RIDGE, iter_lim=STEPS)[0].astype(np.float32))
        return np.argmax(estimates, axis=0), np.max(estimates, axis=0)

    def _parts(self, is_inside: np.ndarray, suggested: Ints) -> list[Ints]:
        """The rows that may share a group, the largest set first."""
        parts = defaultdict(list)
        for row in np.flatnonzero(is_inside).tolist():
            parts[self.essentials[row], suggested[row]].append(row)
        return [np.array(rows) for rows in sorted(parts.values(), key=len, reverse=True)]

    def _clusters(self, rows: Ints, least: float, fewest: int) -> Iterator[Ints]:
        """The most typical answer that is left gathers those nearest to it, down to the cosine `least`."""
        if len(rows) < fewest:
            return
        vectors, is_free = self.vectors[rows], np.ones(len(rows), bool)
        by_ngram = vectors.T.tocsr()
        for seed in np.argsort(-(vectors @ vectors.sum(axis=0)), kind="stable"):
            if is_free[seed]:
                own = slice(*vectors.indptr[seed : seed + 2])
                cosines = vectors.data[own] @ by_ngram[vectors.indices[own]]
                near = np.flatnonzero(is_free & (cosines >= least))
                if len(near) >= fewest:
                    near = near[np.argsort(-cosines[near], kind="stable")[:SCREENFUL]]
                    is_free[near] = False
                    yield rows[near]


def _screens(rows: Ints) -> list[Ints]:
    return [rows[start : start + SCREENFUL] for start in range(0, len(rows), SCREENFUL)]
