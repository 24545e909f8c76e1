"""Scorers, a lead and a worker act in any order. What was acknowledged is tracked here, apart from the product."""

import tempfile
import time
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from annotate.errors import AnnotateError
from annotate.project.outputs import grades
from annotate.project.scoring import desk
from annotate.store.database import Store
from tests.helpers import DEMO, ID_OF, advance, as_dicts, desk_for, find_project, handle_of, progress, start_project
from tests.invariants import check_workspace

NAMES = ("Ann", "Bob", "Cy")
names, labels = st.sampled_from(NAMES), st.sampled_from("01234")


class ScoringDay(RuleBasedStateMachine):
    @initialize(second_share=st.sampled_from([0, 0.5]))
    def start(self, second_share):
        self.now, self.folder = time.time(), tempfile.TemporaryDirectory()
        self.clock = mock.patch.object(time, "time", lambda: self.now)
        self.clock.start()
        self.store = Store(self.folder.name, create=True)
        self.project = start_project(self.store, DEMO[:40], batch_size=2, holdout=2)
        handle_of(self.store, self.project).set_rules(second_share=second_share)
        self.desks = {name: desk_for(self.store, self.project, name) for name in NAMES}
        self.held, self.skipped = {name: [] for name in NAMES}, set()
        self.given, self.tickets, self.withdrawn = {}, {name: [] for name in NAMES}, {}

    def teardown(self):
        if hasattr(self, "clock"):
            self.clock.stop()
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
            handle_of(self.store, self.project).oversee(restore=name)
            self.given |= self.withdrawn.pop(name)
        elif self.tickets[name]:
            handle_of(self.store, self.project).oversee(withdraw=name)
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
TestScoringDay.settings = settings(max_examples=25, stateful_step_count=50)
