"""How each scorer is doing, and who needs attention."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from annotate.metrics import raters
from annotate.metrics.intervals import Estimate, share_interval
from annotate.metrics.raters import KEY, Checks, Finding
from annotate.project.reads.ledger import Ledger
from annotate.project.scoring import qualification
from annotate.store import examples, people, standings
from annotate.store.database import Database
from annotate.store.people import Person
from annotate.store.reads import ADJUDICATION, QUALIFICATION, VALIDITY

FAULTS = {
    "harsh": "scores more harshly than {}",
    "lenient": "scores more leniently than {}",
    "erratic": "often lands far from {}, in both directions",
}


class Agreement(NamedTuple):
    """Of one scorer on one trait. Severity and drift are in steps of the scale."""

    exact: Estimate | None
    adjacent: Estimate | None
    severity: Estimate | None
    drift: Estimate | None


@dataclass(frozen=True)
class Scorer:
    """`seconds` is the median for an essay. `checks` are validity papers, and essays that another also read."""

    name: str
    standing: str
    reads: int
    withdrawn: int
    codes: int
    seconds: float | None
    checks: int
    traits: list[Agreement]
    warnings: list[str]


def assess(db: Database, ledger: Ledger) -> list[Scorer]:
    """Everyone who is on the project or has read in it."""
    project, checks = ledger.project, _checks(db, ledger)
    everyone = {person.id: person for person in people.everyone(db)}
    members = (person.id for person in people.members(db, project.id) if not person.is_lead)
    withdrawn = Counter(read.person_id for read in ledger.history if read.status == "withdrawn")
    seconds = {read.id: read.seconds for read in ledger.history}
    found = [raters.findings(each, len(checks)) for each in checks]
    scorers = []
    for person_id in sorted({*members, *(read.person_id for read in ledger.history)}):
        own = [r for r in ledger.reads if r.person_id == person_id and r.purpose not in (QUALIFICATION, ADJUDICATION)]
        times = [time for read in own if (time := seconds[read.origin]) is not None]
        differences = [each.differences(person_id) for each in checks]
        warnings = [
            _warning(everyone, person_id, of_trait[person_id], trait.name if len(checks) > 1 else "")
            for trait, of_trait in zip(project.rubric.traits, found, strict=True)
            if person_id in of_trait
        ]
        scorers.append(
            Scorer(
                everyone[person_id].name,
                _standing(db, ledger, everyone[person_id]),
                len(own),
                withdrawn[person_id],
                sum(read.code is not None for read in own),
                median(times) if times else None,
                len(differences[0]),
                [_agreement(each) for each in differences],
                warnings,
            )
        )
    return scorers


def _checks(db: Database, ledger: Ledger) -> list[Checks]:
    """For each trait. Reviews of likely slips are no random sample, so they are no checks."""
    keys = {paper.essay_id: paper.points for paper in examples.of_project(db, ledger.project.id)}
    rows = [(b.origin, b.person_id, a.person_id, *b.points, *a.points) for a, b in ledger.pairs]
    rows += [
        (read.origin, read.person_id, KEY, *read.points, *keys[read.essay_id])
        for read in ledger.reads
        if read.purpose == VALIDITY and read.points and read.essay_id in keys
    ]
    traits = len(ledger.project.trait_ids)
    _, scorer, partner, *points = np.array(sorted(rows), int).reshape(-1, 3 + 2 * traits).T
    return [Checks(scorer, partner, points[trait], points[traits + trait]) for trait in range(traits)]


def _agreement(differences: np.ndarray) -> Agreement:
    exact, adjacent = (share_interval(np.abs(differences) <= steps) for steps in (0, 1))
    return Agreement(exact, adjacent, raters.severity(differences), raters.drift(differences))


def _standing(db: Database, ledger: Ledger, person: Person) -> str:
    project = ledger.project
    if person.removed:
        return "removed"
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
