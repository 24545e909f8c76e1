from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.engine.features import gram, ngrams, texts, tokens
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import KNOWN_BY, Usage
from annotate.engine.features.texts import Texts
from tests.helpers import TEXTS


@given(st.lists(st.text("ab é", max_size=12), min_size=1, max_size=6))
def test_hashed_ngrams_match_plain_counting(strings):
    padded = [f" {each} " for each in strings]
    plain = [Counter(each[i : i + n] for n in (3, 4) for i in range(len(each) - n + 1)) for each in padded]
    counts = ngrams.count(tokens.characters(strings), [3, 4], salt=2).counts.toarray()
    assert (counts @ counts.T).tolist() == [[sum(a[key] * b[key] for key in a) for b in plain] for a in plain]


def test_features_do_not_depend_on_the_chunks(monkeypatch):
    whole = Texts(TEXTS[:30]).ngrams
    monkeypatch.setattr(texts, "CHUNK_CHARACTERS", 900)
    pieces = Texts(TEXTS[:30]).ngrams
    assert np.array_equal(whole.keys, pieces.keys)
    assert (whole.counts != pieces.counts).nnz == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One two, three. and Four!", {"words": 5, "sentences": 2, "commas": 1, "lower_case_starts": 1}),
        ("Die Größe ändert sich. Die Größe", {"words": 6, "types": 4, "longest_sentence": 4}),
        ("我喜欢火车。很快。", {"words": 7, "sentences": 2}),
        ("मुझे रेल पसंद है।", {"words": 4, "sentences": 1}),
        ("", {"words": 0, "sentences": 0}),
    ],
)
def test_counts_in_several_scripts(text, expected):
    assert Texts(["Before", text, "after"]).parts.counts.loc[1, list(expected)].to_dict() == expected


def test_pasting_and_typography_leave_the_text_that_models_see():
    text = max(TEXTS, key=len)
    assert tokens.normalise("\n\n".join([text] * 3)) == tokens.normalise(text)
    assert tokens.normalise("It’s  “cafe\u0301”") == tokens.normalise('It\'s "café"')


def test_an_essay_of_the_pool_is_measured_as_if_it_were_new():
    qualities = np.random.default_rng(0).normal(size=(40, 2))
    everyone, others, first = (Texts(some).parts.words for some in (TEXTS[:40], TEXTS[1:40], TEXTS[:1]))
    inside = Usage.of(everyone, qualities).measure(first, qualities[:1], np.array([True]), KNOWN_BY)
    outside = Usage.of(others, qualities[1:]).measure(first, qualities[:1], np.array([False]), KNOWN_BY)
    assert inside.known == outside.known
    assert inside.company == pytest.approx(outside.company, abs=0.01)  # The sums are rounded.


@pytest.mark.parametrize("kept_rows", [0, 100])
def test_gram_blocks_are_plain_products(monkeypatch, kept_rows):
    monkeypatch.setattr(gram, "KEPT_ROWS", kept_rows)
    tfidf = Pool(TEXTS[:90]).vectors.tfidf
    dense, rows, columns = tfidf.matrix.toarray(), np.arange(80), np.array([5, 85, 2])
    assert tfidf.block(rows, columns) == pytest.approx(dense[rows] @ dense[columns].T, abs=1e-5)
    assert tfidf.block(rows, rows) == pytest.approx(dense[rows] @ dense[rows].T, abs=1e-5)
    assert tfidf.variance == pytest.approx(dense.var(axis=0).sum(), abs=1e-4)
