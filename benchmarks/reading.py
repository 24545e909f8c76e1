"""Time and memory for gp-reader to read essays of 300 words: python -m benchmarks.reading [ESSAYS]

sentence-transformers, from the `peers` extra, then encodes the first fifth of them with the same model and its own
defaults. Both have loaded the model before the clock starts, and neither has to cut an essay short.

sentence-transformers runs all of the encoder's layers, and gp-reader only the lower half. Eight-bit weights are not
used, as they save little time and visibly change the numbers.
"""

import resource
import sys
import time
from collections.abc import Callable

from annotate.engine.features.texts import Texts
from annotate.engine.models.signals import pretrained
from annotate.engine.models.signals.pretrained import Reading
from annotate.engine.neural import encoders
from benchmarks import corpora

WORDS = 300


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(count: int = 1000) -> None:
    long_enough = (words for text in corpora.dataset("ellipse").texts if len(words := text.split()) >= WORDS)
    essays = [" ".join(words[:WORDS]) for words in long_enough][:count]
    signal = Reading(pretrained.ENGLISH.language.name)
    loading = seconds(lambda: signal.read(["To load the model."]))
    own = seconds(lambda: signal.prepare(Texts(essays)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{len(essays):,} essays in {'bfloat16' if encoders.has_bfloat16() else 'float32'}: {own:.0f} s, {peak:.2f} GB"
    )
    print(f"Loading: {loading:.0f} s. Characters a minute: {60 * sum(map(len, essays)) / own:,.0f}", flush=True)

    from sentence_transformers import SentenceTransformer

    some, peer = essays[: count // 5], SentenceTransformer(signal.encoder, device="cpu")
    peer.encode(["To warm up."])
    theirs = seconds(lambda: peer.encode(some)) * len(essays) / len(some)
    print(f"sentence-transformers, at its rate on {len(some)}: {theirs:.0f} s, or {theirs / own:.1f} times as long")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
