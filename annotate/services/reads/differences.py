"""How many students would get another score than a person would give: by the plan, and by an audit."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np

from annotate.domain import NO_MARKS, STANDARD, Goal, PassMarks, Project
from annotate.engine.metrics import Estimate, Leeway, share_interval
from annotate.engine.planning import standard
from annotate.engine.planning.decisions import Wrong
from annotate.engine.planning.forecast import Point
from annotate.engine.planning.plan import Plan, plan
from annotate.engine.planning.quality import Audited
from annotate.engine.planning.standard import People, Share, as_goal
from annotate.services.reads import evidence, ladders
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.ledger_cache import PROJECTS_KEPT
from annotate.services.reads.scorebook import Scorebook, owed_a_read
from annotate.store import Database, deliveries, essays, versions
from annotate.store.database import file_of

# Each has a person's points and the machine's.
Pairs = Sequence[tuple[Sequence[int], Sequence[int]]]


@dataclass(frozen=True)
class Differences:
    """Among the students scored `by_machine`. The `share` is the worst trait's, and `audits` has one for each, or none.

    The `curve` counts the texts that are read after the plan's last look. With pass `marks`, the plan counted the
    `wrong` decisions, and an audit may have found a share of them.
    """

    by_machine: int
    share: Share
    curve: Sequence[Point] = ()
    audits: Sequence[Audited] = ()
    marks: PassMarks = NO_MARKS
    wrong: Wrong | None = None
    audited_wrong: Estimate | None = None

    @classmethod
    def as_planned(cls, planned: Plan, goal: Goal) -> "Differences | None":
        share = planned.share(goal)
        return cls(share.students, share, planned.curve, (), goal.decisions, planned.wrong) if share else None

    @property
    def is_overturned(self) -> bool:
        if (
            self.wrong
            and self.audited_wrong
            and self.wrong.is_overturned_by(self.audited_wrong, self.by_machine, self.marks.wrong)
        ):
            return True
        return any(each.overturns for each in self.audits)

    @property
    def audit(self) -> Audited | None:
        """The worst trait's, where it knows better than the plan did: it overturns the verdict, or is more precise."""
        worst = max(self.audits, key=lambda each: (each.overturns, each.differing.value), default=None)
        if worst is None:
            return None
        audited, planned = worst.differing, self.share.differing
        is_better = audited.high - audited.low < planned.high - planned.low
        is_belied = not audited.low <= planned.value <= audited.high
        return worst if worst.overturns or is_better or is_belied else None

    @property
    def students(self) -> Estimate:
        """Who would get another score."""
        value, low, high = (each * self.by_machine for each in astuple((self.audit or self.share).differing))
        return Estimate(round(value), int(np.floor(low)), int(np.ceil(high)))

    @property
    def far_off(self) -> float:
        """A share of the machine's scores."""
        return self.audit.far_off.value if self.audit else self.share.far_off


def of(db: Database, ledger: Ledger) -> Differences | None:
    """None until there are enough random reads."""
    project, planned = ledger.project, _plan(db, ledger)
    if planned is None or (share := planned.share(project.aim)) is None:
        return None
    traits = [each.share for each in planned.traits if each.share]
    judged, pairs = ledger.verdict.goal if ledger.verdict else STANDARD, _audited(db, ledger)
    wrong = planned.wrong if project.pass_marks.marks == judged.decisions.marks else None
    audits, moved = compared(pairs, traits, project, judged), None
    if wrong and audits:
        ladder = ladders.overall(project, project.pass_marks.marks)
        by_people, by_machine = map(ladder.bands, zip(*pairs, strict=True))
        moved = share_interval(by_people != by_machine)
    return Differences(_by_machine(db, ledger), share, planned.curve, audits, project.pass_marks, wrong, moved)


def _plan(db: Database, ledger: Ledger) -> Plan | None:
    """A sealed project keeps no verdict, and one from before workspace format 7 has no figure in students."""
    if ledger.verdict and all(trait.share for trait in ledger.verdict.plan.traits):
        return ledger.verdict.plan
    version = versions.delivered(db, ledger.project.id)
    if version is None or not ledger.measured:
        return None
    project = ledger.project
    shelf = _shelf(file_of(db), project.id)
    basis = version.id, len(ledger.history), len(ledger.measured), project.screened, ledger.rank_count
    known = shelf.get(basis)
    if known is None:
        known = plan(evidence.load(db, ledger, version), STANDARD)
        shelf.clear()
        shelf[basis] = known
    return known


@lru_cache(maxsize=PROJECTS_KEPT)
def _shelf(_database: str, _project_id: int) -> dict[object, Plan]:
    """For the last such plan of a project, which takes half a second on 100,000 essays."""
    return {}


def _by_machine(db: Database, ledger: Ledger) -> int:
    project, with_people = ledger.project, ledger.begun | owed_a_read(db, ledger)
    if project.is_settled:
        ids, ranks = deliveries.lacking(db, project.id).T
        with_people |= set(ranks[~np.isin(ids, list(ledger.rulings))].tolist())
    ruled = (each.rank for each in essays.by_id(db, list(ledger.rulings)))
    regraded = [rank for rank in ruled if rank is not None and rank not in with_people]
    counts = essays.counts(db, project.id)
    return counts.essays - counts.blank - essays.count_with_ranks(db, project.id, with_people) - len(regraded)


def _audited(db: Database, ledger: Ledger) -> Pairs:
    if not ledger.audited:
        return []
    entries = essays.by_id(db, [case.first.essay_id for case in ledger.audited])
    given = map(Scorebook.load(db, ledger, entries).machine_points, entries)
    return [(case.by_rule.points, own) for case, own in zip(ledger.audited, given, strict=True) if own]


def compared(pairs: Pairs, shares: Sequence[Share], project: Project, judged: Goal) -> list[Audited]:
    """What a random sample says of each score that the goal which was `judged` is on."""
    scores = [score for pair in pairs for score in pair]
    gaps = (np.diff(each.places(scores).reshape(-1, 2)).ravel() for each in ladders.judged(project, judged))
    found = (Audited.of(own, share, project.aim) for own, share in zip(gaps, shares, strict=True))
    return [each for each in found if each]


def decisions_in_words(wrong: Wrong, marks: PassMarks) -> str:
    students, (too_high, too_low) = wrong.students, wrong.each_way
    if len(marks.marks) == 1:
        up = f"{'passes' if too_high == 1 else 'pass'} who should fail"
        down = f"{'fails' if too_low == 1 else 'fail'} who should pass"
    else:
        up, down = f"{'is' if too_high == 1 else 'are'} too high", "too low"
    noun, verb = ("student", "is") if students.value == 1 else ("students", "are")
    if not students.high:
        return f"The machine puts nobody on the wrong side of {marks}."
    return (
        f"About {students.value:,} {noun} ({students.low:,} to {students.high:,}) {verb} on the other side of {marks} "
        f"than you would put them: {too_high:,} {up}, and {too_low:,} {down}. "
        f"The goal allows {int(marks.wrong * wrong.everyone):,}."
    )


def in_students(found: Differences, project: Project, is_final: bool) -> str:
    if not found.by_machine:
        return "No student has a machine score."
    leeway, differing, people = Leeway.of(found.share.scale_size), found.students, found.share.people
    start = "The machine scores" if is_final else "As things stand, the machine would score"
    other = f"a score more than {steps_in_words(leeway.same)} away" if leeway.same else "another score"
    where = (
        " on the total" if project.goal_on_total else " on the trait where most differ" * (len(project.trait_ids) > 1)
    )
    where += ", by the audit" * bool(found.audit)
    second = ""
    if people.differing is not None:
        who = "By your second reads, another scorer" if people.is_measured else "A typical second scorer"
        second = f"{who} would differ from you on about {round(people.differing * found.by_machine):,}. "
    far_off = round(found.far_off * found.by_machine)
    how_many = f"About {far_off:,} would be" if far_off > 1 else "Hardly any is"
    return (
        f"{start} {found.by_machine:,} student{'s' * (found.by_machine != 1)}. You would give {other} to about "
        f"{differing.value:,} of them ({differing.low:,} to {differing.high:,}){where}. "
        f"{second}{how_many} {steps_in_words(leeway.near + 1)} or more off."
        + (f" {decisions_in_words(found.wrong, found.marks)}" if found.wrong else "")
    )


def steps_in_words(count: int) -> str:
    return {1: "one step", 2: "two steps"}.get(count, f"{count} steps")


def bar_in_words(goal: Goal, people: People) -> str:
    """Where the standard's bar comes from."""
    if goal.qwk:
        return f"The bar is your own, {as_goal(goal.qwk)}."
    if not people.pairs:
        source = "is assumed until second reads measure it"
    elif people.is_measured:
        source = f"rests mostly on your {people.pairs:,} second reads"
    else:
        source = f"is still mostly assumed, with {people.pairs:,} second reads so far"
    return (
        f"The bar is {people.bar(goal):.2f}: two scorers' QWK less {standard.ALLOWANCE}, and never under "
        f"{standard.LOWEST_BAR:.2f}. Their QWK, {people.qwk:.2f}, {source}."
    )


def agreement_in_words(found: Differences) -> str:
    text = f"{found.share.agreement:.2f}, and at least {found.share.bound:.2f} with 95% confidence"
    if not found.audits:
        return text
    worst = min(found.audits, key=lambda each: each.agreement.value)
    return f"{text}; the audit of {worst.essays:,} essays finds {worst.agreement.text('{:.2f}')}"


def kept_from_earlier(count: int) -> str:
    """Empty if there are none."""
    return (
        f"Scores that are an earlier model's, and not those of the model that is judged here: {count:,}. So this is no "
        "verdict on the scores as they were delivered, until those are brought up to date."
    ) * bool(count)
