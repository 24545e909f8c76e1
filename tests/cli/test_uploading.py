"""Nothing is guessed in silence, and each upload can be undone by itself."""

from itertools import permutations
from pathlib import Path

import pytest

from tests.helpers import DEMO, LABELS, ROOT, write_csv

CASES = ROOT / "tests" / "cases"
A, B, C = (essay.id for essay in DEMO[:3])


def scores(cli, workspace="ws", *options):
    return {row["essay_id"]: (row["score"], row["source"]) for row in cli("export", workspace, *options).rows}


def by_hand(cli, *where):
    return {name: score for name, (score, source) in scores(cli, *where).items() if source == "human"}


def standing_reads(cli, *where):
    rows = cli("export", *(where or ["ws"]), "--reads").rows
    return sorted((r["essay_id"], r["scorer"], r["score"], r["purpose"]) for r in rows if r["status"] == "current")


def test_a_column_is_not_taken_for_being_the_only_one_left(cli):
    file = CASES / "score-column-guessed" / "class.csv"
    cli("init", "ws", "--essays", file, "--scale", "0-4")
    assert "'period' has them, say so with --score-column" in cli("record", "ws", file, "--scorer", "A", fails=True).err
    assert standing_reads(cli) == []
    assert "Scores are from 'period'" in cli("record", "ws", file, "--scorer", "A", "--score-column", "period").err


def test_a_preview_says_the_same_and_stores_nothing(cli):
    cli.init()
    record = ("record", "ws", write_csv("scores.csv", ["id", "Grade"], [(A, 1), (B, "off topic")]), "--scorer", "Ann")
    add = ("add", "ws", write_csv("late.csv", ["essay_id", "essay"], [("late", DEMO[200].text)]))
    for command, shown in ((record, f"{B} | off topic"), (add, "New essays: 1")):
        before = [cli("export", "ws", *table).out for table in ([], ["--reads"], ["--log"])]
        said = cli(*command, "--preview").err.partition("This is a preview")[0]
        assert [cli("export", "ws", *table).out for table in ([], ["--reads"], ["--log"])] == before
        assert shown in said and cli(*command).err.startswith(said)


def test_the_batch_of_another_project_with_like_ids_is_refused(cli):
    for seed, name in enumerate(("One", "Two")):
        write_csv("numbered.csv", ["essay"], [[essay.text] for essay in DEMO[seed * 60 : seed * 60 + 60]])
        cli("init", "ws", "--essays", "numbered.csv", "--scale", "0-4", "--project", name, "--seed", seed)
    ids = [row["essay_id"] for row in cli("batch", "ws", "--project", "One").rows]
    wrong = ("record", "ws", write_csv("one.csv", ["id", "score"], [(each, 2) for each in ids]), "--scorer", "Ann")
    assert "a batch of the project 'One'" in cli(*wrong, "--project", "Two", fails=True).err
    assert standing_reads(cli, "ws", "--project", "Two") == []
    waiting = cli("batch", "ws", "--project", "Two").rows
    assert "This is upload 1" in cli(*wrong, "--project", "Two", "--yes").err
    cli("undo", "ws", 1, "--project", "Two")
    assert by_hand(cli, "ws", "--project", "Two") == {}
    assert sorted(map(str, cli("batch", "ws", "--project", "Two").rows)) == sorted(map(str, waiting))
    assert "Warning" not in cli(*wrong, "--project", "One").err


def test_rows_outside_the_batch_are_counted_and_stored(cli):
    cli.init()
    batch = [row["essay_id"] for row in cli("batch", "ws").rows]
    outside = next(essay.id for essay in DEMO if essay.id not in batch)
    assert f"not in the open batch: 1 of 2 ('{outside}')" in cli.record([(batch[0], 1), (outside, 2)]).err
    assert by_hand(cli) == {batch[0]: "1", outside: "2"}


@pytest.fixture
def exported(cli):
    first = cli.init_and_finish()[0]
    cli.record([(first, (LABELS[first] + 1) % 5)], "Bob")
    cli("export", "ws", "--with-text", "--out", "export.csv")
    machine = [name for name, (_, source) in scores(cli).items() if source == "machine"]
    assert machine
    return machine


@pytest.mark.parametrize("options", [(), ("--score-column", "score")])
def test_an_export_moves_into_a_new_project_without_the_machines_scores(cli, exported, options):
    said = cli("init", "new", "--essays", "export.csv", "--scale", "0-4", "--scores", "export.csv", *options).err
    assert f"Left out, as no person's standing score: {len(exported)}" in said
    assert by_hand(cli, "new") == by_hand(cli)
    machines = ("--scorer", "Ann", "--score-column", "machine_score")
    assert "never count as a person's" in cli("record", "new", "export.csv", *machines, fails=True).err


def test_a_list_of_reads_moves_into_a_new_project_whole_and_once(cli, exported):
    cli("regrade", "ws", exported[0], 4, "--scorer", "Head", "--reason", "An appeal.")
    cli("export", "ws", "--reads", "--out", "reads.csv")
    cli("init", "new", "--essays", "export.csv", "--scale", "0-4", "--scores", "reads.csv")
    assert (standing_reads(cli, "new"), by_hand(cli, "new")) == (standing_reads(cli), by_hand(cli))
    cli("record", "new", "reads.csv", "--scorer", "Ann")
    assert len(cli("uploads", "new").rows) == 1


def test_what_a_person_wrote_into_an_export_is_theirs(cli, exported):
    rows = [row for row in cli("export", "ws").rows if row["essay_id"] in exported[:3]]
    typed = str((int(rows[0]["score"]) + 1) % 5)
    over = [(rows[0] | {"score": typed}).values(), rows[1].values()]
    cli("record", "ws", write_csv("over.csv", rows[0], over), "--scorer", "Cy")
    beside = write_csv("beside.csv", [*rows[2], "mine"], [[*rows[2].values(), rows[2]["score"]]])
    cli("record", "ws", beside, "--scorer", "Cy", "--score-column", "mine")
    assert [by_hand(cli).get(name) for name in exported[:3]] == [typed, None, rows[2]["score"]]


@pytest.mark.parametrize(("id_column", "late_ids"), [("Candidate", ["C3600", "C3610"]), ("none", ["5", "6"])])
def test_a_project_remembers_its_columns(cli, id_column, late_ids):
    case = CASES / "late-essays-ids"
    cli("init", "ws", "--essays", case / "first.csv", "--scale", "0-4", "--id-column", id_column)
    for _ in range(2):
        cli("add", "ws", case / "late.csv")
    assert list(scores(cli))[4:] == late_ids
    cli.score_round(lambda name: sum(name.encode()) % 5)
    if id_column == "Candidate":
        assert [row["essay_id"] for row in cli("predict", "ws", case / "late.csv").rows] == late_ids


def test_no_repeated_option_is_dropped_in_silence(cli):
    write_csv("two.csv", ["id", "Q1", "Q2"], [(each.id, each.text, each.text[::-1]) for each in DEMO[:9]])
    both = ("--text-column", "Q1", "--text-column", "Q2")
    assert "given 2 times" in cli("init", "ws", "--essays", "two.csv", "--scale", "0-4", *both, fails=True).err
    assert (
        "--batch-size is given 2 times" in cli("configure", "ws", "--batch-size", 9, "--batch-size", 5, fails=True).err
    )


def test_the_same_scores_under_a_like_name_are_no_second_reads(cli):
    cli.init()
    rows = [(row["essay_id"], LABELS[row["essay_id"]]) for row in cli("batch", "ws").rows]
    cli.record(rows, "Acme Scoring")
    assert "recorded for 'Acme Scoring', in upload 1" in cli.record(rows, "Acme", fails=True).err
    assert cli.status()["human_qwk"] is None
    assert "Warning: Exactly these scores" in cli.record(rows, "Bob").err


@pytest.mark.parametrize("order", list(permutations([1, 2, 3])))
def test_uploads_can_be_undone_in_any_order(cli, order):
    """What is left is what the other files alone would have stored."""
    cli.init()
    files = {1: ("Ann", {A: 1, B: 1}), 2: ("Ann", {A: 2, C: 2}), 3: ("Ann", {A: 3, B: 3})}
    for scorer, given in files.values():
        cli.record(given.items(), scorer)
    for number in order:
        cli("undo", "ws", number)
        del files[number]
        assert by_hand(cli) == {name: str(score) for _, given in files.values() for name, score in given.items()}
    assert "undone already" in cli("undo", "ws", 1, fails=True).err
    assert [row["undone"] for row in cli("uploads", "ws").rows] == ["yes"] * 3


def test_undoing_first_reads_leaves_the_second_readers_and_no_model_that_rests_on_them(cli):
    cli.init()
    ids = cli.score_round()
    cli.record([(ids[0], 4)], "Bob")
    cli("undo", "ws", 1)
    assert by_hand(cli) == {ids[0]: "4"}
    assert set(ids[1:]) <= {row["essay_id"] for row in cli("batch", "ws").rows}
    assert all(point["training_scores"] <= 1 for point in cli.status()["curve"])


def test_late_essays_are_undone_after_their_scores_and_can_come_again(cli):
    cli.init()
    before, late = scores(cli), write_csv("late.csv", ["essay_id", "essay"], [("late", "Xylophonist Quimby wrote.")])
    cli("add", "ws", late)
    cli.record([("late", 2)])
    assert "undo that first" in cli("undo", "ws", 1, fails=True).err
    cli("undo", "ws", 2)
    cli("undo", "ws", 1)
    assert scores(cli) == before
    assert not any(b"Quimby" in path.read_bytes() for path in Path("ws").rglob("*") if path.is_file())
    cli("add", "ws", late)
    assert scores(cli)["late"] == ("", "pending")


def test_a_skip_is_undone_with_its_upload(cli):
    cli.init()
    first = cli("batch", "ws").rows[0]
    cli.record([(first["essay_id"], "skip")])
    assert first not in cli("batch", "ws").rows
    cli("undo", "ws", 1)
    assert first in cli("batch", "ws").rows
