"""Networks small enough to train in a test."""

import re
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

from annotate.engine.neural.packed import FOR_PROJECTS
from tests.helpers import TEXTS


def make_tiny_encoder(folder):
    """A small BERT of random weights, whose vocabulary is the demo's."""
    import torch
    import transformers

    torch.set_num_threads(1)  # Tiny networks are far slower on threads that wait for each other.
    words = {word for text in TEXTS for word in re.findall(r"\w+|\S", text.lower())}
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    transformers.BertTokenizer({word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@contextmanager
def small_networks(epochs=1):
    bilstm = replace(FOR_PROJECTS["bilstm"], embedding=12, hidden=12, characters=4, lm_vocabulary=50, epochs=epochs)
    transformer = replace(FOR_PROJECTS["transformer"], rate=3e-3, epochs=epochs)
    with (
        mock.patch.dict(FOR_PROJECTS, bilstm=bilstm, transformer=transformer),
        mock.patch("annotate.engine.neural.packed.SCORE_ONLY_RATE", transformer.rate),
    ):
        yield


def marks_of(text):
    """In these tests, the word `the` is an error."""
    return [match.span() for match in re.finditer(r"\bthe\b", text, re.IGNORECASE)]


def bracketed(text):
    return re.sub(r"\b(the)\b", r"[[\1]]", text, flags=re.IGNORECASE)
