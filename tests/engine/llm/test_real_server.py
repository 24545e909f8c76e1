"""The protocol, against Hugging Face's own server on the loopback address. This says nothing of quality."""

import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import annotate
from tests.browser.harness import free_port

MODEL = "distilbert/distilgpt2"
ANSWERS = {"id": ["a", "b"], "essay": ["Ice melts because it takes in heat.", "I do not know."]}


@pytest.fixture
def model(tmp_path):
    """It follows no instruction, and this server keeps it to no schema. So it is steered to say 0 or 1, and stop."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    try:
        network, tokenizer = AutoModelForCausalLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    except OSError as error:
        pytest.skip(str(error))
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }}\n{% endfor %}Score:"
    digits, end = tokenizer.convert_tokens_to_ids(["0", "1"]), tokenizer.eos_token_id
    biases = [[[digit], 100.0] for digit in digits] + [[[digit, end], 200.0] for digit in digits]
    network.generation_config.sequence_bias = biases
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path / "model")
    return str(tmp_path / "model")


@pytest.fixture
def url(model, tmp_path):
    port, log = free_port(), tmp_path / "server.log"
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--host=127.0.0.1", f"--port={port}"]
    with (
        log.open("w") as output,
        subprocess.Popen([*command, "--dtype=float32"], stdout=output, stderr=output) as server,
    ):
        try:
            for _ in range(1200):
                assert server.poll() is None, log.read_text()
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_servers_replies_become_a_signal(url, model, tmp_path):
    project = annotate.Workspace(tmp_path / "ws").create_project(pd.DataFrame(ANSWERS), scale="0-1")
    project.record({"a": 1, "b": 0}, scorer="Ann")
    project.llm(url, model, concurrency=2)
    replies = project.replies()
    assert sorted(replies["essay_id"]) == ["a", "b"] and set(replies["language_model"]) <= {"0", "1"}
    assert project.signals()[["signal", "essays"]].to_numpy().tolist() == [["language_model", 2]]
