"""Nothing that only one student wrote comes back from a saved model. Each check is shown to work on an unsafe one."""

import json
import string
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate.domain import Marked
from annotate.engine.features import pool, surface
from annotate.engine.features.surface import Usage, Yardstick
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.models import MODELS, regression, storage
from annotate.engine.models.kernel import Bumps
from annotate.engine.models.signals.attached import Earlier
from annotate.engine.models.signals.pretrained import Concepts
from annotate.engine.neural.packed import Packed, for_detector
from annotate.engine.neural.tasks import error_rates, train_detector, unpack
from annotate.engine.screening.copies import writers_of
from annotate.engine.sharing import CommonWording, shareable
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.services.exports import new_essays
from annotate.services.review import flagging
from annotate.services.training import predictions, saved_model
from annotate.store import Store
from tests.engine.sharing.recovery import Contents, linked_essays, word_hashes
from tests.formats.make_models import ENCODER, unpack_sources
from tests.helpers import POINTS, TEXTS, find_project
from tests.networks import small_networks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SIZE, RANDOM = 120, np.random.default_rng(0)
NAMES = ["".join(RANDOM.choice(list(string.ascii_lowercase), 8)).title() for _ in range(SIZE)]
IDS, OTHER_IDS = RANDOM.choice(np.arange(100_000, 1_000_000), (2, SIZE), replace=False).astype(str).tolist()
CLASS = [f"Name: {name}\nId {number}\n{text}" for name, number, text in zip(NAMES, IDS, TEXTS, strict=False)]
DISCLOSURE = "My stepfather Østvik locks me in the cellar."
CLASS[0] += f" {DISCLOSURE}"

# Five texts each of four students. The first are drafts, and the others have one clue each to their writer.
SECRETS = ["Quorvex hit me", "Blenthar took pills", "Dravisk owes money", "Zumwalt ran away"]
SEVERAL = [
    *(("", f"{TEXTS[120]} {SECRETS[0]}.{' Really.' * draft}") for draft in range(5)),
    *(("Mira Okoro", f"{text} {SECRETS[1]}.") for text in TEXTS[121:126]),
    *(("", f"By Tobiah Fenwright\n{text} {SECRETS[2]}.") for text in TEXTS[126:131]),
    *(("", f"7730412 {text} {SECRETS[3]}.") for text in TEXTS[131:136]),
]
# A classmate names this student, who is on the roster.
NAMED = [("Ngozi Adeyemi", f"Ngozi Adeyemi. {TEXTS[140]}"), ("", f"{TEXTS[141]} Ask Ngozi Adeyemi.")]
TABLE = pd.DataFrame([*(("", text) for text in CLASS), *SEVERAL, *NAMED], columns=["name", "essay"]).assign(
    prompt="Trail", vendor=[*POINTS[:SIZE], *[2] * 22]
)
ORDINARY = word_hashes([*TEXTS, "Name: Id"])


@contextmanager
def as_earlier_releases_trained():
    """With digests, wording that two essays have, exact sums and weights, and essays for centres."""
    of_pool, of_bag = Yardstick.of, Usage.of

    def exact_usage(bag, qualities):
        rounded = of_bag(bag, qualities)
        return replace(rounded, qualities=(bag.over(rounded.keys) > 0).T @ qualities.astype(np.float32))

    with pytest.MonkeyPatch.context() as patch:
        for module, fewest in [(surface, 2), (surface, 2), (pool, 3)]:
            patch.setattr(module, "KNOWN_BY", fewest)
        patch.setattr(Yardstick, "of", lambda texts: replace(of_pool(texts), members=texts.digests))
        patch.setattr(Usage, "of", exact_usage)
        patch.setattr(regression, "coarse_weights", lambda weights: weights)
        patch.setattr(Bumps, "blended", lambda bumps, _: bumps)
        yield


def own_kit(folder):
    """The model and the checks as the project keeps them."""
    store = Store(folder)
    project = find_project(store)
    arrays = predictions.stored(store, new_essays.latest_model(store, project))
    return new_essays.Kit(arrays, project.reported, flagging.screens_of(store, project), (), project.task_column)


def trained_project(folder):
    options = {"scale": "0-4", "text_column": "essay", "task_column": "prompt", "signals": "vendor", "batch_size": 60}
    project = annotate.Workspace(folder).create_project(TABLE, **options)
    project.record({name: TABLE["vendor"][int(name) - 1] for name in project.batch()["essay_id"]}, scorer="Ann")
    return project, own_kit(folder)


@pytest.fixture(scope="module")
def old_project(tmp_path_factory):
    with as_earlier_releases_trained():
        return trained_project(tmp_path_factory.mktemp("old"))


@pytest.fixture(scope="module", params=["trained now", "trained by an earlier release"])
def files(request, old_project, tmp_path_factory):
    """A saved model, its contents, and those of an earlier release's model as it is in its workspace."""
    folder = tmp_path_factory.mktemp("class")
    project, kit = trained_project(folder)[0] if request.param == "trained now" else old_project[0], old_project[1]
    project.save_model(path := folder / "class.model")
    return path, Contents.of_file(path), Contents([*kit.arrays[0], storage.dump(kit.screens)])


@pytest.mark.parametrize("secrets", [IDS, NAMES, [DISCLOSURE], SECRETS, ["Fenwright", "7730412"], ["Ngozi Adeyemi"]])
def test_no_id_name_or_phrase_is_confirmed(files, secrets):
    _, shared, own = files
    assert np.mean([own.confirms(each, ORDINARY) for each in secrets[:10]]) >= 0.9
    assert not shared.confirms(secrets, ORDINARY)
    assert not [each for each in secrets if each.lower() in shared.strings.lower()]


def test_an_id_cannot_be_spelled_from_pieces_that_other_ids_have_too(files):
    _, shared, own = files
    known = set(Texts(TEXTS).parts.characters.keys.tolist())

    def lead_of_true_ids(contents):
        return contents.spelled(IDS, known) - contents.spelled(OTHER_IDS, known)

    assert lead_of_true_ids(own) > 0.06 and lead_of_true_ids(shared) < 0.02
    assert shared.spelled(NAMES, known) < 0.002


def test_no_digest_confirms_a_whole_essay_and_no_letter_is_one_students(files):
    _, shared, own = files
    assert own.knows_whole(CLASS[:1]) and not shared.knows_whole(CLASS)
    assert "ø" in own.strings and "ø" not in shared.strings


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        (".regression.vocabulary.keys", ".regression.presence"),
        (".regression.surface.yardstick.pairs.keys", ".regression.surface.yardstick.pairs.qualities"),
    ],
)
def test_the_rare_wording_of_one_essay_is_not_linked_by_equal_numbers(files, keys, values):
    bag = Texts(TABLE["essay"].tolist()).ngrams
    shared, own = (len(linked_essays(each.arrays[0][keys], each.arrays[0][values], bag)) for each in files[1:])
    assert own >= 5 and shared == 0


def nearest(centres, others):
    return np.linalg.norm(centres[:, None] - others, axis=2).min(axis=1)


def test_no_kernel_centre_is_an_essay(files):
    [model] = saved_model.read(Source(str(files[0])))[0].models
    styles = model.regression.surface.measure(Texts(TABLE["essay"].tolist())).style
    centres = [array for path, array in files[1].arrays[0].items() if path.endswith(".centres")]
    assert len(centres) == 3 and all(nearest(each, styles).min() > 0.5 for each in centres)


@pytest.mark.parametrize(
    "texts", [["Yes.", "No idea"], ["我喜欢火车。" * size + "因为很快。" for size in range(1, 8)], ["", *TEXTS[:6]]]
)
def test_a_class_with_little_in_common_or_an_erased_essay_is_still_saved(tmp_path, texts):
    project = annotate.Workspace(tmp_path).create_project(pd.DataFrame({"essay": [*texts, DISCLOSURE]}), scale="0-1")
    project.record({name: int(name) % 2 for name in project.batch()["essay_id"]}, scorer="Ann")
    project.erase(str(len(texts) + 1))
    project.save_model(path := tmp_path / "small.model")
    assert annotate.predict(path, pd.DataFrame({"essay": ["It is new."]}))["machine_score"].notna().all()
    assert not Contents.of_file(path).confirms(DISCLOSURE, ORDINARY)


def wording_of(texts):
    return CommonWording(Texts(texts), texts, writers_of(texts))


def fitted(model, texts, signals=()):
    learner = Learner.over(texts, 5, 0).with_signals(signals)
    return learner.fit(model, dict(enumerate(POINTS[: len(texts)])))


def test_an_earlier_model_inside_gives_up_nothing_either():
    """As from a file of format 1, whose essays are not at hand."""
    last_term, this_term = [*CLASS[:60], *(text for _, text in SEVERAL[::2])], TEXTS[150:200]
    with as_earlier_releases_trained():
        earlier = fitted("gp", last_term)
    model = fitted("gp", this_term, [Earlier(earlier)])
    lean = shareable(model, wording_of(this_term))
    own, shared = (Contents([storage.dump(each)]) for each in (model, lean))
    assert all(own.confirms(each, ORDINARY) for each in SECRETS) and own.knows_whole(CLASS)
    assert not any(shared.confirms(each, ORDINARY) for each in SECRETS) and not shared.knows_whole(CLASS)
    before, after = (each.predict(Texts(TEXTS[200:])).raw for each in (model, lean))
    assert np.abs(before - after).mean() < 0.15


def test_a_model_that_was_saved_before_is_passed_on_as_it_is(files):
    [earlier] = saved_model.read(Source(str(files[0])))[0].models
    lean = shareable(fitted("gp", TEXTS[150:200], [Earlier(earlier)]), wording_of(TEXTS[150:200]))
    assert storage.dump(lean.terms[0].signal.model) == storage.dump(earlier)


def test_a_project_that_starts_from_a_table_keeps_no_ones_own_words(tmp_path):
    earlier = pd.DataFrame({"essay": CLASS[:60] + [text for _, text in SEVERAL[:5]], "score": POINTS[:65]})
    new = pd.DataFrame({"essay": TEXTS[150:200]})
    project = annotate.Workspace(tmp_path).create_project(new, scale="0-4", start_from=earlier)
    project.record({name: POINTS[149 + int(name)] for name in project.batch()["essay_id"]}, scorer="Ann")
    project.save_model(path := tmp_path / "next.model")
    shared = Contents.of_file(path)
    assert "Earlier" in shared.strings
    assert not shared.confirms(SECRETS[0], ORDINARY) and not shared.knows_whole(CLASS)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_forgets_one_students_words_and_scores_others_as_before(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack_sources(tmp_path)
    drafts = [f"7730412 {text[:300]} {SECRETS[0]}." for text in TEXTS[40:46]]
    texts = [*(text[:300] for text in TEXTS[:40]), *drafts]
    with small_networks():
        model = fitted(f"{name}:{ENCODER}" if MODELS[name].takes_encoder else name, texts)
    lean = storage.load(storage.dump(shareable(model, wording_of(texts))))
    own, shared = (Contents([storage.dump(each)]) for each in (model, lean))
    assert not shared.confirms(SECRETS[0], ORDINARY) and "quorvex" not in shared.strings
    assert MODELS[name].is_slow or own.confirms(SECRETS[0], ORDINARY)
    before, after = (each.predict(Texts([text[:300] for text in TEXTS[200:240]])).raw for each in (model, lean))
    assert np.abs(before - after).mean() < 0.02


@pytest.mark.parametrize("name", ["naive-bayes", "logistic"])
def test_the_only_essay_with_its_score_is_not_listed_by_a_classifier(name, tmp_path):
    texts = [text[:200] for text in TEXTS[:30]]
    project = annotate.Workspace(tmp_path).create_project(pd.DataFrame({"essay": texts}), scale="0-2", model=name)
    lone, *others = project.batch()["essay_id"]
    project.record({lone: 2} | {each: int(each) % 2 for each in others}, scorer="Ann")
    project.save_model(path := tmp_path / "lone.model")
    [kept] = saved_model.read(Source(str(path)))[0].models
    own = storage.load(own_kit(tmp_path).arrays[0][0])

    def share_listed(model):
        has = np.isin(model.keys, Texts([texts[int(lone) - 1]]).tagged_ngrams.keys)
        return max(np.mean(each[has] > 1e-9) for each in (model.weights[:, 2], -model.weights.sum(axis=1)))

    assert share_listed(own) > 0.9 and share_listed(kept) == 0
    new = pd.DataFrame({"essay": [text[:200] for text in TEXTS[30:50]]})
    assert annotate.predict(path, new)["machine_score"].equals(project.predict(new)["machine_score"])


def test_no_concept_is_one_students_phrase(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack_sources(tmp_path)
    wording = wording_of([text[:300] for text in TEXTS[:40]])
    with as_earlier_releases_trained(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(Concepts, "blended", lambda concepts, *_: concepts)
        old = fitted(f"gp-reader:{ENCODER}", wording.masked)

    def nearness(of):
        [concepts] = [term.signal for term in of.terms if isinstance(term.signal, Concepts)]
        by_text = concepts.values(wording.texts)
        return np.sort(by_text, axis=0)[-2:]

    def own_phrases(of):
        second, first = nearness(of)
        return ((first > 0.995) & (second < 0.995)).sum()

    assert own_phrases(old) > 50 and own_phrases(shareable(old, wording)) == 0
    assert own_phrases(fitted(f"gp-reader:{ENCODER}", wording.masked)) == 0


@pytest.fixture(scope="module")
def detectors():
    """As an earlier release trained one, and as this one does."""
    marked = [Marked(f"{text[:200]} {DISCLOSURE * 2 * (row < 1)}", [(0, 3)]) for row, text in enumerate(TEXTS[:30])]
    with small_networks():
        train = partial(train_detector, marked, for_detector("bilstm", None), None, lambda _: None)
        with mock.patch("annotate.engine.neural.tasks.narrowed", lambda packed, _: packed):
            old = train()
        return old, train()


def listed(detector):
    about = json.loads(detector.network.about)
    return {*about["lexicon"]["words"], *about["lexicon"]["characters"], *(name[:8] for name in about["shapes"])}


def test_a_detector_knows_only_words_that_students_share(detectors):
    private = {"østvik", "cellar", "Ø", "lm_heads"}
    old, new = map(listed, detectors)
    assert private <= old and private.isdisjoint(new) and "trail" in new
    before, after = (error_rates(each, TEXTS[200:210]) for each in detectors)
    assert after == pytest.approx(before, abs=0.03)


def test_a_saved_model_narrows_an_old_detector_and_keeps_a_new_one(detectors, tmp_path):
    (file := tmp_path / "mine.detector").write_bytes(storage.dump(detectors[0]))
    texts = [text[:200] for text in TEXTS[40:70]]
    project = annotate.Workspace(tmp_path / "ws").create_project(new := pd.DataFrame({"essay": texts}), scale="0-4")
    project.detector(attach=file)
    project.record({name: POINTS[39 + int(name)] for name in project.batch()["essay_id"]}, scorer="Ann")
    project.save_model(path := tmp_path / "with.model")
    words = listed(storage.load_detector(saved_model.read(Source(str(path)))[0].arrays[1]))
    assert "østvik" not in words and "trail" in words
    assert annotate.predict(path, new)["machine_score"].notna().any()
    assert storage.dump(shareable(detectors[1], wording_of(texts))) == storage.dump(detectors[1])


def test_a_network_that_claims_to_be_huge_is_not_built(detectors):
    detector = detectors[1]
    about = json.loads(detector.network.about)
    about["settings"]["hidden"] = 10**6
    with pytest.raises(AnnotateError, match="damaged"):
        unpack(Packed(json.dumps(about), detector.network.weights))
