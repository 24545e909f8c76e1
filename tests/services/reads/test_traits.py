"""Rubrics with several traits, and condition codes."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import annotate
from annotate.domain import Rubric, Scale, Trait
from annotate.engine.learner import Learner, pick_for_traits
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.rubrics import read_rubric, rubric_toml
from annotate.files.scores import read_scores
from annotate.services.exports import grades
from annotate.services.progress import status_text
from annotate.services.reads import Ledger
from tests.helpers import (
    DEMO,
    LABELS,
    POINTS,
    TEXTS,
    as_dicts,
    batch_ids,
    handle_of,
    progress,
    ranks,
    record,
    score_round,
    start_project,
    write_csv,
)

TOML = '''
task = """Argue "well".\\nOr not."""
[[traits]]
name = "Ideas"
scale = "0-4"
weight = 2
descriptors = {4 = "Clear é"}
[[traits]]
name = "Brevity"
scale = "1,1.5,2,2.5,3"
'''
RUBRIC = read_rubric(Source("rubric.toml", TOML.encode()))
LEVELS = Scale.parse("A1,A2,B1")


def both(name):
    return LABELS[name], 4 - LABELS[name]


def test_a_rubric_comes_back_from_its_toml():
    odd = Rubric((Trait(Scale.parse("1; 1,5"), 'a "b"', {"1,5": "x\ny"}, Decimal("0.5")), Trait(LEVELS, "c")), codes=())
    for rubric in (RUBRIC, odd, Rubric.holistic("0-4")):
        assert read_rubric(Source("again.toml", rubric_toml(rubric).encode())) == rubric


def test_totals():
    assert [replace(RUBRIC, total=rule).overall([3, 1]) for rule in ("sum", "mean", "none")] == ["7.5", "2.5", None]
    assert replace(RUBRIC, total="mean").overall([1, 2]) == "1.33"
    worded = (Trait(LEVELS, "Range"), Trait(LEVELS, "Accuracy"))
    assert Rubric(worded, total="lowest").overall([2, 1]) == "A2"
    with pytest.raises(AnnotateError, match="needs numbers, but Range"):
        Rubric(worded, total="sum")
    with pytest.raises(AnnotateError, match="'RANGE ': that name is taken"):
        Rubric((worded[0], Trait(LEVELS, "RANGE ")))


def test_each_trait_has_its_model_curve_and_columns(cli):
    Path("rubric.toml").write_text(TOML, "utf-8")
    cli("init", "ws", "--essays", "essays.csv", "--rubric", "rubric.toml", "--batch-size", 20)
    for _ in range(2):
        rows = cli("batch", "ws").rows
        assert list(rows[0]) == ["essay_id", "essay", "Ideas", "Brevity"]
        scored = [(row["essay_id"], *RUBRIC.labels(both(row["essay_id"]))[::-1]) for row in rows]
        cli("record", "ws", write_csv("in.csv", ["essay_id", " BREVITY", "ideas"], scored), "--scorer", "Ann")
    state = cli.status()
    assert [(each["name"], len(each["curve"])) for each in state["traits"]] == [("Ideas", 2), ("Brevity", 2)]
    assert min(each["holdout_qwk"] for each in [state, *state["traits"]]) > 0.6
    exported = cli("export", "ws").rows
    unflagged = [row for row in exported if not row["flags"]]
    assert {row["source"] for row in unflagged} == {"human", "machine"}
    assert all(float(row["score"]) == 2 * int(row["Ideas"]) + float(row["Brevity"]) for row in unflagged)
    for new, old in zip(cli("predict", "ws", "essays.csv").rows, exported, strict=True):
        names = ("machine_score", "machine_Ideas", "machine_Brevity")
        assert old["source"] == "human" or all(new[name] == old[name] for name in names)
    assert "weakest trait" in cli("status", "ws").out
    assert cli("export", "ws", "--reads").rows[-1]["Brevity"] == scored[-1][1]
    half = write_csv("half.csv", ["essay_id", "Ideas", "Brevity"], [(DEMO[0].id, 2, "")])
    assert "row 2: there is no score for Brevity" in cli("record", "ws", half, "--scorer", "Bob", fails=True).err


def test_the_api_takes_a_table_a_dict_or_a_code(cli):
    Path("rubric.toml").write_text(TOML, "utf-8")
    project = annotate.Workspace("ws").create_project("essays.csv", rubric="rubric.toml")
    a, b, c = project.batch()["essay_id"][:3]
    project.record(pd.DataFrame({"Brevity": [1.5], "Ideas": [3]}, [a]), scorer="Ann")
    project.record({b: {"Ideas": 0, "Brevity": 3}, c: "Off-topic"}, scorer="Ann")
    found = project.export().set_index("essay_id")
    assert (found["score"][[a, b]].tolist(), found["condition_code"][c]) == (["7.5", "3"], "off topic")


def test_an_active_strategy_serves_every_trait():
    learner = Learner.over(TEXTS[:120], 5, 0)
    scores = [dict(enumerate(POINTS[:30])), dict(enumerate(len(text) % 5 for text in TEXTS[:30]))]
    own = [learner.pick("confidence", 10, each, "gp") for each in scores]
    picks = pick_for_traits([learner] * 2, "confidence", 10, scores, "gp")
    assert len(set(picks)) == 10 and own[0] != own[1] and {*own[0][:5], *own[1][:5]} <= set(picks)


def test_traits_can_change_only_until_an_essay_is_scored(store, project):
    handle_of(store, project).configure(rubric=RUBRIC)
    score_round(store, project, both)
    ideas, brevity = RUBRIC.traits
    handle_of(store, project).configure(rubric=replace(RUBRIC, traits=(replace(ideas, name="Content"), brevity)))
    assert [each.name for each in progress(store, project.id).qualities] == ["Content", "Brevity", "Total"]
    swapped = replace(RUBRIC, traits=(replace(ideas, name="Brevity"), replace(brevity, name="Content")))
    for rubric, cause in ((Rubric.holistic("0-4"), "cannot change"), (swapped, "keep their order")):
        with pytest.raises(AnnotateError, match=cause):
            handle_of(store, project).configure(rubric=rubric)


def test_a_coded_essay_trains_nothing_leaves_the_holdout_and_is_not_served_again(store):
    project = start_project(store, DEMO[:24], batch_size=5, holdout=6)
    rank, batch = ranks(store, project), batch_ids(store, project)
    coded = [min(batch, key=rank.get), max(batch, key=rank.get)]
    served = score_round(store, project, lambda each: "off topic" if each in coded else LABELS[each])
    while batch_ids(store, project):
        served += score_round(store, project)
    state = progress(store, project.id)
    assert len(served) == len(set(served)) and (len(state.ledger.coded_holdout), state.holdout_measured) == (1, 5)
    assert "condition code: 1" in status_text.warnings(state)[0]
    with store.reading() as db:
        assert rank[coded[1]] - project.barred not in Ledger.load(db, project).scores[0]
    row = next(row for row in as_dicts(grades.sheet(store, project)) if row["essay_id"] == coded[1])
    assert (row["score"], row["source"], row["condition_code"]) == (None, "human", "off topic")
    record(store, project, coded)
    assert progress(store, project.id).holdout_measured == 6


def test_codes_in_a_file():
    def marks(text):
        file = read_scores(Source("a.csv", text.encode()), Rubric.holistic("0-4"))
        return [(each.points, each.code) for each in file.marks]

    table = "id,score,Condition code\na,0,\nb,Off-Topic,\nc,,BLANK\n"
    assert marks(table) == [((0,), None), ((), "off topic"), ((), "blank")]
    for row, cause in (("d,2,blank", "not both"), ("d,,rude", "none of the codes")):
        with pytest.raises(AnnotateError, match=f"row 5.*{cause}"):
            marks(table + row)


def test_scores_that_a_team_already_has(cli):
    rows = [(each.id, each.text, LABELS[each.id] if place < 40 else "") for place, each in enumerate(DEMO[:100])]
    write_csv("essays.csv", ["essay_id", "essay", "old"], [*rows, ("bad", "Trains.", 9)])
    start = ["init", "ws", "--essays", "essays.csv", "--scale", "0-4", "--score-column", "old"]
    assert "row 102" in cli(*start, fails=True).err
    write_csv("essays.csv", ["essay_id", "essay", "old"], rows)
    unknown = write_csv("other.csv", ["essay_id", "old"], [("nobody", 1)])
    assert "no essay has the id" in cli(*start, "--scores", unknown, fails=True).err
    assert "Earlier scores: 40" in cli(*start).err
    state = cli.status()
    assert (state["round"], state["curve"][0]["round"]) == (1, 0) and state["training_scores"] > 15
    assert not {row["essay_id"] for row in cli("batch", "ws").rows} & {each.id for each in DEMO[:40]}
