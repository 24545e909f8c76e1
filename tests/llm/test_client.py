"""Faults, against a mock."""

import threading

import pytest

from annotate.errors import AnnotateError
from annotate.llm.client import Client
from annotate.llm.endpoint import Endpoint
from annotate.rubric import Rubric, Scale, Trait
from tests.llm.mock import fails, gives, says


def ask(llm, *replies, key=None, timeout=None):
    """The last reply is repeated."""
    if replies:
        llm.answer = lambda _: replies[min(len(llm.requests), len(replies)) - 1]
    endpoint = Endpoint.of(llm.url, "small", timeout=timeout)
    return Client(endpoint, Rubric((Trait(Scale.parse("0-4")),)), key).score("An essay.")


def test_passing_faults_are_tried_again_and_counted(llm):
    answer = ask(llm, fails(429), fails(503), says("Hello!"), (200, {"other": "protocol"}), gives(3))
    assert answer.points == (3,) and answer.mishaps == ("rate limit", "server error", "not a score", "server error")


@pytest.mark.parametrize(
    ("reply", "mishaps"),
    [
        (says(None, refusal="I cannot."), ("refusal",)),
        (says("A fine essay."), ("not a score",) * 2),
        (fails(400, "Too long."), ("rejected request",)),
        (fails(429), ("rate limit",) * 6),
    ],
)
def test_a_lasting_fault_gives_no_score(llm, reply, mishaps):
    answer = ask(llm, reply)
    assert answer.points is None and answer.mishaps == mishaps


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
    assert ask(llm).points == (1,)


def test_a_key_that_the_server_repeats_is_not_kept(llm):
    assert ask(llm, fails(400, "Bad request by sk-123."), key="sk-123").reason == "Bad request by [key]."
