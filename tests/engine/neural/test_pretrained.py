"""Encoders whose files are not all there. The hub is a stand-in, and nothing is fetched."""

import shutil
from unittest.mock import Mock

import pytest
import transformers

from annotate.engine.neural.encoders import Pretrained
from annotate.errors import AnnotateError


@pytest.fixture
def weights_only(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))


def test_weights_with_no_tokenizer_are_refused(weights_only):
    with pytest.raises(AnnotateError, match="tokenizer's files are missing"):
        Pretrained.load(str(weights_only))


def test_a_download_that_was_cut_short_is_finished(weights_only, tiny_encoder, monkeypatch):
    load = transformers.AutoTokenizer.from_pretrained

    def hub(name, local_files_only, **options):
        return load(name if local_files_only else tiny_encoder, **options)

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", hub)
    assert Pretrained.load(str(weights_only)).tokenizer.tokenize("the trail") == ["the", "trail"]


def test_the_hub_is_not_asked_to_convert_a_model(tiny_encoder, monkeypatch):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    config = transformers.AutoConfig.from_pretrained(tiny_encoder)
    convert = Mock(return_value=(None, "main", False))

    def from_the_cache(name, **options):
        return transformers.BertModel.from_pretrained(name, config=config, **options | {"local_files_only": True})

    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", Mock(return_value=tokenizer))
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", from_the_cache)
    monkeypatch.setattr("transformers.modeling_utils.cached_file", Mock(return_value=None))
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", convert)
    with pytest.raises(AnnotateError, match=r"model\.safetensors"):
        Pretrained.load("someone/only-pickles")
    convert.assert_not_called()
