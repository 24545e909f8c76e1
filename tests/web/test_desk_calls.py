from types import SimpleNamespace
from unittest import mock

import pytest

from annotate.web import desk


def test_a_crowd_is_spaced_out_and_a_lone_call_does_not_wait(monkeypatch):
    clock = iter([10, 10, 10, 11, 50])
    monkeypatch.setattr(desk, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(desk, "sleep", sleep := mock.AsyncMock())
    turnstile = desk.Turnstile(2)
    for _ in range(5):
        with pytest.raises(StopIteration):
            turnstile.passed().send(None)
    assert [call.args[0] for call in sleep.await_args_list] == [0, 2, 4, 5, 0]
