"""How each scorer is doing, and who needs attention."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np

from annotate.metrics import raters
from annotate.metrics.intervals import Estimate, share_interval
from annotate.metrics.raters import Checks, Finding
from annotate.project.reads import comparisons
from annotate.project.reads.ledger import Ledger
from annotate.project.scoring import access, qualification
from annotate.project.scoring.access import Member
from annotate.store import people, standings
from annotate.store.database import Database
from annotate.store.people import Person
from annotate.store.purposes import Purpose
from annotate.store.reads import Read

FAULTS = {
    "harsh": "scores more harshly than {}",
    "lenient": "scores more leniently than {}",
    "erratic": "often lands far from {}, in both directions",
}


@dataclass(frozen=True)
class Agreement:
    """Of one scorer on one trait. Severity and drift are in steps of the scale."""

    exact: Estimate | None
    adjacent: Estimate | None
    severity: Estimate | None
    drift: Estimate | None


@dataclass(frozen=True)
class Scorer:
    """`seconds` is the median for an essay. `checks` are validity papers, and essays that another also read.

    `withdrawable` counts qualification essays and adjudications too, which `reads` does not.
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


def assess(db: Database, ledger: Ledger) -> list[Scorer]:
    """Everyone who is on the project or has read in it."""
    checks = comparisons.of(db, ledger)
    doubted = _warnings(db, ledger, checks)
    by_person: dict[int, list[Read]] = defaultdict(list)
    for read in ledger.history:
        if read.status != "undone":
            by_person[read.person_id].append(read)
    return [
        _scorer(member.person, _standing(db, ledger, member), by_person[member.person.id], checks, doubted)
        for member in access.roster(db, ledger.project.id)
        if member.person.id in by_person or (member.is_on_project and not member.person.is_lead)
    ]


def warnings(db: Database, ledger: Ledger) -> dict[int, list[str]]:
    """By person, for those who need attention."""
    return _warnings(db, ledger, comparisons.of(db, ledger))


def _scorer(
    person: Person, standing: str, made: list[Read], checks: list[Checks], doubted: dict[int, list[str]]
) -> Scorer:
    seconds = {read.id: read.seconds for read in made}
    current = [read for read in made if read.status == "current"]
    live = [read for read in current if read.purpose.is_blind or read.purpose == Purpose.VALIDITY]
    times = [time for read in live if (time := seconds.get(read.origin)) is not None]
    differences = [each.differences(person.id) for each in checks]
    return Scorer(
        name=person.name,
        standing=standing,
        reads=len(live),
        withdrawn=sum(read.status == "withdrawn" for read in made),
        codes=sum(read.code is not None for read in live),
        seconds=median(times) if times else None,
        checks=len(differences[0]),
        traits=[_agreement(each) for each in differences],
        warnings=doubted.get(person.id, []),
        withdrawable=len(current),
    )


def _warnings(db: Database, ledger: Ledger, checks: list[Checks]) -> dict[int, list[str]]:
    everyone = {person.id: person for person in people.everyone(db)}
    found: dict[int, list[str]] = defaultdict(list)
    for trait, own in zip(ledger.project.rubric.traits, checks, strict=True):
        for person_id, finding in raters.findings(own, len(checks)).items():
            found[person_id].append(_warning(everyone, person_id, finding, trait.name if len(checks) > 1 else ""))
    return dict(sorted(found.items()))


def _agreement(differences: np.ndarray) -> Agreement:
    exact, adjacent = (share_interval(np.abs(differences) <= steps) for steps in (0, 1))
    return Agreement(exact, adjacent, raters.severity(differences), raters.drift(differences))


def _standing(db: Database, ledger: Ledger, member: Member) -> str:
    project, person = ledger.project, member.person
    if person.removed:
        return "removed"
    if member.has_link and not (member.is_on_project or person.is_lead):
        return "off this project"
    if standings.get(db, project.id, person.id).paused:
        return "paused"
    if qualification.is_due(db, project, person) and not (stage := qualification.stage(db, project, person)).passed:
        return "qualifying" if stage.next else "did not qualify"
    return "scoring"


def _warning(everyone: dict[int, Person], person_id: int, finding: Finding, trait: str) -> str:
    partner = "the others" if finding.only_partner is None else everyone[finding.only_partner].name
    text = f"{everyone[person_id].name} {'now ' * finding.lately}{FAULTS[finding.fault].format(partner)}"
    advice = (
        "Go through the anchors with them, or pause them."
        if finding.only_partner is None
        else "With no third reader or validity papers, it could be either's fault."
    )
    return f"{text}{f', on {trait}' if trait else ''}. {advice}"
