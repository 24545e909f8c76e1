"""How each scorer is doing and who needs attention, as figures, tables, text and JSON."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from annotate.arrays import Ints
from annotate.domain import Project, Purpose, Read
from annotate.engine.metrics import Estimate, share_interval
from annotate.engine.scorers import Habit, drift
from annotate.services.reads import Ledger, habits, measures
from annotate.services.reads.habits import Holdup, Off
from annotate.services.reads.measures import Humans
from annotate.services.scoring import access, next_essay, suggestions
from annotate.services.scoring.access import Member
from annotate.store import Database, examples, people, rereads


@dataclass(frozen=True)
class Agreement:
    """Of one scorer on one trait. Severity, drift and noise are in steps of the scale."""

    exact: Estimate | None
    adjacent: Estimate | None
    severity: Estimate | None
    drift: Estimate | None
    noise: float | None


@dataclass(frozen=True)
class Scorer:
    """`seconds` is the median for an essay. `checks` are validity papers, and essays that another also read.

    `withdrawable` counts qualification essays and adjudications too, which `reads` does not.
    One who `is_off` keeps the project from being ready.
    """

    name: str
    standing: str
    reads: int
    withdrawn: int
    codes: int
    seconds: float | None
    checks: int
    traits: list[Agreement]
    warnings: list[str]
    withdrawable: int
    is_off: bool
    can_adjust: bool


def assess(db: Database, ledger: Ledger) -> list[Scorer]:
    """Everyone who is on the project or has read in it."""
    checks, doubted, fitted = _checks(db, ledger), warnings(db, ledger), habits.of(db, ledger)
    off = {each.person_id: each for each in habits.off(db, ledger) if each.scores}
    by_person: dict[int, list[Read]] = defaultdict(list)
    for read in ledger.history:
        if read.status != "undone":
            by_person[read.person_id].append(read)
    return [
        _scorer(
            person.name,
            _standing(db, ledger, member),
            by_person[person.id],
            np.reshape(checks[person.id], (-1, len(fitted))).T,
            [own.get(person.id, Habit(None, None)) for own in fitted],
            doubted.get(person.id, []),
            off.get(person.id),
        )
        for member in access.roster(db, ledger.project.id)
        if (person := member.person).id in by_person or (member.is_on_project and not person.is_lead)
    ]


def warnings(db: Database, ledger: Ledger) -> dict[int, list[str]]:
    """By person, for those who need attention."""
    found: dict[int, list[str]] = defaultdict(list)
    for each in habits.off(db, ledger):
        found[each.person_id].append(str(Holdup([each])) if each.scores else each.sentence)
    for person_id, warning in suggestions.warnings(db, suggestions.by_scorer(db, ledger)).items():
        found[person_id].append(warning)
    return dict(sorted(found.items()))


def _checks(db: Database, ledger: Ledger) -> dict[int, list[Ints]]:
    """By person, in order of time: how much more they gave on each trait than another reader, or than a paper's key."""
    keys = {paper.essay_id: paper.points for paper in examples.of_project(db, ledger.project.id)}
    rows = [
        (b.origin, own.person_id, own.points, other.points) for a, b in ledger.pairs for own, other in ((a, b), (b, a))
    ]
    rows += [
        (read.origin, read.person_id, read.points, keys[read.essay_id])
        for read in ledger.reads
        if read.purpose == Purpose.VALIDITY and read.points and read.essay_id in keys
    ]
    found = defaultdict(list)
    for _, person_id, given, other in sorted(rows):
        found[person_id].append(np.subtract(given, other))
    return found


def _scorer(
    name: str,
    standing: str,
    made: list[Read],
    differences: Ints,
    fitted: list[Habit],
    doubts: list[str],
    off: Off | None,
) -> Scorer:
    seconds = {read.id: read.seconds for read in made}
    current = [read for read in made if read.status == "current"]
    live = [read for read in current if read.purpose.is_blind or read.purpose in (Purpose.VALIDITY, Purpose.TRAIT)]
    times = [time for read in live if (time := seconds.get(read.origin)) is not None]
    return Scorer(
        name=name,
        standing=standing,
        reads=len(live),
        withdrawn=sum(read.status == "withdrawn" for read in made),
        codes=sum(read.code is not None for read in live),
        seconds=median(times) if times else None,
        checks=len(differences[0]),
        traits=list(map(_agreement, differences, fitted)),
        warnings=doubts,
        withdrawable=len(current),
        is_off=off is not None,
        can_adjust=off is not None and off.can_adjust,
    )


def _agreement(differences: Ints, habit: Habit) -> Agreement:
    exact, adjacent = (share_interval(np.abs(differences) <= steps) for steps in (0, 1))
    return Agreement(exact, adjacent, habit.severity, drift(differences.astype(float)), habit.noise)


def _standing(db: Database, ledger: Ledger, member: Member) -> str:
    project, person = ledger.project, member.person
    if person.removed:
        return "removed"
    if member.has_link and not (member.is_on_project or person.is_lead):
        return "off this project"
    if people.standing(db, project.id, person.id).paused:
        return "paused"
    if next_essay.must_qualify(db, project, person) and not (stage := next_essay.stage_of(db, project, person)).passed:
        return "qualifying" if stage.next else "did not qualify"
    return "scoring"


@dataclass(frozen=True)
class Team:
    """`between` has the agreement of first and second reads, by the name of the trait or total."""

    project: Project
    scorers: list[Scorer]
    between: dict[str, Humans]
    waiting: int
    disputed: int
    codes: dict[str, int]

    @property
    def warnings(self) -> list[str]:
        return [warning for scorer in self.scorers for warning in scorer.warnings]


def team_status(db: Database, ledger: Ledger) -> Team:
    project = ledger.project
    between = {each.name: measures.between_humans(ledger, each, ledger.pairs) for each in measures.of(project)}
    codes = Counter(case.outcome.code for case in ledger.by_rank.values() if case.outcome.code)
    waiting = len(list(rereads.waiting(db, project.id)))
    return Team(project, assess(db, ledger), between, waiting, len(ledger.disputed), dict(codes))


def between_table(team: Team) -> pd.DataFrame:
    rows = [
        (name, each.pairs, _range(each.qwk, "{:.3f}"), _range(each.exact, "{:.0%}"), _range(each.adjacent, "{:.0%}"))
        for name, each in team.between.items()
    ]
    return pd.DataFrame(rows, columns=["Score", "Pairs of reads", "QWK", "Exact", "Within one step"])


def scorers_table(team: Team, trait: int) -> pd.DataFrame:
    rows = [
        {
            "Scorer": scorer.name,
            "Standing": scorer.standing + ", needs attention" * bool(scorer.warnings),
            "Reads": f"{scorer.reads:,}" + f" ({scorer.withdrawn:,} withdrawn)" * bool(scorer.withdrawn),
            "Codes": scorer.codes,
            "Seconds": "–" if scorer.seconds is None else f"{scorer.seconds:.0f}",
            "Checks": scorer.checks,
            "Exact": _range(scorer.traits[trait].exact, "{:.0%}"),
            "Within one step": _range(scorer.traits[trait].adjacent, "{:.0%}"),
            "Severity": _range(scorer.traits[trait].severity, "{:+.2f}"),
            "Noise": "–" if (noise := scorer.traits[trait].noise) is None else f"{noise:.2f}",
            "Drift": _range(scorer.traits[trait].drift, "{:+.2f}"),
        }
        for scorer in team.scorers
    ]
    return pd.DataFrame(rows)


def summary(team: Team) -> str:
    codes = ", ".join(f"{code} {count:,}" for code, count in team.codes.items()) or "none"
    return (
        f"Essays that wait for another read: {team.waiting:,}. Waiting for adjudication: {team.disputed:,}. "
        f"Condition codes: {codes}."
    )


def as_text(team: Team) -> str:
    parts = [*team.warnings, summary(team), between_table(team).to_string(index=False)]
    for place, trait in enumerate(team.project.rubric.traits if team.scorers else ()):
        parts.append(f"{trait.name}:\n{scorers_table(team, place).to_string(index=False)}")
    return "\n\n".join(parts)


def as_json(team: Team) -> dict[str, Any]:
    names = [trait.name for trait in team.project.rubric.traits]

    def figures(scorer: Scorer) -> dict[str, Any]:
        return asdict(scorer) | {"traits": dict(zip(names, map(asdict, scorer.traits), strict=True))}

    return {
        "scorers": list(map(figures, team.scorers)),
        "between": {name: asdict(each) for name, each in team.between.items()},
        "waiting": team.waiting,
        "disputed": team.disputed,
        "codes": team.codes,
    }


def _range(estimate: Estimate | None, form: str) -> str:
    return estimate.text(form) if estimate else "–"
