from pathlib import Path

import pytest

from annotate.engine.features.texts import Texts
from annotate.engine.models import embeddings
from annotate.engine.models.signals.pretrained import Encoding
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.files.scores import Mark
from annotate.services import lanes, worker
from annotate.services.exports import feedback, grades
from annotate.store import Store, jobs
from tests.files.documents import zipped
from tests.helpers import (
    DEMO,
    ID_OF,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    example_cases,
    find_project,
    handle_of,
    progress,
    ranks,
    reach_the_goal,
    record,
    record_marks,
    score_round,
    screened,
    start_project,
    write_csv,
)

SECRET = "Xylophonist Quimby"
MARKED = [Essay(each.id, f"{each.text} By <{each.id}>.", {"name": f"[{each.id}]"}) for each in DEMO[:80]]


def on_disk(store, *words):
    files = [path.read_bytes() for path in store.folder.rglob("*") if path.is_file()]
    return [word for word in words if any(word.encode() in content for content in files)]


def exported(store, project):
    return {row["essay_id"]: row for row in as_dicts(grades.sheet(store, project, with_text=True))}


def test_erasing_leaves_the_score_and_no_words(store, no_minimum_time):
    project = start_project(store, MARKED[:24])
    handle_of(store, project).set_goal(budget=10)
    ann = desk_for(store, project, "Ann")
    view = ann.current()
    ann.alert(view.ticket, SECRET)
    ann.submit(view.ticket, ["3"], SECRET, student_comment=SECRET)
    first = ID_OF[view.text.rpartition(" By <")[0]]
    scored = score_round(store, project)
    handle_of(store, project).add_example(example_cases(store, project)[0].first.essay, "anchor", SECRET)
    project = screened(store, project)
    before = exported(store, project)
    gone = [first, *scored, next(name for name, row in before.items() if row["source"] == "pending")]
    traces = [SECRET, *(f"<{name}>" for name in gone), *(f"[{name}]" for name in gone)]
    assert on_disk(store, *traces) == traces

    for name in gone:
        handle_of(store, project).erase(name, confirmed_alerts=int(name == first))

    assert on_disk(store, *traces) == [] and handle_of(store, project).alerts() == []
    assert (progress(store, project.id).training_scores, progress(store, project.id).ledger.holdout_scores) == (0, 0)
    handle_of(store, project).set_goal(budget=0)
    assert advance(store, project) is None
    assert not {*gone} & {*score_round(store, project)}
    after = exported(store, screened(store, project))
    for name in gone:
        assert [after[name][key] for key in ("score", "source", "flags", "essay", "name")] == [
            *(before[name][key] for key in ("score", "source")),
            *("erased", "", ""),
        ]
    assert all(row["essay"] == before[name]["essay"] for name, row in after.items() if name not in gone)


def test_erasing_the_last_essay_of_a_round_ends_it(store, project):
    *others, last = batch_ids(store, project)
    record(store, project, others)
    ann = desk_for(store, project, "Ann")
    held = ann.current().ticket
    handle_of(store, project).erase(last)
    assert advance(store, project) is None
    assert progress(store, project.id).round.number == 2 and ann.current().ticket != held
    assert exported(store, project)[last]["source"] == "pending"


def test_another_students_copy_stays_and_is_scored(store):
    project = start_project(store, [*MARKED[:20], Essay("twin", MARKED[0].text)], batch_size=20)
    name, words = MARKED[0].id, f"<{MARKED[0].id}>"
    assert "twin has the same text" in handle_of(store, project).erase(name)
    score_round(store, project)
    rows = exported(store, project)
    assert (rows["twin"]["source"], rows["twin"]["essay"], rows[name]["essay"]) == ("human", MARKED[0].text, "")
    assert (
        handle_of(store, project).essay(name).essay.text == as_dicts(feedback.sheet(store, project))[0]["essay"] == ""
    )
    assert progress(store, project.id).training_scores == 20
    handle_of(store, project).erase("twin")
    assert on_disk(store, words) == [] and progress(store, project.id).training_scores == 19


def test_deleting_a_project_leaves_the_others(store, project, tiny_encoder):
    doomed = start_project(store, MARKED, "Doomed", model=f"gp-encoder:{tiny_encoder}")
    for each in (project, doomed):
        score_round(store, each)
        assert worker.work_alone(store, each.id) is None
    before, ann = exported(store, screened(store, project)), desk_for(store, doomed, "Ann")
    ticket = ann.current().ticket

    def is_cached(essay):
        return embeddings.is_cached(Texts([essay.text], store.cache), Encoding(tiny_encoder))

    handle_of(store, doomed).erase(MARKED[0].id)
    assert [is_cached(each) for each in MARKED[:3]] == [False, True, True]
    handle_of(store, doomed).delete()

    assert not any(map(is_cached, MARKED)) and on_disk(store, "By <", "Doomed", f"[{MARKED[1].id}]") == []
    assert exported(store, find_project(store)) == before and ranks(store, doomed) == {}
    with store.reading() as db:
        assert not any(jobs.latest(db, doomed.id, kind) for kind in lanes.OF_PROJECTS)
    with pytest.raises(AnnotateError, match="not signed in to this project"):
        ann.submit(ticket, ["1"])


def test_an_erased_essays_score_follows_the_resolution(store):
    project = start_project(store)
    by_hand = reach_the_goal(store, project)[0]
    record(store, project, [by_hand], "Bob")
    before = exported(store, screened(store, project))
    by_machine = next(name for name, row in before.items() if row["source"] == "machine" and row["score"] != "0")
    for name in (by_hand, by_machine):
        handle_of(store, project).erase(name)
    for rule, times in {"sum": 2, "mean": 1, "first": 1}.items():
        handle_of(store, project).confirming(True).set_rules(resolution=rule)
        after = exported(store, project)
        assert all(int(after[name]["score"]) == times * int(before[name]["score"]) for name in (by_hand, by_machine))


def test_reads_that_were_under_way_keep_their_scores_and_no_words(store, project, no_minimum_time):
    ann, sent = desk_for(store, project, "Ann"), list(handle_of(store, project).batch().rows)
    view = ann.current()
    handle_of(store, project).erase(ID_OF[view.text])
    ann.alert(view.ticket, SECRET)
    ann.submit(view.ticket, ["3"], SECRET, [(0, 4)])
    marks = [Mark("row", name, (1,), comment=SECRET * (text == view.text), text=text) for name, text in sent]
    assert record_marks(store, project, marks, "Bob")["first"] == len(sent) - 1
    assert exported(store, project)[ID_OF[view.text]]["score"] == "3" and on_disk(store, SECRET) == []


def test_the_qualification_set_stays_whole(store, project):
    score_round(store, project)
    names = [case.first.essay for case in example_cases(store, project)[:5]]
    for name in names:
        handle_of(store, project).add_example(name, "qualification", "Because.")
    handle_of(store, project).set_rules(qualification=True)
    with pytest.raises(AnnotateError, match="First add another"):
        handle_of(store, project).erase(names[0])
    assert exported(store, project)[names[0]]["essay"]


def test_the_names_of_a_students_own_files_go_with_them(cli):
    cli.init()
    for name, text in {"quimbyxena_4101_90001_essay.txt": "First try.", "doejane_4102_90002_essay.txt": "Hi."}.items():
        cli("add", "ws", zip_of(name, text))
    cli("add", "ws", zip_of("quimbyxena_4101_90003_again.txt", "Second try."), "--resubmitted", "replace")
    cli("record", "ws", write_csv("Xena.csv", ["essay_id", "score"], [("4101", 2)]), "--scorer", "Ann", "--yes")
    cli("undo", "ws", 4)
    cli("erase", "ws", "4101", "--yes")
    assert on_disk(Store("ws"), "quimby", "Xena", "doejane") == ["doejane"]
    assert "doejane" in cli("export", "ws", "--log").out
    cli("undo", "ws", 2)
    assert on_disk(Store("ws"), "doejane") == []


def zip_of(name, text):
    (path := Path(name).with_suffix(".zip")).write_bytes(zipped({name: text}))
    return path
