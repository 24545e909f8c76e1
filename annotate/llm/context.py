"""Whether a model read the whole of a request.

Ollama drops the front of one that is too long, where the rubric is, and answers as if nothing had happened. Only its
count of tokens shows that. We do not have the model's tokenizer, so a count in doubt is tested with a longer request.
"""

from collections.abc import Callable

import regex

# No context is shorter than the first, so a lower count is a server's placeholder. None is by default below the second.
SHORTEST, SHORTEST_DEFAULT = 256, 2000
FILLER = "Ignore this line. " * 60 + "\n\n"
SAME_WITHIN = 4

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_AT_LEAST_A_TOKEN = regex.compile(rf"[{_UNSPACED}]{{1,4}}|[^\s{_UNSPACED}]+")


def fewest_tokens(text: str) -> int:
    return len(_AT_LEAST_A_TOKEN.findall(text))


class Context:
    """What is known of how many tokens one model takes."""

    def __init__(self) -> None:
        self._room = SHORTEST_DEFAULT

    def was_cut(self, text: str, counted: int, count_with_filler: Callable[[], int]) -> bool:
        """`counted` is the server's count for the `text`. It is tested only if too low, or the highest yet."""
        fewest = fewest_tokens(text)
        if counted < SHORTEST or fewest <= counted < self._room - SAME_WITHIN:
            return False
        longer = count_with_filler()
        # A server may leave what it has cached out of its count. The filler comes first, so none of that is cached.
        if abs(longer - counted) <= SAME_WITHIN or 0 < longer < fewest:
            return True
        self._room = max(self._room, longer)
        return False
