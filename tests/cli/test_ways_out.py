"""Every essay can be finished, and the product says only what is so."""

import json
import re
from pathlib import Path

import pytest

from annotate.services.scoring.desk import Desk
from annotate.store import Store
from tests.cli.test_uploading import by_hand, scores
from tests.helpers import DEMO, ID_OF, LABELS, write_csv


def desk_of(cli, name, *options):
    return Desk(Store("ws"), cli("invite", "ws", name, *options).out.strip().rpartition("/")[2], 1)


def pending(cli):
    return [name for name, (_, source) in scores(cli).items() if source == "pending"]


def waiting(cli, *options):
    return [row["essay_id"] for row in cli("batch", "ws", *options).rows]


def add(cli, **texts):
    cli("add", "ws", write_csv("late.csv", ["essay_id", "essay"], texts.items()))


def test_a_newcomer_does_not_inherit_a_removed_scorers_reads(cli):
    cli.init()
    cli.record([(DEMO[0].id, 1)], "Bob")
    cli("remove", "ws", "Bob")
    assert "was removed, and has reads here: 1" in cli("invite", "ws", "bob", fails=True).err
    assert "was removed" in cli.record([(DEMO[0].id, 2)], "bob", fails=True).err
    cli("invite", "ws", "bob", "--returning")


def test_a_model_of_one_score_is_warned_of(cli):
    cli.init()
    cli.score_round(lambda _: 3)
    for said in (cli("status", "ws").out, cli("export", "ws").err):
        assert "Every score that the model has learned from is 3" in said


def test_a_score_that_people_avoid_is_warned_of(cli):
    write_csv("essays.csv", ["essay_id", "essay"], [(essay.id, essay.text) for essay in DEMO])
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-8", "--batch-size", 50)
    cli("goal", "ws", "--all-by-hand")
    for _ in range(2):
        cli.score_round(lambda name: 2 * LABELS[name])
    assert re.search("The machine gives [1357] to", cli("export", "ws").err)


def test_the_leads_score_outlives_the_only_read(cli):
    cli.init()
    cli.record([(name := DEMO[0].id, 1)], "Hal")
    cli("record", "ws", write_csv("word.csv", ["id", "score"], [(name, 3)]), "--scorer", "Lead", "--adjudicate")
    cli("team", "ws", "--withdraw", "Hal")
    assert by_hand(cli) == {name: "3"}


def test_an_alert_names_every_student_with_the_text_and_can_be_raised_again(cli):
    cli.init()
    ann = desk_of(cli, "Ann")
    view = ann.current()
    add(cli, twin=view.text)

    def still_open():
        return {row["essay_id"] for row in cli("alerts", "ws").rows if not row["closed_by"]}

    ann.alert(view.ticket, "Worrying.")
    assert still_open() == {ID_OF[view.text], "twin"}
    for name in still_open():
        cli("alerts", "ws", "--close", name, "--note", "Spoke to them.")
    assert still_open() == set()
    ann.alert(view.ticket, "Worrying.")
    assert still_open() == {ID_OF[view.text], "twin"}


def test_a_withdrawn_scorers_essays_go_to_others_and_their_example_to_nobody(cli, no_minimum_time):
    cli.init()
    anchor, *rest = cli.score_round()
    cli("examples", "ws", "--add", anchor, "--rationale", "Typical.")
    cli("team", "ws", "--withdraw", "Ann")
    assert anchor not in waiting(cli) and set(rest) <= set(waiting(cli))
    cli("team", "ws", "--resume", "Ann")
    assert "was withdrawn" in cli.record([(rest[0], 1)], fails=True).err
    ann, served = desk_of(cli, "Ann"), []
    while (view := ann.current()).ticket:
        served.append(ID_OF[view.text])
        ann.submit(view.ticket, ["2"])
    assert served and set(served).isdisjoint([anchor, *rest])


@pytest.mark.parametrize(("give", "score"), [("lowest", "0"), ("blank", "")])
def test_blanks_and_an_erased_held_essay_can_be_finished(cli, give, score):
    cli.init()
    cli.score_round()
    add(cli, empty="", spaces="  ", short="No.")
    assert {"empty", "spaces", "short"} <= set(pending(cli))
    assert "Regrade it" in cli("erase", "ws", "short", "--yes").err
    assert {row["essay_id"] for row in cli("essays", "ws", "--show", "pending").rows} == set(pending(cli))
    cli("blanks", "ws", "--give", give)
    cli("regrade", "ws", "short", 1, "--scorer", "Head", "--reason", "From the paper copy.")
    assert by_hand(cli).items() >= {"empty": score, "spaces": score, "short": "1"}.items()


def test_flagged_essays_are_read_from_the_open_round_and_after_a_freeze(cli):
    cli.init()
    cli.score_round()
    in_round = waiting(cli)[0]
    add(cli, twin=next(essay.text for essay in DEMO if essay.id == in_round))
    cli("queue", "ws", "--flagged")
    assert in_round in pending(cli) and in_round in waiting(cli, "--review")
    cli.record([(name, 2) for name in waiting(cli, "--review")])
    cli("goal", "ws", "--of", "machine", "--qwk", 0.1)
    while waiting(cli):
        cli.score_round(lambda name: LABELS.get(name, 2))
    cli("freeze", "ws")
    unread = next(name for name, (_, source) in scores(cli).items() if source == "machine")
    add(cli, copy=next(essay.text for essay in DEMO if essay.id == unread))
    assert pending(cli) == ["copy"]
    cli("queue", "ws", "--flagged")
    cli.record([(name, 2) for name in waiting(cli, "--review")])
    assert pending(cli) == []


def test_settling_a_copy_settles_the_reads_that_it_shares(cli):
    cli.init()
    cli("rules", "ws", "--resolution", "sum")
    add(cli, twin=DEMO[0].text)
    cli.record([(DEMO[0].id, 1)])
    cli("record", "ws", write_csv("word.csv", ["id", "score"], [("twin", 3)]), "--scorer", "Lead", "--adjudicate")
    assert by_hand(cli) == {DEMO[0].id: "6", "twin": "6"}


def test_a_lone_lead_can_score_what_she_skipped(cli):
    cli.init()
    lead = desk_of(cli, "Lea", "--lead")
    view = lead.current()
    lead.skip(view.ticket)
    assert ID_OF[view.text] in cli("status", "ws").out
    cli.record([(ID_OF[view.text], 2)], "Lea")
    assert by_hand(cli) == {ID_OF[view.text]: "2"}


def test_a_whole_class_can_be_read_by_hand(cli):
    cli.init()
    cli("goal", "ws", "--all-by-hand")
    add(cli, late=DEMO[200].text)
    while ids := waiting(cli):
        cli.record([(name, LABELS.get(name, 2)) for name in ids])
    assert len(by_hand(cli)) == 101
    said = cli("status", "ws").out
    assert "People have read every essay" in said and "more holdout" not in said


def test_one_scorer_can_finish_an_audit_that_asked_for_second_reads(cli):
    cli.init()
    cli.score_round()
    cli("freeze", "ws")
    cli("audit", "ws", "-n", 30, "--read-twice", "20%")
    cli.score_round()
    assert len(waiting(cli, "--second-reader", "Bob")) == 6
    cli("report", "ws", "--out", "before.html")
    assert "waited for: 6" in cli("audit", "ws", "--drop-second-reads").err
    cli("report", "ws", "--out", "after.html")
    assert ["Provisional." in Path(f"{when}.html").read_text() for when in ("before", "after")] == [True, False]


@pytest.mark.parametrize("frozen", [False, True])
def test_a_regrade_changes_one_score_and_no_figure(cli, frozen):
    read = cli.init_and_finish()
    if frozen:
        cli("freeze", "ws")
    before, curve = scores(cli), cli.status()["curve"]
    names = [*read, next(name for name, (_, source) in before.items() if source == "machine")]
    assert "needs a reason" in cli("regrade", "ws", read[0], 0, "--scorer", "Head", "--reason", " ", fails=True).err
    for name in names[-6:]:
        cli("regrade", "ws", name, 0, "--scorer", "Head", "--reason", "An appeal.")
    assert scores(cli) == before | dict.fromkeys(names[-6:], ("0", "human"))
    assert cli.status()["curve"] == curve


@pytest.mark.parametrize(
    "change",
    [
        ("configure", "--holdout", 100, "--strategy", "random"),
        ("configure", "--batch-size", 0),
        ("goal", "--qwk", 80, "--budget", 50),
        ("goal", "--budget", 50, "--differ", 200),
    ],
)
def test_a_setting_out_of_range_is_refused_with_all_that_came_with_it(cli, change):
    cli.init()
    before = cli.status(), cli("configure", "ws").out
    cli(change[0], "ws", *change[1:], fails=True)
    assert (cli.status(), cli("configure", "ws").out) == before
    assert cli("export", "ws", "--log").rows == []


def test_a_larger_holdout_is_not_asked_for_while_its_essays_are_unread(cli):
    write_csv("essays.csv", ["essay_id", "essay"], [(essay.id, essay.text) for essay in DEMO])
    cli.init("--batch-size", 25, "--holdout", 40)
    cli.score_round()
    for _ in range(2):
        assert "more holdout essays" not in cli("status", "ws").out
        cli("goal", "ws", "--enlarge-holdout", 10)


def test_no_training_is_claimed_where_there_is_none(cli):
    cli.init()
    cli.score_round()
    cli("team", "ws", "--withdraw", "Ann")
    assert "trained again" not in cli("status", "ws").out + cli("export", "ws").err


def test_a_withdrawal_counts_what_the_team_table_counts(cli):
    cli.init()
    ids = cli.score_round()
    cli.record([(name, (LABELS[name] + 1) % 5) for name in ids[:3]])
    [ann] = json.loads(cli("team", "ws", "--json").out)["scorers"]
    assert f"Withdrew {ann['reads']} of Ann's reads" in cli("team", "ws", "--withdraw", "Ann").err


def test_a_short_qualification_set_and_a_disputed_key_are_warned_of(cli):
    cli.init()
    ids = cli.score_round(lambda _: 0)
    cli.record([(ids[0], 4)], "Bob")
    example = ("examples", "ws", "--rationale", "Why.", "--add")
    assert "disagree, and nobody has settled it" in cli(*example, ids[0]).err
    assert "second qualification set has 1 of the 5" in cli(*example, ids[1], "--use", "qualification-2").err


def test_the_log_holds_every_change(cli):
    cli.init()
    ids = cli.score_round()
    late = write_csv("late.csv", ["essay_id", "essay"], [("late", DEMO[200].text), ("empty", "")])
    changes = {
        "Gave Bob a scorer's link.": ("invite", "Bob"),
        "ended their earlier ones": ("invite", "Bob", "--replace"),
        "Paused Bob": ("team", "--pause", "Bob"),
        "Removed Bob": ("remove", "Bob"),
        "Set the strategy to random": ("configure", "--strategy", "random"),
        "Set the model to logistic": ("configure", "--model", "logistic"),
        "Closed round 2 early": ("close-round",),
        "Added late.csv, as upload 2": ("add", late),
        "Gave blank essays": ("blanks", "--give", "lowest"),
        "Undid upload 2": ("undo", 2),
        "skipped: 1": ("record", write_csv("skip.csv", ["id", "score"], [(ids[0], "skip")]), "--scorer", "Ann"),
        "Froze": ("freeze",),
        f"Regraded {ids[1]}": ("regrade", ids[1], 0, "--scorer", "Head", "--reason", "An appeal."),
        f"Erased the essay {ids[2]}": ("erase", ids[2], "--yes"),
        "Reopened": ("reopen",),
    }
    for command, *options in changes.values():
        cli(command, "ws", *options)
    logged = [" ".join(row.values()) for row in cli("export", "ws", "--log").rows]
    logged.remove(next(line for line in logged if "Annotate Set second reads: 10%, as there are two scorers." in line))
    for words, line in zip(["Recorded scores.csv for Ann", *changes], logged, strict=True):
        assert words in line and "Command line" in line
