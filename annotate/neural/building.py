"""Make a network that is ready to train."""

from collections.abc import Sequence

import numpy as np
import torch

from annotate.neural.bilstm import BiLstm, Lexicon
from annotate.neural.network import Example, Network
from annotate.neural.pretrained import Pretrained, device
from annotate.neural.settings import Settings
from annotate.neural.transformer import Transformer
from annotate.neural.vectors import starting_vectors


def new_network(settings: Settings, scale_size: int, examples: Sequence[Example]) -> Network:
    torch.manual_seed(settings.seed)
    network: Network
    if settings.architecture == "transformer":
        network = Transformer(settings, scale_size, Pretrained.load(settings.encoder))
    else:
        network = BiLstm(settings, scale_size, lexicon := Lexicon.of(examples))
        rng = np.random.default_rng(settings.seed)
        table = starting_vectors(lexicon.words, settings.embedding, settings.vectors, settings.encoder, rng)
        with torch.no_grad():
            network.embedding.weight.zero_()[-len(table) :] = torch.from_numpy(table)
    network.start_from(examples)
    return network.to(device())
