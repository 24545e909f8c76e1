"""Faults, against a mock."""

import itertools
import threading
import time
from contextlib import closing

import pytest

from annotate.domain import Rubric, Scale, Trait
from annotate.engine.llm import prompt
from annotate.engine.llm.client import Client
from annotate.engine.llm.endpoint import Endpoint
from annotate.errors import AnnotateError
from tests.engine.llm.mock import fails, gives, says

RUBRIC = Rubric((Trait(Scale.parse("0-4")),))


def ask(llm, *replies, timeout=None, text="An essay.", is_owners_choice=True):
    """The last reply is repeated."""
    if replies:
        llm.answer = lambda _: replies[min(len(llm.requests), len(replies)) - 1]
    endpoint = Endpoint.of(llm.url, "small", timeout=timeout)
    with closing(Client(endpoint, is_owners_choice=is_owners_choice)) as client:
        return client.ask(prompt.scoring(RUBRIC, text))


def test_passing_faults_are_tried_again_and_counted(llm):
    answer = ask(llm, fails(429), fails(503), says("Hello!"), (200, {"other": "protocol"}), gives(3))
    assert answer.found.given == (3,) and answer.mishaps == (
        "rate limit",
        "server error",
        "not a score",
        "server error",
    )


@pytest.mark.parametrize(
    ("reply", "mishaps"),
    [
        (says(None, refusal="I cannot."), ("refusal",)),
        (says("A fine essay."), ("not a score",) * 2),
        (fails(400, "Too long."), ("rejected request",)),
        (fails(429), ("rate limit",) * 6),
        (fails(403, "Flagged by moderation."), ("forbidden",)),
        (says('Let me think. {"score": 1} might do, but', "length"), ("reply cut short",)),
        (says('<think>Perhaps {"score": 1}'), ("not a score",) * 2),
        (says([{"type": "thinking", "thinking": "Score: 1"}]), ("not a score",) * 2),
        ((200, [b"[" * 200_000]), ("server error",) * 3),
        ((500, [b"[" * 200_000]), ("server error",) * 3),
        ((200, itertools.repeat(b" " * 100_000)), ("server error",) * 3),
    ],
)
def test_a_lasting_fault_gives_no_score(llm, reply, mishaps):
    answer = ask(llm, reply)
    assert answer.found is None and answer.mishaps == mishaps


def test_a_server_that_never_answers_times_out(llm):
    over = threading.Event()
    llm.answer = lambda _: over.wait() and gives(1)
    assert ask(llm, timeout=0.2).mishaps == ("timeout",) * 2
    over.set()


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (fails(401), "needs a key in OPENAI_API_KEY"),
        (fails(404), "has no model 'small'"),
        (fails(429, code="insufficient_quota"), "no credit"),
        (fails(307), "not a server's own address"),
    ],
)
def test_what_no_other_try_could_mend_stops_at_once(llm, reply, words):
    with pytest.raises(AnnotateError, match=words):
        ask(llm, reply)
    assert len(llm.requests) == 1


def test_a_server_that_takes_no_schema_is_asked_without(llm):
    llm.answer = lambda request: fails(400) if "response_format" in request else says("Score: 1")
    assert ask(llm).found.given == (1,)


def test_a_reply_that_drips_for_ever_times_out(llm):
    llm.answer = lambda _: (200, (time.sleep(0.01) or b" " for _ in itertools.count()))
    assert ask(llm, timeout=0.3).mishaps == ("timeout",) * 2


def test_secrets_that_the_server_repeats_are_not_kept(llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-123")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: gateway-secret")
    assert ask(llm, fails(400, "Bad: sk-123, gateway-secret.")).reason == "Bad: [key], [key]."


@pytest.mark.parametrize("is_owners_choice", [True, False])
def test_headers_from_the_environment_go_only_where_the_key_goes(llm, monkeypatch, is_owners_choice):
    monkeypatch.setattr(Endpoint, "is_local", False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-1\nAuthorization: Bearer secret-2")
    for number, name in enumerate(["OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY"], 3):
        monkeypatch.setenv(name, f"secret-{number}")
    assert ask(llm, is_owners_choice=is_owners_choice).found
    assert llm.headers[0].count("secret-") == (4 if is_owners_choice else 0)


def tokens_of(request):
    return sum(len(each["content"]) for each in request["messages"]) // 4


@pytest.mark.parametrize(
    ("count", "words", "is_cut"),
    [
        (lambda tokens: min(tokens, 4096), 6000, True),
        (lambda tokens: min(tokens, 4096), 2800, True),  # There are fewer words than the tokens that it read.
        (lambda tokens: tokens if tokens < 4096 else 2050, 2900, True),
        (lambda tokens: min(tokens, 4096), 2500, False),
        (lambda _: 10, 6000, False),
    ],
)
def test_a_score_is_not_taken_from_a_model_that_read_only_part_of_the_request(llm, count, words, is_cut):
    llm.answer = lambda request: says("Score: 2", tokens=count(tokens_of(request)))
    answer = ask(llm, text="trail " * words)
    assert (answer.found and answer.found.given, answer.mishaps) == (
        (None, ("request cut short",)) if is_cut else ((2,), ())
    )


def test_a_count_that_leaves_out_the_cache_is_no_cut(llm):
    assert ask(llm, says("Score: 2", tokens=300), says("Score: 3", tokens=1900), text="trail " * 1000).found.given == (
        2,
    )


def test_only_the_longest_request_so_far_is_tested(llm):
    llm.answer = lambda request: says("Score: 2", tokens=tokens_of(request))
    with closing(Client(Endpoint.of(llm.url, "small"), is_owners_choice=True)) as client:
        assert all(client.ask(prompt.scoring(RUBRIC, "trail " * words)).found for words in (100, 2000, 1500, 2050))
    assert len(llm.requests) == 5
