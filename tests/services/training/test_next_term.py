import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate import AnnotateError
from annotate.engine.metrics import smd
from annotate.engine.models import storage
from annotate.files import Source
from annotate.services.training import saved_model
from tests.helpers import DEMO, LABELS, write_csv
from tests.services.exams import science

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ESSAYS = pd.DataFrame([(essay.id, essay.text) for essay in DEMO], columns=["essay_id", "essay"])
LAST, THIS, TRUE = ESSAYS[::2], ESSAYS[1::2], pd.Series(LABELS)
ODD = {"blank": "", "copy": DEMO[0].text + " So there.", "noise": "qwr zxv plk " * 30, "sad": "I want to die."}


@pytest.fixture(scope="module")
def last_term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("last")
    project = annotate.Workspace(folder).create_project(LAST, scale="0-4", batch_size=90)
    project.record(TRUE[project.batch()["essay_id"]], scorer="Ann")
    project.save_model(folder / "last.model")
    return project, folder / "last.model"


def score_round(project, scores=TRUE):
    project.record(scores[project.batch()["essay_id"]], scorer="Ann")


def assert_same_scores(found, expected):
    pd.testing.assert_frame_equal(found.drop(columns="flags"), expected.drop(columns="flags"), atol=0.011)


def test_the_file_gives_the_scores_and_nearly_the_flags_of_its_workspace(last_term):
    project, file = last_term
    new = pd.concat([ESSAYS, pd.DataFrame(ODD.items(), columns=ESSAYS.columns)])
    found, expected = annotate.predict(file, new), project.predict(new)
    assert_same_scores(found, expected)
    assert {"blank", "near-copy"} <= set(found["flags"]) and found["machine_score"].nunique() == 5
    assert (found["flags"] == expected["flags"]).mean() > 0.95


def test_it_finds_copies_among_the_new_essays_only(last_term):
    twice = pd.DataFrame({"essay": [ODD["copy"], ODD["copy"] + " Yes."]})
    assert annotate.predict(last_term[1], twice)["flags"].tolist() == ["", "near-copy"]


def test_it_holds_no_pickle_id_or_essay(last_term):
    with zipfile.ZipFile(last_term[1]) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for content in (content for name, content in members.items() if name.endswith(".npz")):
        assert dict(np.load(io.BytesIO(content), allow_pickle=False))
    whole = b"".join(members.values())
    for words in [*LAST["essay_id"], *filter(None, LAST["essay"].str[-25:])]:
        assert words.encode() not in whole and words.encode("utf-32-le") not in whole


def with_manifest(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(
                name, json.dumps(change(json.loads(old.read(name)))) if name == saved_model.MANIFEST else old.read(name)
            )
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:50_000] + b"?" + content[50_001:], "damaged"),
        (lambda _: b"", "damaged"),
        (lambda _: b"essay_id,essay", "not a saved model"),
        (lambda content: with_manifest(content, lambda _: {"format": 1, "models": [{}]}), "damaged"),
        (lambda content: with_manifest(content, lambda _: {"format": 99}), "newer release"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(cli, last_term, spoil, said):
    Path("bad.model").write_bytes(spoil(last_term[1].read_bytes()))
    assert said in cli("predict", "bad.model", "essays.csv", fails=True).err
    assert said in cli("init", "ws", "--essays", "essays.csv", "--start-from", "bad.model", fails=True).err
    assert not Path("ws").exists()


def npz_that_claims(shape, kind="<f8", zeros=0, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive, archive.open("kind.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": kind, "fortran_order": False, "shape": shape})
        member.write(bytes(zeros))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "make_arrays",
    [
        lambda: npz_that_claims((300_000_000,)),
        lambda: npz_that_claims((10**12,), "<U0"),
        lambda: npz_that_claims((1_000_000,), zeros=8_000_000, compression=zipfile.ZIP_DEFLATED),
    ],
)
def test_a_huge_inner_array_is_refused_before_it_is_loaded(cli, last_term, make_arrays, monkeypatch):
    monkeypatch.setattr(np, "load", lambda *_, **__: pytest.fail("It was loaded."))
    with zipfile.ZipFile(last_term[1]) as old, zipfile.ZipFile("bad.model", "w") as new:
        for name in old.namelist():
            new.writestr(name, make_arrays() if name == "0/trait-0.npz" else old.read(name))
    assert "damaged" in cli("predict", "bad.model", "essays.csv", fails=True).err
    with pytest.raises(AnnotateError, match="not a detector"):
        storage.read_detector(Source("bad.detector", make_arrays()))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(cli):
    with zipfile.ZipFile("bad.model", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(saved_model.MANIFEST, bytes(80_000_000))
    assert "unpacks to more than" in cli("predict", "bad.model", "essays.csv", fails=True).err


def test_the_commands_save_over_no_other_file_and_need_no_workspace(cli):
    cli.init()
    assert "no model yet" in cli("save-model", "ws", "mine", fails=True).err
    cli.score_round()
    assert "is no saved model" in cli("save-model", "ws", "essays.csv", fails=True).err
    cli("save-model", "ws", "mine")
    expected = cli("predict", "ws", "essays.csv").rows
    shutil.rmtree("ws")
    result = cli("predict", "mine", "essays.csv")
    assert_same_scores(pd.DataFrame(result.rows), pd.DataFrame(expected))
    assert "Nobody has checked" in result.err and "shifted" not in result.err


def test_an_earlier_model_gives_no_score_until_fresh_reads_have_checked_it(last_term, tmp_path):
    project = annotate.Workspace(tmp_path).create_project(THIS, start_from=last_term[1])
    assert project.rubric() == last_term[0].rubric() and len(project.batch()) == 25
    assert set(project.export()["source"]) == {"pending"} and project.status()["holdout_qwk"] is None
    score_round(project)
    assert project.status()["advice"] == "train"
    score_round(project)
    assert "the earlier model agrees with 50 fresh random reads" in project.report()
    while len(project.batch()):
        score_round(project)
    status = project.status()
    assert (status["advice"], status["shifts"]) == ("ready", []) and status["reads"] < 75


def test_it_starts_ahead_of_a_project_with_nothing(last_term, tmp_path):
    def error(name, **options):
        project = annotate.Workspace(tmp_path).create_project(THIS, name=name, scale="0-4", **options)
        project.record(TRUE[project.batch()["essay_id"][:6]], scorer="Ann")
        project.close_round()
        machine = project.export().set_index("essay_id")["machine_score"].astype(int)
        return ((machine - TRUE) ** 2).mean()

    table = LAST.assign(score=TRUE[LAST["essay_id"]].to_numpy())
    assert max(error("model", start_from=last_term[1]), error("table", start_from=table)) < 0.8 * error("nothing")


def test_harsher_scorers_are_named_and_followed(last_term, tmp_path):
    project, harsh = annotate.Workspace(tmp_path).create_project(THIS, start_from=last_term[1]), (TRUE - 1).clip(0)
    for _ in range(2):
        score_round(project, harsh)
    assert any("They are harsher" in shift for shift in project.status()["shifts"])
    with pytest.warns(UserWarning, match="scorers have shifted"):
        machine = project.export().set_index("essay_id")["machine_score"].astype(int)
    assert abs(smd(harsh[machine.index].to_numpy(), machine.to_numpy())) < 0.15


def test_other_essays_are_named_before_anyone_reads(cli, last_term):
    write_csv("new.csv", ["id", "essay"], enumerate(science.ANSWERS[science.ITEMS].agg(" ".join, axis=1)))
    for said in (
        cli("init", "ws", "--essays", "new.csv", "--start-from", last_term[1]).err,
        cli("predict", last_term[1], "new.csv").err,
    ):
        assert "unlike the earlier ones in topic" in said and "lower than its own" in said


def test_a_model_that_started_from_another_travels_whole(last_term, tmp_path):
    with pytest.warns(UserWarning, match="stretched to fit"):
        project = annotate.Workspace(tmp_path).create_project(THIS, scale="0-8", start_from=last_term[1])
    score_round(project, 2 * TRUE)
    assert not any("scorers" in shift for shift in project.status()["shifts"])
    project.save_model(tmp_path / "next.model")
    assert_same_scores(annotate.predict(tmp_path / "next.model", LAST), project.predict(LAST))


def test_of_an_export_only_peoples_scores_count(last_term, cli):
    last_term[0].export(with_text=True).to_csv("last.csv", index=False)
    people = (last_term[0].export()["source"] == "human").sum()
    said = cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4", "--start-from", "last.csv").err
    assert f"a model of {people} scored essays" in said and people < len(LAST)
    assert (
        "--earlier-score-column"
        in cli("init", "ws2", "--essays", "essays.csv", "--scale", "0-4", "--start-from", "essays.csv", fails=True).err
    )


def test_only_a_gaussian_process_with_the_same_traits_can_start_from_one(last_term, tmp_path):
    rubric = tmp_path / "two.toml"
    rubric.write_text("".join(f'[[traits]]\nname = "{name}"\nscale = "0-4"\n' for name in ("Ideas", "Style")))
    for options, said in (({"model": "logistic"}, "Only gp"), ({"rubric": rubric}, "the same traits")):
        with pytest.raises(AnnotateError, match=said):
            annotate.Workspace(tmp_path).create_project(THIS, start_from=last_term[1], **options)


def test_a_tests_file_starts_each_item_of_the_next(tmp_path):
    first = science.create(tmp_path, science.ANSWERS.head(120))
    science.score_batch(first)
    first.save_model(file := tmp_path / "science.model")
    new = science.ANSWERS.tail(120)
    with pytest.raises(AnnotateError, match="has several models"):
        annotate.predict(file, new)
    assert_same_scores(annotate.predict(file, new, project="ramp"), first.item("Ramp").predict(new))
    second = science.create(tmp_path, new, "Next", scale=(), start_from=file)
    assert len(second.batch()) == 75 and second.item("Plants").status()["scale"] == ["0", "1", "2"]
