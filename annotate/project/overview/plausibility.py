"""Signs that the machine's scores rest on too little, whatever their confidence says."""

from collections import Counter

from scipy.special import bdtr

from annotate.project.reads.ledger import Ledger
from annotate.store import versions
from annotate.store.database import Database

# The machine's shares are counted on so many random essays.
SAMPLE = 2000
# A point is avoided where people give it at most this share as often as the machine, and so rarely not by chance.
AVOIDED_SHARE, BY_CHANCE = 0.2, 0.002


def warnings(db: Database, ledger: Ledger) -> list[str]:
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    scored = [case.outcome.points for case in ledger.by_rank.values() if case.outcome.points]
    if version is None or not ledger.training:
        return []
    found = []
    for place, (trait, trait_id) in enumerate(zip(project.reported.traits, project.trait_ids, strict=True)):
        about, labels = project.reported.about(trait), trait.scale.labels
        by_people = Counter(points[place] for points in scored)
        if len(trained_on := set(ledger.scores[place].values())) == 1:
            found.append(
                f"Every score that the model has learned from is {labels[trained_on.pop()]}{about}, so it gives that "
                "to every essay, and its confidence means nothing. Score more essays before you use its scores."
            )
            continue
        by_machine = versions.point_counts(db, version.id, trait_id, SAMPLE)
        for point, count in by_machine.items():
            share, given = count / sum(by_machine.values()), by_people[point]
            if given <= AVOIDED_SHARE * share * len(scored) and bdtr(given, len(scored), share) < BY_CHANCE:
                found.append(
                    f"The machine gives {labels[point]}{about} to {share:.0%} of the essays, but people gave it to "
                    f"{given:,} of {len(scored):,}. If your scorers avoid that score, so should the machine: check "
                    "the rubric with them, or start a project whose scale leaves it out."
                )
    return found
