"""Whatever a lead does, in any order, the five rules of "Scores stay put" in docs/goals.md hold.

These are projects and tests as users get them, driven by the public API. What people said is tracked here, apart from
the product. ANNOTATE_EXAMPLES asks for more examples than usual.
"""

import os
import tempfile
import warnings
from typing import NamedTuple

import pandas as pd
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import annotate
from tests.services import prepared

EXAMPLES = int(os.environ.get("ANNOTATE_EXAMPLES", 50))
picks = st.integers(0, 999)


class Given(NamedTuple):
    score: str
    source: str


class ScoresStayPut(RuleBasedStateMachine):
    """Each rule names the `subjects` whose scores it may change: the students that a person spoke of, or was shown."""

    work = prepared.Essays

    @initialize(is_ready=st.sampled_from([True, True, True, False]))
    def start(self, is_ready):
        self.quiet, self.folder = warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory()
        self.quiet.__enter__()
        self.whole, self.items, self.said = prepared.copy(self.work, self.folder.name, is_ready)
        self.texts, self.spare = dict(self.work.first), iter(self.work.spare)
        self.regraded, self.corrected, self.erased = {}, set(), set()
        self.subjects, self.readers = set(), iter(range(999))
        self.scores, self.totals = self.export()
        self.is_out, self.reads = is_ready, self.count_reads()

    def teardown(self):
        if hasattr(self, "quiet"):
            self.quiet.__exit__()
            self.folder.cleanup()

    def export(self):
        scores = {
            (item, name): Given(score or "", source)
            for item, project in self.items.items()
            for name, score, source, *_ in project._handle.table("scores").rows
        }
        totals = self.whole.export().set_index("student_id")["total"].dropna() if len(self.items) > 1 else {}
        return scores, dict(totals)

    def count_reads(self):
        return sum(len(project.export(reads=True)) for project in self.items.values())

    def student(self, pick, among=None):
        names = sorted((among or self.texts.keys()) - self.erased)
        return names[pick % len(names)]

    def item(self, pick):
        return self.work.items[pick % len(self.items)]

    def writers(self, item, text):
        """Identical texts are read once, for all who wrote them."""
        return {(item, name) for name, texts in self.texts.items() if texts[item] == text}

    def record(self, item, scores, scorer):
        upload = self.items[item].record(scores, scorer=scorer, confirm=True).upload
        for name, score in scores.items():
            text = self.texts[name][item]
            self.said[item, text] = (scorer, str(score), upload)
            self.subjects |= self.writers(item, text)

    def attempt(self, change, *given, agrees=False, **named):
        """Returns whether it was done. A change that asks first may move those whom it listed, once it is agreed to."""
        try:
            change(*given, **named)
        except annotate.Unconfirmed as question:
            assert self.export() == (self.scores, self.totals)
            if not agrees:
                return False
            listed = {row[0].partition(" (")[0] for row in question.rows[1:]}
            self.subjects |= {(item, name) for item in self.items for name in listed}
            change(*given, **named, confirm=True)
        except annotate.AnnotateError:
            return False
        return True

    @rule(off=st.sampled_from([0, 0, 1]))
    def read_what_waits(self, off):
        """A round, an audit or the queue. Some scorers differ from the machine."""
        reader = f"Reader {next(self.readers)}"
        for item, project in self.items.items():
            waiting = pd.concat([project.batch(), project.batch(review=True)]).drop_duplicates("essay_id")
            scores = {row.essay_id: abs(self.work.labels.get(row.essay, 1) - off) for row in waiting.itertuples()}
            if scores := {name: score for name, score in scores.items() if name in self.texts.keys() - self.erased}:
                self.record(item, scores, reader)

    @rule(pick=picks, score=st.integers(0, 2))
    def read_or_correct_one(self, pick, score):
        item, name = self.item(pick), self.student(pick)
        key = item, self.texts[name][item]
        if len(self.writers(*key)) == 1:
            self.corrected |= {key} & self.said.keys()
            self.record(item, {name: score}, self.said[key][0] if key in self.said else f"Reader {next(self.readers)}")

    @rule(pick=picks, score=st.integers(0, 2))
    def regrade(self, pick, score):
        item, name = self.item(pick), self.student(pick)
        self.items[item].regrade(name, score, scorer="Head", reason="An appeal.")
        self.regraded[item, name] = str(score)
        self.subjects.add((item, name))

    @rule(pick=picks, kind=st.sampled_from(["late", "late", "again", "harm again"]))
    def take_late_work(self, pick, kind):
        name, texts = next(self.spare)
        texts = {item: f"{text} ({name})" for item, text in texts.items()}  # Whether copies share a read depends.
        name = name if kind == "late" else "sad" if kind == "harm again" else self.student(pick)
        was_ready = self.whole.status()["advice"] == "ready"
        self.whole.add(self.work.table([(name, texts)]), resubmitted="replace")
        for item in self.items:
            if self.texts.get(name, {}).get(item) != texts[item]:
                self.regraded.pop((item, name), None)
                self.subjects.add((item, name))
        self.texts[name] = texts
        assert not was_ready or self.whole.status()["advice"] == "ready", "Late work withdrew the verdict."

    @rule(pick=picks)
    def erase(self, pick):
        if (name := self.student(pick)) != "sad":
            self.whole.erase(name)
            self.erased.add(name)

    @rule(pick=picks, agrees=st.booleans())
    def undo_scores(self, pick, agrees):
        item = self.item(pick)
        uploads = sorted({upload for (own, _), (*_, upload) in self.said.items() if own == item and upload})
        if (
            uploads
            and not self.corrected
            and self.attempt(self.items[item].undo, upload := uploads[pick % len(uploads)], agrees=agrees)
        ):
            for key in [key for key, said in self.said.items() if key[0] == item and said[2] == upload]:
                del self.said[key]

    @rule(pick=picks, agrees=st.booleans())
    def withdraw_a_scorer(self, pick, agrees):
        item = self.item(pick)
        scorers = sorted({said[0] for key, said in self.said.items() if key[0] == item})
        if scorers and self.attempt(
            self.items[item].team, withdraw=(name := scorers[pick % len(scorers)]), agrees=agrees
        ):
            self.said = {key: said for key, said in self.said.items() if key[0] != item or said[0] != name}

    @rule(pick=picks)
    def have_doubtful_essays_read(self, pick):
        self.attempt(self.items[self.item(pick)].queue, doubtful=5)

    @rule(goal=st.sampled_from([{"differ": 1}, {"differ": 50}, {"of": "standard"}, {"all_by_hand": True}]))
    def change_the_goal(self, goal):
        self.attempt(self.whole.goal, **goal)

    @rule(model=st.sampled_from(["gp", "naive-bayes"]))
    def change_the_model(self, model):
        self.attempt(self.whole.configure, model=model)

    @rule(step=st.sampled_from(["freeze", "reopen", "audit"]))
    def finish(self, step):
        self.attempt(getattr(self.whole, step), *[8] * (step == "audit"))

    @rule(agrees=st.booleans())
    def rescore(self, agrees):
        self.attempt(self.whole.rescore, agrees=agrees)

    @precondition(lambda self: len(self.items) > 1)
    @rule(weight=st.integers(1, 3), agrees=st.booleans())
    def change_a_weight(self, weight, agrees):
        self.attempt(self.whole.configure, weights={"Plants": weight}, agrees=agrees)

    @invariant()
    def the_five_rules_hold(self):
        (before, totals_before), (self.scores, self.totals) = (self.scores, self.totals), self.export()
        self.the_machine_waits_for_the_goal(before)
        if self.is_out:
            self.no_other_score_moves(before, totals_before)
        self.a_person_outranks_the_machine()
        self.nothing_is_destroyed()
        self.is_out |= all(project._handle.project.is_settled for project in self.items.values())
        self.subjects = set()

    def the_machine_waits_for_the_goal(self, before):
        new = {key for key, given in self.scores.items() if given.source == "machine" and given != before.get(key)}
        for item in {item for item, name in new if before.get((item, name), Given("", "")).source != "human"}:
            assert self.items[item].status()["advice"] == "ready"

    def no_other_score_moves(self, before, totals_before):
        moved = {key for key, given in before.items() if given.score and self.scores[key].score != given.score}
        assert moved <= self.subjects
        moved_totals = {name for name, total in totals_before.items() if self.totals.get(name) != total}
        assert moved_totals <= {name for _, name in self.subjects}

    def a_person_outranks_the_machine(self):
        for (item, name), given in self.scores.items():
            said = self.said.get((item, self.texts[name][item]), (None, None))[1]
            if name not in self.erased and (wanted := self.regraded.get((item, name), said)) is not None:
                assert given == (wanted, "human"), (item, name)

    def nothing_is_destroyed(self):
        reads, self.reads = self.reads, self.count_reads()
        assert self.reads >= reads
        alerts = self.items[self.work.items[0]].alerts()
        assert alerts["essay_id"][alerts["closed_by"].fillna("") == ""].str.startswith("sad").any()


class ScoresOfATestStayPut(ScoresStayPut):
    work = prepared.Answers


TestProject, TestTest = ScoresStayPut.TestCase, ScoresOfATestStayPut.TestCase
# Shrinking a failure would take many minutes.
TestProject.settings = settings(max_examples=EXAMPLES, stateful_step_count=8, phases=[Phase.generate])
TestTest.settings = settings(TestProject.settings, max_examples=EXAMPLES * 3 // 5)
