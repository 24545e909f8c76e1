"""Scorers, a lead and a worker act in any order. What was acknowledged is tracked here, apart from the product.

`test_scores_stay_put.py` does the same for the scores that students get.
"""

import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from unittest import mock

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from annotate.engine.planning import plan
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.essays import Essay
from annotate.files.saving import save_table
from annotate.files.scores import Mark, ScoreFile
from annotate.services.exports import grades
from annotate.services.scoring import desk
from annotate.store import Store
from tests.helpers import (
    DEMO,
    ID_OF,
    add_late,
    advance,
    as_dicts,
    desk_for,
    find_project,
    handle_of,
    progress,
    start_project,
)
from tests.invariants import check_workspace
from tests.services import finishing

NAMES = ("Ann", "Bob", "Cy")
names, labels = st.sampled_from(NAMES), st.sampled_from("01234")


class ScoringDay(RuleBasedStateMachine):
    @initialize(second_share=st.sampled_from([0, 0.5]))
    def start(self, second_share):
        self.now, self.folder = time.time(), tempfile.TemporaryDirectory()
        self.patches = ExitStack()
        self.patches.enter_context(mock.patch.object(time, "time", lambda: self.now))
        self.patches.enter_context(mock.patch.object(plan, "FIRST_ROUND", 4))  # So that rounds end.
        self.store = Store(self.folder.name, create=True)
        self.project = start_project(self.store, DEMO[:40], batch_size=2)
        handle_of(self.store, self.project).set_rules(second_share=second_share)
        self.desks = {name: desk_for(self.store, self.project, name) for name in NAMES}
        self.held, self.skipped = {name: [] for name in NAMES}, set()
        self.given, self.tickets, self.withdrawn = {}, {name: [] for name in NAMES}, {}

    def teardown(self):
        if hasattr(self, "patches"):
            self.patches.close()
            self.folder.cleanup()

    def shown(self, name, view):
        self.now += 1
        if view.ticket and (view.ticket, essay := ID_OF[view.text]) not in self.held[name]:
            assert (name, essay) not in self.skipped | self.given.keys() and name not in self.withdrawn
            self.held[name].append((view.ticket, essay))

    @rule(name=names)
    def ask(self, name):
        self.shown(name, self.desks[name].current())

    @rule(name=names, label=labels, newest=st.booleans(), twice=st.booleans())
    def submit(self, name, label, newest, twice):
        """An older ticket has run out, so its read comes late."""
        if name not in self.withdrawn:
            self.ask(name)
        if self.held[name] and name not in self.withdrawn:
            ticket, essay = self.held[name].pop(-1 if newest else 0)
            for _ in range(1 + twice):
                view = self.desks[name].submit(ticket, [label])
            self.given[name, essay] = label
            self.tickets[name].append((ticket, essay))
            self.shown(name, view)

    @rule(label=labels)
    def everyone_submits(self, label):
        for name in NAMES:
            self.submit(name, label, True, False)

    @rule(name=names, label=labels, back=st.integers(0, 5))
    def correct(self, name, label, back):
        if own := self.tickets[name]:
            ticket, essay = own[back % len(own)]
            if name in self.withdrawn:
                with pytest.raises(AnnotateError, match="withdrew"):
                    self.desks[name].submit(ticket, [label])
            else:
                self.given[name, essay] = label
                self.shown(name, self.desks[name].submit(ticket, [label]))

    @rule(name=names)
    def skip(self, name):
        if self.held[name] and (name, self.held[name][-1][1]) not in self.given:
            ticket, essay = self.held[name].pop()
            self.skipped.add((name, essay))
            self.shown(name, self.desks[name].skip(ticket))

    @rule()
    def leases_run_out(self):
        self.now += desk.LEASE_SECONDS + 1

    @rule(name=names)
    def withdraw_or_restore(self, name):
        if name in self.withdrawn:
            handle_of(self.store, self.project).oversee("restore", name)
            self.given |= self.withdrawn.pop(name)
        elif self.tickets[name]:
            handle_of(self.store, self.project).oversee("withdraw", name)
            self.withdrawn[name] = {key: self.given.pop(key) for key in list(self.given) if key[0] == name}

    @rule()
    def close_early(self):
        if progress(self.store, self.project.id).round.is_open:
            handle_of(self.store, find_project(self.store)).close_round()

    @rule()
    def the_worker_runs(self):
        assert advance(self.store, self.project) is None

    @invariant()
    def every_read_is_there_once(self):
        check_workspace(self.store, self.project.id)
        standing = [
            row for row in as_dicts(handle_of(self.store, self.project).table("reads")) if row["status"] == "current"
        ]
        assert sorted(((row["scorer"], row["essay_id"]), row["score"]) for row in standing) == sorted(
            self.given.items()
        )

    @invariant()
    def a_hand_score_is_one_that_stands(self):
        rows = as_dicts(grades.sheet(self.store, self.project))
        by_hand = {row["essay_id"]: row["score"] for row in rows if row["source"] == "human"}
        assert by_hand.keys() == {essay for _, essay in self.given}
        assert all(score in (self.given.get((name, essay)) for name in NAMES) for essay, score in by_hand.items())


TestScoringDay = ScoringDay.TestCase
TestScoringDay.settings = settings(max_examples=12, stateful_step_count=50)


def signed(number, text=None):
    """An essay whose words, and whose student's name, can be looked for in a file."""
    text = DEMO[number].text[:300] if text is None else text
    return Essay(f"e{number}", f"{text} Signed, Quixby{number}x.", {"student": f"Zelda{number}x"})


FIRST_FILE = [*map(signed, range(18)), signed(18, "No."), replace(signed(19), text=signed(0).text), Essay("blank", "")]
picks = st.integers(0, 99)
given_scores = st.sampled_from([*"0123401234", "off topic"])


class ProjectLife(RuleBasedStateMachine):
    """All that a lead can do, in any order. A change may be refused, and must then change nothing."""

    HOLDOUT = 2

    @initialize(resolution=st.sampled_from(["first", "first", "sum"]), trained=st.sampled_from([True, True, False]))
    def start(self, resolution, trained):
        self.folder = tempfile.TemporaryDirectory()
        self.patches = ExitStack()
        self.patches.enter_context(mock.patch.object(desk, "MIN_READING_SECONDS", 0))
        self.patches.enter_context(mock.patch.multiple(plan, FIRST_ROUND=8, MIN_SAMPLE=6))
        self.store = Store(f"{self.folder.name}/ws", create=True)
        self.project = start_project(self.store, FIRST_FILE, batch_size=4, holdout=self.HOLDOUT)
        self.lead = replace(handle_of(self.store, self.project), here=finishing.AT_ONCE, agreed=True)
        self.lead.set_rules(resolution=resolution)
        self.desks = {name: desk_for(self.store, self.project, name) for name in NAMES}
        self.essays, self.gone, self.late = {essay.id: essay for essay in FIRST_FILE}, [], {}
        self.typed, self.on_screen, self.numbers, self.checked = set(), {}, iter(range(20, 200)), None
        self.copies = {}
        self.note_copies()
        if trained:
            self.upload("Ann", "round", 0, 0)
            self.upload("Bob", "second reads", 0, 1)

    def teardown(self):
        if hasattr(self, "patches"):
            try:
                with finishing.copy_of(self.store, self.project.id) as lead:
                    finishing.press_the_button_until_done(lead)
            finally:
                self.patches.close()
                self.folder.cleanup()

    def attempt(self, change, *given, **named):
        before = self.state()
        try:
            return change(*given, **named)
        except AnnotateError:
            assert self.state() == before
            return None

    def state(self):
        return [*(as_dicts(self.lead.table(name)) for name in ("scores", "reads", "log")), self.lead.uploads()]

    def scores(self):
        return {row["essay_id"]: (row["score"], row["source"]) for row in as_dicts(self.lead.table("scores"))}

    def some_essay(self, pick):
        return sorted(self.essays)[pick % len(self.essays)]

    def examples(self):
        return {self.essays[each.essay].text for each in self.lead.examples()}

    def note_copies(self):
        """Copies share their reads, even once they are erased."""
        for name, essay in self.essays.items():
            self.copies.setdefault(name, set()).update(self.named_by_text(essay.text) if essay.text else ())

    def named_by_text(self, text):
        return [name for name, essay in self.essays.items() if essay.text == text]

    @rule(name=names)
    def ask(self, name):
        view = self.desks[name].current()
        assert view.text not in self.examples()
        if view.ticket:
            self.on_screen[name] = view.ticket, view.text, self.named_by_text(view.text)

    @rule(name=names, given=given_scores, asks=st.booleans())
    def submit(self, name, given, asks):
        """Much may have happened since the essay came on screen."""
        if asks or name not in self.on_screen:
            self.ask(name)
        if name in self.on_screen:
            ticket, text, essays = self.on_screen.pop(name)
            scores, code = ([given], None) if given.isdigit() else ([], given)
            if self.attempt(self.desks[name].submit, ticket, scores, f"It ends: {text[-12:]}", code=code):
                self.typed |= {(name, essay, given) for essay in essays}

    @rule(name=names)
    def skip(self, name):
        self.ask(name)
        if name in self.on_screen:
            self.attempt(self.desks[name].skip, self.on_screen.pop(name)[0])

    @rule(name=names, of=st.sampled_from(["round", "round", "second reads", "queue", "any"]), pick=picks, by=picks)
    def upload(self, name, of, pick, by):
        batch = self.lead.batch(second_reader=name if of == "second reads" else None, review=of == "queue")
        ids = [self.some_essay(pick)] if of == "any" else [row[0] for row in batch.rows]
        marks = [Mark("test, row 1", each, ((sum(each.encode()) + by) % 5,)) for each in ids]
        if self.attempt(self.lead.record, ScoreFile("scores.csv", marks), name, confirmed=True):
            self.typed |= {(name, mark.essay_id, str(mark.points[0])) for mark in marks}

    @rule(name=names)
    def upload_the_export(self, name):
        """A person's score in it may be recorded for another, but the machine's is nobody's."""
        rows = as_dicts(sheet := self.lead.table("scores"))
        save_table(sheet, path := self.store.folder.with_name("export.csv"))
        with suppress(AnnotateError):
            self.lead.record(self.lead.read_scores(Source(str(path))), name, confirmed=True)
            by_hand = [row for row in rows if row["source"] == "human"]
            self.typed |= {(name, row["essay_id"], row["score"] or row["condition_code"]) for row in by_hand}

    @rule(pick=picks)
    def undo(self, pick):
        standing = [each.id for each in self.lead.uploads() if not each.undone]
        if standing and self.attempt(self.lead.undo, number := standing[pick % len(standing)]):
            self.gone += [self.essays.pop(name) for name in self.late.get(number, ())]

    @rule(kind=st.sampled_from(["plain", "plain", "short", "copy", "blank"]), pick=picks)
    def add_a_late_essay(self, kind, pick):
        new = signed(next(self.numbers), "No." if kind == "short" else None)
        if kind in ("copy", "blank"):
            new = replace(new, text=self.essays[self.some_essay(pick)].text if kind == "copy" else "")
        self.late[add_late(self.store, self.project, [new]).upload] = [new.id]
        self.essays[new.id] = new
        self.note_copies()

    @rule(pick=picks)
    def erase(self, pick):
        name = self.some_essay(pick)
        before = self.scores()[name]
        if self.attempt(self.lead.erase, name):
            self.gone.append(self.essays[name])
            self.essays[name] = Essay(name, "")
            assert self.scores()[name] == before

    @rule(pick=picks, label=labels)
    def regrade(self, pick, label):
        name, before = self.some_essay(pick), self.scores()
        self.lead.regrade(name, [label], "Head", f"An appeal by {self.essays[name].other.get('student')}.")
        assert self.scores() == before | {name: (label, "human")}
        self.typed.add(("Head", name, label))

    @rule(pick=picks, label=labels)
    def settle(self, pick, label):
        read = sorted({essay for _, essay, _ in self.typed} & self.essays.keys())
        if read and self.attempt(self.lead.settle, name := read[pick % len(read)], [int(label)]):
            copies = {name, *self.copies.get(name, ())}
            self.typed |= {("Lead", each, label) for each in copies}

    @rule()
    def freeze_or_reopen(self):
        before = self.scores()
        if self.lead.project.is_frozen:
            self.lead.reopen()
        elif self.attempt(self.lead.freeze):
            assert self.scores() == before

    @precondition(lambda self: self.lead.project.is_frozen)
    @rule(size=st.integers(1, 6), twice=st.sampled_from([0, 0.5]))
    def audit(self, size, twice):
        self.attempt(self.lead.audit, size, twice)

    @rule(name=names, action=st.sampled_from(["pause", "resume", "resume", "withdraw", "restore"]))
    def oversee(self, name, action):
        self.attempt(self.lead.oversee, action, name)

    @rule(pick=picks, adds=st.sampled_from([True, True, False]))
    def change_the_examples(self, pick, adds):
        if adds and (free := self.lead.example_candidates()):
            self.attempt(self.lead.add_example, free[pick % len(free)].case.first.essay, "anchor", "Typical.")
        elif made := self.lead.examples():
            self.lead.remove_example(made[pick % len(made)].essay)

    @rule(what=st.sampled_from(["flagged", "doubtful", "clear"]))
    def change_the_queue(self, what):
        size = 2 if what == "doubtful" else None
        self.attempt(self.lead.fill_queue, flagged=what == "flagged", doubtful=size, clear=what == "clear")

    @rule(pick=picks)
    def change_the_rubric(self, pick):
        self.attempt(self.lead.configure, rubric=replace(self.lead.project.rubric, task=DEMO[200 + pick % 9].text))

    @rule()
    def close_early(self):
        self.attempt(self.lead.close_round)

    @invariant()
    def the_workspace_is_sound(self):
        self.lead.table("scores")
        check_workspace(self.store, self.project.id)

    @invariant()
    def every_read_was_typed_by_its_scorer(self):
        for row in as_dicts(self.lead.table("reads")):
            if row["essay_id"] in self.essays:
                assert (row["scorer"], row["essay_id"], row["score"] or row["condition_code"]) in self.typed

    @invariant()
    def no_example_is_live_work(self):
        batches = [self.lead.batch(), self.lead.batch(review=True)]
        if not self.lead.project.policy.reads_twice:
            batches.append(self.lead.batch(second_reader="Someone new"))
        assert self.examples().isdisjoint(row[1] for batch in batches for row in batch.rows)

    @invariant()
    def erased_words_are_in_no_file(self):
        stored = b"".join(path.read_bytes() for path in self.store.folder.rglob("*") if path.is_file()).lower()
        for essay in self.gone:
            signature = [] if self.named_by_text(essay.text) else essay.text.strip(".").split()[-1:]
            assert not any(word.lower().encode() in stored for word in (*signature, *essay.other.values()))

    @invariant()
    def every_essay_can_be_finished(self):
        if (state := self.state()) != self.checked:
            with finishing.copy_of(self.store, self.project.id) as lead:
                finishing.give_every_essay_a_score(lead)
            self.checked = state


class PlannedLife(ProjectLife):
    """The same with no sealed holdout. Its rounds and samples are small, so that so few essays can reach a goal."""

    HOLDOUT = None

    @rule(qwk=st.sampled_from([0.1, 0.7, 0.99]), of=st.sampled_from(["delivered", "machine"]), budget=st.integers(0, 9))
    def change_the_goal(self, qwk, of, budget):
        self.attempt(self.lead.set_goal, qwk, budget, of=of)

    @rule(by_hand=st.booleans())
    def score_the_rest_by_hand_or_not(self, by_hand):
        self.attempt(self.lead.set_goal, all_by_hand=by_hand)


TestProjectLife, TestPlannedLife = ProjectLife.TestCase, PlannedLife.TestCase
# Shrinking a failure would take many minutes.
TestPlannedLife.settings = settings(max_examples=8, stateful_step_count=25, phases=[Phase.generate])
TestProjectLife.settings = settings(TestPlannedLife.settings, max_examples=4)
