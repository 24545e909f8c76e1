"""A language model scores a project's essays. It is a mock here."""

import json
import threading
from pathlib import Path

import pytest

from annotate.engine.llm.endpoint import Endpoint
from annotate.services import lanes, worker
from tests.engine.llm.mock import essay_in, fails, gives, honest, says
from tests.helpers import DEMO, LABELS, desk_for, handle_of, write_csv


def ask(cli, llm, *options, **named):
    return cli("llm", "ws", "--url", llm.url, "--model", "small", *options, **named)


def stored():
    return b"".join(file.read_bytes() for file in Path("ws").rglob("*") if file.is_file())


def test_its_scores_become_a_signal_and_no_essay_is_sent_twice(cli, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    cli.init()
    cli.score_round()
    shown = ask(cli, llm, "--preview").err
    assert (
        f"send: 100.\nThey go to small at {llm.url}." in shown
        and "tokens" in shown
        and "<answer>" in shown
        and not llm.requests
    )
    ask(cli, llm)
    assert sorted(map(essay_in, llm.requests)) == sorted(each.text for each in DEMO[:100])
    assert not any(each.id in json.dumps(llm.requests) for each in DEMO[:100])
    assert {each["key"] for each in llm.requests} == {"sk-very-secret"} and b"sk-very-secret" not in stored()
    assert "Nothing needs to be sent" in ask(cli, llm).err and len(llm.requests) == 100
    cli.score_round()
    [row] = cli("signals", "ws").rows
    assert (row["signal"], row["essays"], float(row["own_qwk"])) == ("language_model", "100", 1)
    assert {read["scorer"] for read in cli("export", "ws", "--reads").rows} == {"Ann"}


def test_essays_leave_the_machine_only_once_confirmed(cli, llm, monkeypatch):
    monkeypatch.setattr(Endpoint, "is_local", False)
    cli.init()
    assert "confirm with --yes" in ask(cli, llm, fails=True).err and not llm.requests
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    ask(cli, llm, "--yes")
    assert len(llm.requests) == 100


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "glm-4.6:cloud", "Ours"])
def test_a_cloud_model_behind_a_local_address_needs_consent(cli, llm, model):
    llm.models = [{"name": "small:latest"}, {"name": "ours:latest", "remote_host": "https://ollama.com:443"}]
    cli.init()
    said = cli("llm", "ws", "--url", llm.url, "--model", model, fails=True).err
    assert "leave this machine, for ollama.com" in said and "is on this machine" not in said and not llm.requests
    assert "is on this machine" in ask(cli, llm, "--preview").err


@pytest.mark.parametrize(
    ("named", "words"),
    [(0, "names in the text are NOT hidden"), (25, "NOT the names of the 5 students"), (30, "hidden in the text.")],
)
def test_names_are_said_to_be_hidden_only_where_they_are_known(cli, llm, named, words):
    rows = [(each.id, "Mira Okoro" * (place < named), each.text) for place, each in enumerate(DEMO[:30])]
    write_csv("essays.csv", ["essay_id", "name", "essay"], rows)
    cli.init("--text-column", "essay")
    cli("configure", "ws", "--masking")
    assert words in ask(cli, llm, "--preview").err


def signal_of(cli):
    [row] = cli("signals", "ws").rows
    return int(row["essays"])


def test_an_essay_that_moderation_forbids_is_a_gap(cli, llm):
    llm.answer = lambda request: fails(403) if essay_in(request) == DEMO[3].text else honest(request)
    cli.init()
    assert "forbidden: 1" in ask(cli, llm).err and signal_of(cli) == 99


def test_a_service_that_forbids_everything_points_to_the_key(cli, llm):
    llm.answer = lambda _: fails(403)
    cli.init()
    assert "check the key" in ask(cli, llm, fails=True).err


@pytest.mark.parametrize("one_in", [10, 1000])
def test_a_model_that_scores_fewer_essays_replaces_the_signal_only_at_the_leads_word(cli, llm, one_in):
    """The first gets to the end, and the second is stopped."""
    cli.init()
    ask(cli, llm)
    llm.requests.clear()
    llm.answer = lambda _: gives(0) if len(llm.requests) % one_in == 1 else says(None, refusal="No.")
    other = ("llm", "ws", "--url", llm.url, "--model", "other", "--concurrency", 1)
    said = cli(*other, fails=True).err
    assert "replace those that small gave 100 essays" in said and signal_of(cli) == 100
    sent = len(llm.requests)
    cli(*other, "--use-replies")
    assert signal_of(cli) == (10 if one_in == 10 else 1) and len(llm.requests) == sent


def test_a_stop_does_not_wait_for_a_server_that_hangs_and_the_replies_can_be_used(store, project, llm, monkeypatch):
    monkeypatch.setattr("annotate.services.first_reader.asking.GRACE", 0)
    lead, endpoint, over = handle_of(store, project), Endpoint.of(llm.url, "small", 1, 3600), threading.Event()
    gave_up = threading.Event()

    def hang_at_the_tenth(request):
        if len(llm.requests) == 10:
            lead.stop_llm()
            if not over.wait(60):
                gave_up.set()
        return honest(request)

    llm.answer = hang_at_the_tenth
    lead.ask_llm(lead.llm_preview(endpoint))
    assert worker.catch_up(store, project.id, lanes.ASK_LLM) is None
    over.set()
    assert not gave_up.is_set() and lead.llm_preview(endpoint).signal is None
    assert "scores of small for 9 essays" in lead.use_llm_replies(lead.llm_preview(endpoint))


def test_requests_run_at_once(cli, llm):
    together = threading.Barrier(5, timeout=20)
    llm.answer = lambda request: together.wait() * 0 or honest(request)
    cli.init()
    assert "scored by small: 100" in ask(cli, llm, "--concurrency", 5).err and not together.broken


def test_a_run_that_fails_half_way_resumes_and_counts_its_faults(cli, llm):
    llm.answer = lambda request: honest(request) if len(llm.requests) <= 40 else fails(402)
    cli.init()
    assert "no credit" in ask(cli, llm, "--concurrency", 1, fails=True).err
    assert signal_of(cli) == 40
    sent = set(map(essay_in, llm.requests[:40]))
    refused = next(each.text for each in DEMO[:100] if each.text not in sent)
    llm.requests.clear()
    llm.answer = lambda request: says(None, refusal="No.") if essay_in(request) == refused else honest(request)
    said = ask(cli, llm).err
    assert len(llm.requests) == 60 and "scored by small: 99" in said and "refusal: 1" in said


def test_a_model_that_never_gives_a_score_is_not_sent_everything(cli, llm):
    llm.answer = lambda _: says("What a lovely essay!")
    cli.init()
    assert "20 essays in a row got no score" in ask(cli, llm, fails=True).err
    assert len(set(map(essay_in, llm.requests))) < 30


def test_an_address_where_nothing_answers_is_named(cli, llm):
    cli.init()
    llm.shutdown()
    llm.server_close()
    assert f"Nothing answers at {llm.url}" in ask(cli, llm, fails=True).err


def test_erasing_an_essay_erases_its_reply(cli, llm):
    llm.answer = lambda request: (
        gives(1, "Quoting: zebra crossing") if "zebra" in essay_in(request) else honest(request)
    )
    write_csv("essays.csv", ["essay_id", "essay"], [("z", "A zebra."), *((each.id, each.text) for each in DEMO[:40])])
    cli.init()
    ask(cli, llm)
    assert b"zebra crossing" in stored()
    cli("erase", "ws", "z", "--yes")
    assert b"zebra" not in stored() and len(cli("replies", "ws").rows) == 40


def test_masked_names_are_not_sent(cli, llm):
    rows = [(each.id, "Mira Okoro", f"By Mira Okoro, {each.id}. {each.text}") for each in DEMO[:30]]
    write_csv("essays.csv", ["essay_id", "name", "essay"], rows)
    cli.init("--text-column", "essay")
    cli("configure", "ws", "--masking")
    ask(cli, llm)
    sent = json.dumps(llm.requests)
    assert len(llm.requests) == 30 and "Okoro" not in sent and DEMO[0].id not in sent


@pytest.mark.usefixtures("no_minimum_time")
def test_the_reason_is_for_the_lead_and_only_once_nobody_is_due_to_read_the_essay(store, project, llm):
    lead, desk = handle_of(store, project), desk_for(store, project, "Ann")
    lead.ask_llm(lead.llm_preview(Endpoint.of(llm.url, "small")))
    assert not llm.requests and worker.catch_up(store, project.id, lanes.ASK_LLM) is None
    served = desk.current()
    name = next(each.id for each in DEMO if each.text == served.text)
    assert "evidence." not in repr(served).replace(served.text, "") and not lead.essay(name).llm
    desk.submit(served.ticket, [str(LABELS[name])])
    assert "Because of its evidence." in lead.essay(name).llm
