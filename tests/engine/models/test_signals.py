"""The contract that every signal meets, then signals together."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import Scaler
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.models import embeddings, gp, storage
from annotate.engine.models.base import Training
from annotate.engine.models.signals import SIGNALS
from annotate.engine.models.signals.attached import Earlier, ErrorRate
from annotate.engine.models.signals.base import SlowSignal
from annotate.engine.models.signals.pretrained import Encoding
from tests.helpers import POINTS, TEXTS

SHORT = list(dict.fromkeys(text[:200] for text in TEXTS))
NUMBERS = np.random.default_rng(0).normal(size=200)
POOL, NEW = Pool(SHORT[:120], outside={"vendor": NUMBERS[:120]}), Texts(SHORT[120:200], None, {"vendor": NUMBERS[120:]})
SLOW = [name for name, kind in SIGNALS.items() if issubclass(kind, SlowSignal)]
ROWS, SCORES = np.arange(60), np.array(POINTS[:60])


@pytest.fixture(params=SIGNALS)
def signal(request, signals):
    return signals[request.param]


def fit(signals, points=SCORES, pool=POOL):
    return gp.SignalProcess.fit(Training(pool, ROWS, points, 5, signals=signals))


def test_no_two_share_a_cache(signals):
    keys = [each.key for each in signals.values() if isinstance(each, SlowSignal)]
    assert len(set(keys)) == len(keys) >= len(SLOW)


def test_any_text_gets_a_row_of_numbers(signal):
    values = signal.fitted(POOL).values(Texts(["", "?", "作文", "x" * 5000, "\0", SHORT[0]]))
    assert values.ndim == 2 and len(values) == 6 and np.isfinite(values).all()


def test_a_row_does_not_depend_on_the_other_texts(signal):
    fitted = signal.fitted(POOL)
    alone = Texts([SHORT[3]], None, {"vendor": NUMBERS[3:4]})
    assert fitted.values(alone)[0] == pytest.approx(fitted.values(POOL)[3], abs=2e-3)


@pytest.mark.parametrize("signal", SLOW, indirect=True)
def test_once_prepared_it_reads_nothing_and_gives_the_same_scores(signal, tmp_path, monkeypatch):
    expected = fit([signal]).predict(POOL).raw
    pool, shares = Pool(SHORT[:120], tmp_path), []
    assert not signal.is_prepared(pool)
    signal.prepare(pool, shares.append)
    assert signal.is_prepared(pool) and shares[-1] == 1
    monkeypatch.setattr(type(signal), "read", None)
    assert fit([signal], pool=Pool(SHORT[:120], tmp_path)).predict(pool).raw == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("signal", SLOW, indirect=True)
def test_an_erased_essay_leaves_its_cache(signal, tmp_path):
    erased, kept = Texts(SHORT[:1], tmp_path), Texts(SHORT[1:3], tmp_path)
    signal.prepare(Texts.joined([erased, kept]))
    embeddings.forget(tmp_path, set(erased.digests.tolist()))
    assert signal.is_prepared(kept) and not signal.is_prepared(erased)


def test_it_helps_where_its_numbers_decide_the_score(signal):
    values = signal.fitted(POOL).values(Texts.joined([POOL, NEW]))
    main_axis = np.linalg.svd(Scaler.of(values)(values), full_matrices=False).U[:, 0]
    points = np.digitize(main_axis, np.quantile(main_axis, [0.2, 0.4, 0.6, 0.8]))
    without, with_it = (
        np.mean((fit(each, points[ROWS]).predict(NEW).raw - points[120:]) ** 2) for each in ([], [signal])
    )
    # An earlier model sees what the new one sees, so the new one learns much of it unaided.
    assert with_it < (0.8 if isinstance(signal, Earlier) else 0.7) * without


def test_a_model_scores_the_same_after_storage_with_it_inside_or_apart(signal):
    model = fit([signal])
    apart = [model.terms[0].signal]
    whole, lean = storage.dump(model), storage.dump(model, apart)
    assert len(lean) < len(whole)
    for again in (storage.load(whole), storage.load(lean, apart)):
        assert np.array_equal(again.predict(NEW).log_probabilities, model.predict(NEW).log_probabilities)


def test_with_every_signal_twice_the_model_matches_the_textbook_formulas(signals, monkeypatch, unblurred):
    monkeypatch.setattr(SIGNALS["outside"], "relevance", lambda *_: 1.0)
    signals = [signal for name, signal in signals.items() if name != "earlier"] * 2
    kernel = gp.prior(POOL, signals).fitted(ROWS, (SCORES - SCORES.mean()) / SCORES.std())
    assert len(kernel.parts) == len(gp.prior(POOL).parts) + len(signals)
    observed, y = kernel.observed(ROWS), SCORES - SCORES.mean()
    expected = SCORES.mean() + kernel.block(np.arange(120), ROWS) @ np.linalg.solve(observed, y)
    model, left_out = gp.SignalProcess.fit_with_left_out(Training(POOL, ROWS, SCORES, 5, signals=signals))
    assert model.predict(POOL).raw == pytest.approx(expected, abs=1e-3)
    without_first = SCORES.mean() + observed[0, 1:] @ np.linalg.solve(observed[1:, 1:], y[1:])
    assert left_out.raw[0] == pytest.approx(without_first)


def test_variance_picks_by_the_models_kernel(signals, tiny_encoder, monkeypatch):
    learner, scores = Learner.over(SHORT[:120], 5, 0), dict(enumerate(POINTS[:10]))
    attached, encoded = learner.with_signals([signals["error-rate"]]), f"gp-encoder:{tiny_encoder}"
    plain = learner.pick("variance", 10, scores, "gp")
    assert learner.pick("variance", 10, scores, encoded) != plain != attached.pick("variance", 10, scores, "gp")
    for kind in (Encoding, ErrorRate):
        monkeypatch.setattr(kind, "share", 0)
    assert attached.pick("variance", 10, scores, encoded) == plain


def test_a_project_uses_its_encoder_and_its_detector_together(cli, signals, tiny_encoder, monkeypatch):
    def predicted():
        return cli("predict", "ws", "essays.csv").rows

    Path("mine.detector").write_bytes(storage.dump(signals["error-rate"].detector))
    cli.init("--model", f"gp-encoder:{tiny_encoder}")
    cli.score_round()
    encoder_alone = predicted()
    cli("detector", "ws", "--attach", "mine.detector")
    both = predicted()
    assert both != encoder_alone

    read = set()
    for kind in (Encoding, ErrorRate):
        monkeypatch.setattr(kind, "read", lambda self, texts, real=kind.read: read.add(type(self)) or real(self, texts))
    shutil.rmtree("ws/cache")
    assert predicted() == both and read == {Encoding, ErrorRate}

    cli("detector", "ws", "--detach")
    assert predicted() == encoder_alone
