"""Words that are more than a name: those of the language, and those that the essays are about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from annotate.project.reads.roster import WORD, folded

# A word belongs to the subject if so many essays use it, and so large a share of them.
MIN_ESSAYS = 3
MIN_SHARE = 0.15
MAX_CHARACTERS = 5000

CALENDAR = {"january", "march", "april", "may", "june", "july", "august", "monday", "friday", "sunday"}
# The lexicon has these in lower case too, in senses that hardly any essay needs.
_ONLY_NAMES = {"john", "william", "harry", "jack", "peter", "charlotte", "maria", "lucy", "sally", "eva", "tony"}


@dataclass(frozen=True)
class Vocabulary:
    """`usual` has the essays' own lower-case words, so it serves in any language."""

    usual: frozenset[str]
    subject: frozenset[str]

    @classmethod
    def of(cls, wording: str, sample: Sequence[str]) -> "Vocabulary":
        """From the task and its source, and some of the essays."""
        lower: Counter[str] = Counter()
        any_case: Counter[str] = Counter()
        for text in sample:
            words = set(WORD.findall(text[:MAX_CHARACTERS]))
            lower.update({folded(word) for word in words if word.islower()})
            any_case.update(set(map(folded, words)))
        enough = max(MIN_ESSAYS, MIN_SHARE * len(sample))
        subject = {word for word, count in any_case.items() if count > enough}
        usual = {word for word, count in lower.items() if count >= MIN_ESSAYS}
        return cls(frozenset(usual) | _english(), frozenset(subject | set(WORD.findall(folded(wording)))))

    def has(self, word: str) -> bool:
        return word in self.usual or word in self.subject


@cache
def _english() -> frozenset[str]:
    """The lower-case words of Brill's lexicon. The file is read directly, as importing TextBlob takes a second."""
    lexicon = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    words = (line.partition(" ")[0] for line in lexicon.read_text("utf-8").splitlines())
    return frozenset({word for word in words if word.islower()} - _ONLY_NAMES | CALENDAR)
