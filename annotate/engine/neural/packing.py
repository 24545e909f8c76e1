"""Make a network that is ready to train, and turn one into arrays and back. Those are a stored format."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache

import numpy as np
import torch

from annotate.engine.neural.bilstm import BiLstm, Lexicon, starting_vectors
from annotate.engine.neural.encoders import Pretrained, device
from annotate.engine.neural.network import Example, Network
from annotate.engine.neural.packed import Packed
from annotate.engine.neural.settings import Settings
from annotate.engine.neural.transformer import Transformer
from annotate.errors import AnnotateError


def pack(network: Network) -> Packed:
    """An encoder's frozen embedding table, half of its size, is left out. Only a checksum of it is kept."""
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    about = {
        "settings": asdict(network.settings),
        "scale_size": network.top + 1,
        "lexicon": asdict(network.lexicon) if isinstance(network, BiLstm) else None,
        "frozen": _frozen_checksum(network),
        "shapes": {name: list(value.shape) for name, value in trained.items()},
    }
    weights = torch.nn.utils.parameters_to_vector(trained.values()).detach().cpu().half().numpy()
    return Packed(json.dumps(about), weights)


@lru_cache(maxsize=2)
def unpack(packed: Packed) -> Network:
    about = json.loads(packed.about)
    settings, scale_size = Settings(**about["settings"]), about["scale_size"]
    network: Network
    if settings.architecture == "transformer":
        network = Transformer(settings, scale_size, Pretrained.load(settings.encoder))
    else:
        lexicon = Lexicon(**about["lexicon"])
        with torch.device("meta"):  # It takes no memory there, whatever size a damaged file claims.
            size = sum(value.numel() for value in BiLstm(settings, scale_size, lexicon).parameters())
        if size != packed.weights.size:
            raise AnnotateError("This network is damaged. Copy its file again, or train another.")
        network = BiLstm(settings, scale_size, lexicon)
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    same_shapes = about["shapes"] == {name: list(value.shape) for name, value in trained.items()}
    if not same_shapes or not math.isclose(about["frozen"], _frozen_checksum(network), rel_tol=1e-6):
        raise AnnotateError(f"The encoder {settings.encoder!r} is not the one that this network was trained with.")
    weights = torch.from_numpy(packed.weights.astype(np.float32))
    torch.nn.utils.vector_to_parameters(weights, [trained[name] for name in about["shapes"]])
    return network.to(device())


def _frozen_checksum(network: Network) -> float:
    return sum(value.cpu().double().abs().sum().item() for value in network.parameters() if not value.requires_grad)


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
