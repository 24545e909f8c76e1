"""A network as a project's scorer."""

from collections.abc import Sequence
from pathlib import Path

from annotate.arrays import Floats
from annotate.marks import Marked
from annotate.neural.building import new_network
from annotate.neural.inference import infer
from annotate.neural.lexicon import narrowed
from annotate.neural.network import Example
from annotate.neural.packed import Packed
from annotate.neural.packing import pack, unpack
from annotate.neural.settings import Settings
from annotate.neural.training import checkpoint_in, train
from annotate.parallel import Progress


def fit(
    settings: Settings,
    scale_size: int,
    essays: Sequence[Marked],
    offsets: Floats,
    kept_out: int,
    cache: Path | None,
    progress: Progress,
) -> Packed:
    """The first `kept_out` essays only choose the epoch. With none, the training essays do."""
    examples = list(map(Example, essays, offsets.tolist()))
    dev, examples = examples[:kept_out], examples[kept_out:]
    network = new_network(settings.for_essays(len(examples)), scale_size, examples)
    with checkpoint_in(cache, "scorer", network.settings, scale_size, essays, offsets.tolist()) as checkpoint:
        network.load_state_dict(train(network, examples, dev or examples, checkpoint, progress).best["aes"])
    return narrowed(pack(network), [essay.text for essay in essays])


def scores(network: Packed, texts: Sequence[str], offsets: Floats) -> Floats:
    return infer(unpack(network), list(map(Example, map(Marked, texts), offsets.tolist()))).scores
