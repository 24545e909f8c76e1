"""The team page's figures, as tables, as text and as JSON."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from annotate.metrics.intervals import Estimate
from annotate.project.reads import measures
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Humans
from annotate.project.scoring import scorers
from annotate.project.scoring.scorers import Scorer
from annotate.store import rereads
from annotate.store.database import Database
from annotate.store.projects import Project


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
    return Team(project, scorers.assess(db, ledger), between, waiting, len(ledger.disputed), dict(codes))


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
