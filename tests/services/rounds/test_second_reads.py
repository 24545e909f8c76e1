"""Second reads, their resolution, adjudication and likely slips."""

import pandas as pd
import pytest

from annotate.domain import Rubric, resolution
from annotate.engine.metrics import qwk
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.services.exports import grades
from annotate.services.training import slips
from benchmarks import replay_raters
from tests.helpers import (
    DEMO,
    ID_OF,
    LABELS,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    find_project,
    handle_of,
    progress,
    ranks,
    record,
    score_round,
    start_project,
    write_csv,
)
from tests.services.reads.test_traits import RUBRIC

pytestmark = pytest.mark.usefixtures("no_minimum_time")


def ruled(store, project, **rules):
    handle_of(store, project).set_rules(**rules)
    return find_project(store, project.name)


def exported(store, project, name, *columns):
    row = next(row for row in as_dicts(grades.sheet(store, project)) if row["essay_id"] == name)
    return [row.get(column) for column in columns or ("score", "source")]


def settle(store, project, points, **more):
    lead = handle_of(store, project)
    lead.settle(lead.second_looks().disputed[0].first.essay, points, **more)


def test_the_share_is_kept_favours_the_holdout_and_ignores_the_scores(store):
    def drawn(name, label):
        project = ruled(
            store, start_project(store, DEMO, name, strategy="random", holdout=60, batch_size=30), second_share=0.2
        )
        for _ in range(2):
            score_round(store, project, label)
        return sorted(ranks(store, project)[each] for each in batch_ids(store, project, second_reader="Bob"))

    chosen = drawn("One", LABELS.get)
    assert len(chosen) == 24 and sum(rank < 60 for rank in chosen) >= 16
    assert chosen == drawn("Two", lambda _: 2)


def test_second_reads_are_blind_by_another_hold_up_no_round_and_fill_the_wait(store):
    project = ruled(store, start_project(store, DEMO[:10]), second_share=0.5)
    ann, bob = desk_for(store, project, "Ann"), desk_for(store, project, "Bob")
    while (view := ann.current()).text:
        ann.submit(view.ticket, ["1"], "Ann's comment")
    state = progress(store, project.id)
    assert (view.scored_by_me, state.round.is_open, state.rereads) == (10, False, 5)
    while (view := bob.current()).text:
        assert (view.state, view.scores, view.comment, view.message) == ("essay", (), "", "")
        bob.submit(view.ticket, ["2"])
    assert [row["purpose"] for row in as_dicts(handle_of(store, project).table("reads"))] == ["first"] * 10 + [
        "second"
    ] * 5


def test_second_reads_are_mixed_in_while_there_is_other_work(store):
    project = ruled(store, start_project(store), second_share=1.0)
    record(store, project, batch_ids(store, project)[:15])
    bob = desk_for(store, project, "Bob")
    for _ in range(15):
        bob.submit(bob.current().ticket, ["2"])
    assert 3 <= sum(row["purpose"] == "second" for row in as_dicts(handle_of(store, project).table("reads"))) <= 12


@pytest.mark.parametrize(("rule", "score"), [("first", "3"), ("higher", "4"), ("mean", "3.5"), ("sum", "7")])
def test_reads_of_3_and_4(store, project, rule, score):
    project = ruled(store, project, resolution=rule)
    name = score_round(store, project, lambda _: 3)[0]
    assert exported(store, project, name) == (["3", "human"] if rule == "first" else [None, "pending"])
    assert progress(store, project.id).rereads == (0 if rule == "first" else 50)
    record(store, project, [name], "Bob", lambda _: 4)
    assert exported(store, project, name) == [score, "human"]


def test_rules_that_would_treat_students_unequally_or_need_numbers_are_refused(store, project):
    with pytest.raises(AnnotateError, match="100%"):
        ruled(store, project, resolution="higher", second_share=0.1)
    for scale in ("A1,A2", "1,2,4"):
        with pytest.raises(AnnotateError, match="evenly spaced"):
            resolution.reported(Rubric.holistic(scale), "sum")
    assert resolution.reported(Rubric.holistic("1,1.5,2"), "mean").scales == "1, 1.25, 1.5, 1.75, 2"


def test_another_rule_never_shows_the_old_models_points_on_the_new_scale(store, project):
    first = score_round(store, project)
    unread = next(each.id for each in DEMO if each.id not in first)

    def estimate():
        return next(row for row in as_dicts(grades.sheet(store, project)) if row["essay_id"] == unread)["machine_score"]

    before = int(estimate())
    project = ruled(store, project, resolution="sum")
    assert estimate() is None and progress(store, project.id).rereads == 50
    advance(store, project)
    assert int(estimate()) == pytest.approx(2 * before, abs=1)


def test_an_adjudication_settles_only_the_traits_that_it_names(store):
    project = ruled(store, start_project(store, rubric=RUBRIC), resolution="sum")
    near, far = batch_ids(store, project)[:2]
    record(store, project, [near, far], "Ann", lambda _: (3, 0))
    record(store, project, [near, far], "Bob", {near: (4, 1), far: (4, 2)}.get)
    assert [case.first.essay for case in handle_of(store, project).second_looks().disputed] == [far]
    with pytest.raises(AnnotateError, match="Give a score for Brevity"):
        settle(store, project, [3, None])
    settle(store, project, [None, 2])
    assert (
        exported(store, project, far, "Ideas", "Brevity") == ["7", "4"]
        and not handle_of(store, project).second_looks().disputed
    )


def test_a_code_against_a_score_needs_a_person(store, project):
    project = ruled(store, project, resolution="mean")
    name = batch_ids(store, project)[0]
    record(store, project, [name], "Ann", lambda _: 3)
    record(store, project, [name], "Bob", lambda _: "off topic")
    assert exported(store, project, name) == [None, "pending"]
    settle(store, project, [2])
    assert exported(store, project, name) == ["2", "human"]


def test_adjudication_moves_the_students_score_but_not_the_holdouts_reference(store, sealed):
    name = min(score_round(store, sealed), key=ranks(store, sealed).get)
    before = progress(store, sealed.id).main.qwk
    record(store, sealed, [name], "Bob", lambda _: (LABELS[name] + 2) % 5)
    settle(store, sealed, [(LABELS[name] + 2) % 5])
    advance(store, sealed)
    assert exported(store, sealed, name)[0] == str((LABELS[name] + 2) % 5)
    assert progress(store, sealed.id).main.qwk == before


@pytest.mark.parametrize("rule", ["sum", "mean"])
def test_a_likely_slip_names_the_reader_who_slipped_and_their_own_score(store, rule):
    project = ruled(store, start_project(store, DEMO[:150]), resolution=rule)
    ids = batch_ids(store, project)
    slip = next(each for each in ids if LABELS[each] == 4)
    record(store, project, ids, "Ann")
    record(store, project, ids, "Bob", lambda each: 0 if each == slip else LABELS[each])
    slips.search(store, project.id)
    rows = {row[0]: row[1:] for row in slips.sheet(handle_of(store, project).second_looks().suspects).rows}
    assert rows[slip][:3] == ("Bob", "Overall", "0") and rows[slip][3] in ("3", "4")


def test_a_likely_slip_is_offered_read_again_and_adjudicated_but_never_in_the_holdout(store):
    project = start_project(store, DEMO[:150], batch_size=50, holdout=10)
    rank, top = ranks(store, project), [each for each in batch_ids(store, project) if LABELS[each] >= 3]
    in_holdout, slip = min(top, key=rank.get), max(top, key=rank.get)
    assert rank[in_holdout] < 10
    score_round(store, project, lambda each: 0 if each in (in_holdout, slip) else LABELS[each])
    assert handle_of(store, project).second_looks().suspects is None
    slips.search(store, project.id)
    suspects = handle_of(store, project).second_looks().suspects
    assert suspects[0].case.first.essay == slip and all(each.case.first.rank >= project.barred for each in suspects)
    handle_of(store, project).reread(suspects[:1])
    bob = desk_for(store, ruled(store, project, seconds_first=True), "Bob")
    view = bob.current()
    assert ID_OF[view.text] == slip
    bob.submit(view.ticket, [str(LABELS[slip])])
    assert [case.first.essay for case in handle_of(store, project).second_looks().disputed] == [slip]
    assert handle_of(store, project).team().between["Overall"].pairs == 0
    assert slip not in [each.case.first.essay for each in handle_of(store, project).second_looks().suspects]


def test_the_commands(cli):
    cli.init()
    assert "could be 1% or 100%" in cli("rules", "ws", "--second-reads", 1, fails=True).err
    assert "second reads: 50%" in cli("rules", "ws", "--second-reads", "50%").out
    cli.score_round(lambda _: 0)
    assert cli("batch", "ws", "--second-reader", "ann").rows == []
    again = [row["essay_id"] for row in cli("batch", "ws", "--second-reader", "Bob").rows]
    cli.record([(each, 2 * (each == again[0])) for each in again], "Bob")
    [row] = cli("disputes", "ws").rows
    assert (len(again), row["read_1"], row["read_2"]) == (25, "Ann: 0", "Bob: 2")
    assert "too far apart: 1" in cli("export", "ws").err
    settled = write_csv("settled.csv", list(row), [(row | {"score": 1}).values()])
    assert "adjudications: 1" in cli("record", "ws", settled, "--scorer", "Lead", "--adjudicate").err
    assert {each["essay_id"]: each["score"] for each in cli("export", "ws").rows}[again[0]] == "1"
    assert cli("slips", "ws").rows == cli("disputes", "ws").rows == []
    assert cli("export", "ws", "--log").rows[0]["action"] == "Set second reads: 50%."


@pytest.mark.parametrize(("prompt", "published"), {1: 0.721, 3: 0.769, 5: 0.753, 6: 0.776, 7: 0.721}.items())
def test_asap_double_scored_gives_the_published_agreement(corpora, store, prompt, published):
    table = pd.read_csv(corpora / "asap" / f"prompt{prompt}.tsv", sep="\t", dtype=str, keep_default_na=False)
    project = replay_raters.double_scored(store, prompt, table)
    between = handle_of(store, project).team().between["Overall"]
    assert between.pairs == len(table) and round(between.qwk.value, 3) == published
    assert between.qwk.value == pytest.approx(qwk(*(table[f"rater{n}_domain1"].astype(int) for n in (1, 2))))
    if prompt in (1, 7):
        assert [row["score"] for row in as_dicts(grades.sheet(store, project))] == table["domain1_score"].tolist()


def test_a_holdout_essay_whose_second_read_all_skip_is_named_and_can_leave(store, sealed):
    sealed, names = ruled(store, sealed, resolution="sum", seconds_first=True), batch_ids(store, sealed)
    record(store, sealed, names, "Ann")
    bob = desk_for(store, sealed, "Bob")
    skipped = ID_OF[(view := bob.current()).text]
    bob.skip(view.ticket)
    record(store, sealed, set(names) - {skipped}, "Bob")
    state = progress(store, sealed.id)
    assert (state.round.stuck, state.holdout_measured) == ((skipped,), 0)
    handle_of(store, sealed).set_aside([skipped])
    state = progress(store, sealed.id)
    assert (state.round.stuck, state.holdout_measured, state.ledger.holdout_set_aside, state.rereads) == ((), 4, 1, 0)


def test_copies_that_one_person_read_share_one_second_read(store):
    project = ruled(store, start_project(store, [*DEMO[:40], Essay("copy", DEMO[0].text)]), resolution="sum")
    record(store, project, [DEMO[0].id, "copy"], "Ann", lambda _: 2)
    assert batch_ids(store, project, second_reader="Bob") == [DEMO[0].id]
    record(store, project, [DEMO[0].id], "Bob", lambda _: 3)
    assert exported(store, project, "copy") == ["5", "human"] and progress(store, project.id).unfinished == 0


def test_a_list_of_disputes_is_not_taken_for_a_third_read(cli):
    cli.init()
    write_csv("d.csv", ["essay_id", "read_1", "read_2", "score"], [(DEMO[0].id, "Ann: 0", "Bob: 4", 2)])
    assert "--adjudicate" in cli("record", "ws", "d.csv", "--scorer", "Cy", fails=True).err
