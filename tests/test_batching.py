import os

from hypothesis import given
from hypothesis import strategies as st

from annotate import parallel
from annotate.parallel import Workers


@given(st.lists(st.text("a", max_size=30)))
def test_batches_keep_every_text_in_order_and_end_at_a_limit(texts):
    batches = list(parallel.batches_by_size(texts, len, 4, 20))
    assert [text for batch in batches for text in batch] == texts
    assert all(0 < len(batch) <= 4 and len("".join(batch[:-1])) < 20 for batch in batches)
    assert all(len(batch) == 4 or len("".join(batch)) >= 20 for batch in batches[:-1])


def test_long_essays_come_in_small_batches_and_are_fetched_only_when_nearly_due():
    asked = []

    def fetch(keys):
        asked.extend(keys)
        return [str(key).ljust(parallel.MOST_CHARACTERS // 10) for key in keys]

    keys, texts = next(parallel.batches_with_texts(range(5000), fetch))
    assert keys == list(map(int, texts)) == list(range(10))
    assert len(asked) == parallel.FETCHED_AT_ONCE


def test_the_first_essays_stay_in_this_process_unless_the_user_chose_the_workers(monkeypatch):
    monkeypatch.setattr(parallel, "FEW_ESSAYS", 5)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)

    def done_here(workers):
        results = list(parallel.share_out(workers, lambda essay: (essay, os.getpid()), zip, range(12)))
        assert [essay for essay, _ in results] == list(range(12))
        return [essay for essay, process in results if process == os.getpid()]

    assert done_here(Workers()) == [0, 1, 2, 3, 4]
    assert done_here(Workers(jobs=2)) == []
