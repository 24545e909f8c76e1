"""A real, very small language model behind llama.cpp: python -m benchmarks.small_model CORPORA LLAMA_SERVER [ANSWERS]

It needs `pip install gguf`, and conda-forge's `llama.cpp`. The model is downloaded, converted and served on the
loopback address, where it reads the first answers to ASAP-SAS item 5. A project then goes to the standard with it, and
another without.

It takes about half a minute an answer on two cores.
"""

import json
import subprocess
import sys
import tempfile
import time
import urllib.request
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

import annotate
from annotate.domain import Rubric
from annotate.files.rubrics import rubric_toml
from benchmarks.corpora import CACHE
from benchmarks.key_points import item
from tests.browser.harness import free_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert(folder, target):
    """A Llama network with a byte-level vocabulary, in eight bits."""
    config, words = (json.loads((folder / name).read_text()) for name in ("config.json", "tokenizer.json"))
    layers, heads, shared = (config[f"num_{name}"] for name in ("hidden_layers", "attention_heads", "key_value_heads"))
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokens = sorted(words["model"]["vocab"], key=words["model"]["vocab"].get)
    special = {each["content"] for each in words["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names, eight = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers), gguf.GGMLQuantizationType.Q8_0
    for name, tensor in load_file(folder / "model.safetensors").items():
        values, ours = tensor.float().numpy(), names.get_name(name, [".weight"])
        if count := {"q_proj": heads, "k_proj": shared}.get(name.split(".")[-2]):  # Its rotations pair neighbours.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        if values.ndim == 2:
            writer.add_tensor(ours, gguf.quantize(values, eight), raw_dtype=eight)
        else:
            writer.add_tensor(ours, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serving(program):
    if not (file := CACHE / f"{MODEL.partition('/')[2]}.gguf").exists():
        convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"])), file)
    port = free_port()
    command = [program, "-m", file, "--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-np", "1", "-t", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def main(corpora, program, answers=100):
    table, trait = item(corpora, 5)
    table = table.head(int(answers)).assign(essay_id=lambda own: own["Id"].astype(str), essay=table["EssayText"])
    task = (Path(corpora) / "short-answers" / "item5.txt").read_text().split("[Key")[0].partition("\n")[2].strip()
    truth = table.set_index("essay_id")["Score1"]
    with tempfile.TemporaryDirectory() as folder, serving(program) as url:
        (rubric := Path(folder) / "rubric.toml").write_text(rubric_toml(Rubric((trait,), task)))
        for name in ("with", "without"):
            project = annotate.Workspace(Path(folder) / name).create_project(
                table[["essay_id", "essay"]], rubric=rubric
            )
            project.record(truth[project.batch()["essay_id"]], scorer="Ann")
            if name == "with":
                print(project.llm(url, MODEL, trial=True, concurrency=1, timeout=600), flush=True)
                print(project.llm(concurrency=1, timeout=600), project.signals().T, sep="\n")
                print("Flags:", dict(project.flags()["flags"].value_counts()))
            while len(batch := project.batch()):
                project.record(truth[batch["essay_id"]], scorer="Ann")
            print(f"Scored, {name} it:", dict(project.export()["source"].value_counts()), flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
