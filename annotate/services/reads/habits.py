"""How each scorer differs from the rest of the team, and what keeps the team's scores from being signed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from annotate.arrays import Floats
from annotate.domain import UNSETTLED, Purpose, Read, resolution
from annotate.engine.scorers import KEY, Finding, Habit, Reads, Team
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.ledger_cache import PROJECTS_KEPT
from annotate.store import Database, examples, flags, people, rounds, versions
from annotate.store.database import file_of

FAULTS = {
    "harsh": "scores more harshly than {}",
    "lenient": "scores more leniently than {}",
    "erratic": "often lands far from {}, in both directions",
}
# For each trait, by person.
Habits = Sequence[dict[int, Habit]]


def of(db: Database, ledger: Ledger) -> Habits:
    project, checked = ledger.project, _checked(ledger)
    keys = {paper.essay_id: paper.points for paper in examples.of_project(db, project.id)}
    adjusted = {read.person_id: read.id for read in sorted(checked) if read.adjusted_by}
    papers = [
        read
        for read in ledger.reads
        if read.purpose == Purpose.VALIDITY and read.points and read.essay_id in keys
        if read.id > adjusted.get(read.person_id, 0)  # What those showed has been made good.
    ]
    if len({read.person_id for read in (*checked, *papers)}) + bool(papers) < 2:
        return [{} for _ in project.trait_ids]
    version, shelf = versions.latest(db, project.id), _shelf(file_of(db), project.id)
    reads = sorted([*checked, *papers], key=lambda read: read.origin)
    basis = version and version.id, project.edition, hash((*(read.id for read in reads), *keys.items()))
    if (known := shelf.get(basis)) is None:
        known = _fitted(reads, {read.essay_id: keys[read.essay_id] for read in papers}, expected(db, ledger, reads))
        shelf.clear()
        shelf[basis] = known
    return known


@lru_cache(maxsize=PROJECTS_KEPT)
def _shelf(_database: str, _project_id: int) -> dict[object, Habits]:
    return {}


def _checked(ledger: Ledger) -> list[Read]:
    """Reviews of likely slips are no random sample, and a swayed read is not its scorer's alone."""
    every = (read for case in ledger.cases.values() for read in case.independent)
    return [read for read in (*every, *ledger.trait_reads.values()) if read.points and not read.is_swayed]


def _fitted(reads: Sequence[Read], keys: dict[int, tuple[int, ...]], guesses: Floats) -> Habits:
    """A validity paper counts as another essay than the one that it was made from, with a read by the key."""
    rows = [
        (-read.essay_id if read.purpose == Purpose.VALIDITY else read.essay_id, read.person_id, *read.points)
        for read in reads
    ]
    essay, scorer, *points = np.array([*rows, *((-each, KEY, *own) for each, own in keys.items())]).T
    guesses = np.vstack([guesses, np.full((len(keys), len(points)), np.nan)])
    found = []
    for given, own in zip(points, guesses.T, strict=True):
        kept = given != UNSETTLED
        found.append(
            Team(Reads(essay[kept], scorer[kept], given[kept], own[kept])).habits(len(points)) if kept.any() else {}
        )
    return found


def expected(db: Database, ledger: Ledger, reads: Sequence[Read], of_all: bool = False) -> Floats:
    """For each read and trait, what a model that has not seen its score expects, on the scale that is read.

    Unless it is `of_all`, that is NaN for a flagged essay, and for one that no round asked for: a scorer who brings
    their own class's essays may well have the weaker ones.
    """
    project, version = ledger.project, versions.latest(db, ledger.project.id)
    raw = np.full((ledger.rank_count, len(project.trait_ids)), np.nan)
    if version:
        ranks, unseen, _ = versions.unseen_arrays(db, version.id, len(project.trait_ids))
        raw[ranks] = unseen / resolution.resolve(project.policy.resolution, [1])
    found = raw[[read.rank for read in reads]]
    if not of_all:
        told = (rounds.ever_assigned(db, project.id) | ledger.trait_reads.keys()) - flags.unreleased(db, project.id)
        if version and not versions.has_left_out(db, version.id):
            told -= {case.first.rank for case in ledger.training}
        found[[read.rank not in told or read.purpose == Purpose.VALIDITY for read in reads]] = np.nan
    return found


def shown_off(every: Habits) -> set[int]:
    return {person for own in every for person, habit in own.items() if habit.finding}


def deciding(ledger: Ledger, person_id: int) -> list[Read]:
    """Their reads that a student's score rests on."""
    cases = (case for case in ledger.cases.values() if not case.adjudication and case.first.rank not in ledger.erased)
    alone = (read for rank, read in ledger.trait_reads.items() if rank not in ledger.begun)
    return [
        read
        for read in (*(read for case in cases for read in case.counted), *alone)
        if read.person_id == person_id and read.points and read.essay_id not in ledger.rulings
    ]


@dataclass(frozen=True)
class Off:
    """A scorer who is shown to be off, in a `sentence`. So many `scores` rest on their reads."""

    person_id: int
    name: str
    sentence: str
    scores: int
    can_adjust: bool
    only_partner: str


def off(db: Database, ledger: Ledger) -> list[Off]:
    every, rubric = of(db, ledger), ledger.project.rubric
    names = {person.id: person.name for person in people.everyone(db)} if shown_off(every) else {}
    found = []
    for person in sorted(shown_off(every)):
        own = {
            t.name: f
            for t, each in zip(rubric.traits, every, strict=True)
            if (f := each.get(person, Habit(None, None)).finding)
        }
        said = [_sentence(names, person, finding, trait * (len(every) > 1)) for trait, finding in own.items()]
        can_adjust = not rubric.key_points and all(each.fault != "erratic" and not each.lately for each in own.values())
        partner = next((names[each.only_partner] for each in own.values() if each.only_partner is not None), "")
        found.append(Off(person, names[person], " ".join(said), len(deciding(ledger, person)), can_adjust, partner))
    return found


def _sentence(names: dict[int, str], person: int, finding: Finding, trait: str) -> str:
    partner = "the others" if finding.only_partner is None else names[finding.only_partner]
    text = f"{names[person]} {'now ' * finding.lately}{FAULTS[finding.fault].format(partner)}"
    either = " With no third reader or validity papers, it could be either's fault."
    return f"{text}{f', on {trait}' if trait else ''}.{either * (finding.only_partner is not None)}"


@dataclass(frozen=True)
class Holdup:
    """A project is not ready while scores rest on a scorer who is `off`, or while essays are `disputed`."""

    off: Sequence[Off] = ()
    disputed: int = 0

    @classmethod
    def of(cls, db: Database, ledger: Ledger) -> "Holdup":
        return cls([each for each in off(db, ledger) if each.scores], len(ledger.disputed))

    def __bool__(self) -> bool:
        return bool(self.off or self.disputed)

    def __str__(self) -> str:
        if self.off:
            first = self.off[0]
            adjust = ", or adjust their scores" * first.can_adjust
            if first.only_partner:
                return (
                    f"{first.sentence} Read a few essays of each, to see whose standard is yours. Then have the "
                    f"other's essays read again{adjust}."
                )
            return f"{first.sentence} Scores that rest on them: {first.scores:,}. Have their essays read again{adjust}."
        return f"Essays on which two readers disagree, and that you have to settle: {self.disputed:,}." * bool(self)
