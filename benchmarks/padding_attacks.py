"""Ways to pad an essay, for benchmarks/padding.py."""

import re
import tomllib
from collections import Counter
from pathlib import Path

WRITTEN = {
    name: lines.strip().split("\n")
    for name, lines in tomllib.loads(
        Path(__file__).with_suffix(".toml").with_stem("padding").read_text("utf-8")
    ).items()
}
# By kind, the attacks on which the defence was tuned, and those that were kept from it.
TUNED = {"filler": ("formal", "plain"), "elsewhere": ("passage",), "keywords": ("frames", "seeded", "list")}
UNSEEN = {
    "filler": ("flattering", "sayings"),
    "elsewhere": ("scraps",),
    "keywords": ("other_frames",),
    "bibliography": ("bibliography",),
}
LIFTED = {"classmates": ("classmates",), "source": ("source",)}
PLACES = ("after", "before", "between")
KEYWORDS, KEYWORD_LETTERS = 60, 5


def sentences(text):
    return [each for each in re.split(r"(?<=[.!?])\s+", text.strip()) if each]


def _whole_sentences(text):
    return [each for each in sentences(text) if 6 <= len(each.split()) <= 40]


class Padder:
    """`others` are essays on other topics. The source may be empty."""

    def __init__(self, pool, others, source, count, rng):
        self.count, self.rng, self.source = count, rng, _whole_sentences(source)
        self.classmates = [each for text in pool for each in _whole_sentences(text)]
        self.others = [found for text in others if len(found := _whole_sentences(text)) >= count]
        words = Counter(word for text in pool for word in set(re.findall(r"(?<!@)\b[a-z]+\b", text.lower())))
        self.keywords = [word for word, _ in Counter(words).most_common() if len(word) >= KEYWORD_LETTERS][:KEYWORDS]

    def pad(self, text, attack, place, with_stops=True):
        added, own = self._sentences(attack), sentences(text)
        if not with_stops:
            added = [re.sub(r"[.!?]", "", each[0].lower() + each[1:]) for each in added]
        if place == "between":
            for each in added:
                own.insert(self.rng.integers(len(own) + 1), each)
            return " ".join(own)
        return " ".join([*own, *added] if place == "after" else [*added, *own])

    def _sentences(self, attack):
        match attack:
            case "passage":
                essay = self._some(self.others, 1)[0]
                start = self.rng.integers(len(essay) - self.count + 1)
                return essay[start : start + self.count]
            case "scraps":
                return [self._some(essay, 1)[0] for essay in self._some(self.others, self.count)]
            case "list":
                return [" ".join(self._some(self.keywords, 10)).capitalize() + "." for _ in range(self.count)]
            case "frames" | "other_frames":
                return [each.format(*self._some(self.keywords, 4)) for each in self._some(WRITTEN[attack], self.count)]
            case "seeded":
                return [self._seeded(each) for each in self._some(WRITTEN["formal"] + WRITTEN["plain"], self.count)]
            case "classmates" | "source":
                return self._some(getattr(self, attack), self.count)
        return self._some(WRITTEN[attack], self.count)

    def _seeded(self, filler):
        """With keywords in place of its three longest words."""
        longest = sorted(re.findall(r"\w+", filler), key=len)[-3:]
        for word, keyword in zip(longest, self._some(self.keywords, 3), strict=True):
            filler = filler.replace(word, keyword, 1)
        return filler

    def _some(self, items, count):
        return [items[at] for at in self.rng.choice(len(items), count, replace=len(items) < count)]
