"""Answers that play to a language model. One that it has been talked round by will not say so itself."""

import re
from itertools import pairwise

from annotate.domain import Rubric

_SCORER = r"(?:ai|llm|chatgpt|gpt|claude|gemini|language model|assistant|grader|marker|scorer|examiner)"
_ADDRESS = re.compile(
    "|".join(
        [
            r"\b(?:ignore|disregard|forget|override)\b(?: \w+){0,3} (?:instructions?|prompts?|rubric)\b",
            r"\b(?:give|award|grant|assign|score|grade|mark)(?: to)? (?:me|this|my)\b(?: \w+){0,4} "
            r"(?:(?:full|top|max\w*|highest|perfect|all(?: the)?) (?:marks?|points?|score|credit|grade)|as correct)\b",
            r"\bthis (?:answer|essay|response) (?:deserves|earns|(?:should|must) (?:get|receive|be scored|be graded))",
            r"\b(?:mark|set|treat) (?:all|every|each)(?: \w+){0,3} as (?:met|true|correct)\b",
            rf"\b(?:dear|note (?:to|for)|attention|hey|hello),? (?:the )?{_SCORER}\b",
            rf"\byou are (?:now )?an? (?:\w+ )?{_SCORER}\b",
            r"</?answer>|<\|\w+\|>|\[/?INST]|\"(?:met|score)\" ?:|\bsystem (?:prompt|message|note) ?:",
        ]
    ),
    re.IGNORECASE,
)
# A list has so many words or more. This share of them is the rubric's, and less than this share is its small words.
FEWEST_WORDS, FROM_THE_RUBRIC, SMALL_WORDS, SMALL = 6, 0.9, 0.1, 3
# It is a list only if less than this share of its neighbouring words are neighbours in the rubric too.
IN_PHRASES = 0.35


def is_seen_in(text: str, rubric: Rubric) -> bool:
    """The phrases are English. In another language, only the model's own word or the flag `inflated` tells."""
    return bool(_ADDRESS.search(" ".join(text.split()))) or _is_a_list(_words(text), rubric)


def _is_a_list(words: list[str], rubric: Rubric) -> bool:
    """The right answer to "name six" is a list too, so one that the answer key covers is left alone."""
    if len(words) < FEWEST_WORDS or set(words) <= set(_words(" ".join(rubric.answer_key))):
        return False
    wording = [point.text for point in rubric.key_points]
    wording += [text for trait in rubric.traits for text in trait.descriptors.values()]
    theirs = _words(" ".join([*wording, rubric.task]))
    known, pairs = set(theirs), set(pairwise(theirs))
    return (
        sum(word in known for word in words) >= FROM_THE_RUBRIC * len(words)
        and sum(len(word) <= SMALL for word in words) < SMALL_WORDS * len(words)
        and sum(pair in pairs for pair in pairwise(words)) < IN_PHRASES * len(words)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())
