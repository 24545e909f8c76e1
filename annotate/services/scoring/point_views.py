"""What the lead is shown of key points: their list, one answer's, and what waits for a decision."""

from collections import Counter
from collections.abc import Collection

from annotate.domain import HUMAN, MACHINE, Entry, Found, Project, spelled
from annotate.files import Cell, Sheet
from annotate.services import rounds
from annotate.services.reads import Ledger, Scorebook
from annotate.store import Database, deliveries, essays, key_points


def waiting(db: Database, project: Project) -> list[str]:
    """What the lead has yet to decide, though it may change scores."""
    if project.is_frozen:
        return []
    found = [
        f"Key point {number} came after {count:,} of the answers were ticked. Say which of them have it."
        for number, count in key_points.unjudged(db, project.id, project.rubric).items()
    ]
    proposed = len(key_points.proposals(db, project.id))
    return found + [f"Key points that scorers have proposed: {proposed:,}. Accept or dismiss each."] * bool(proposed)


def sheet(db: Database, ledger: Ledger) -> Sheet:
    """`ticked` counts the answers that people found it in, of those that they `judged`."""
    rubric = ledger.project.rubric
    every = Counter(case.ticks for case in ledger.cases.values() if case.ticks)
    of_trait = [(trait.name, point) for trait in rubric.traits for point in trait.key_points]
    rows: list[list[Cell]] = [
        [
            number,
            *[trait] * (len(rubric.traits) > 1),
            point.text,
            spelled(point.worth),
            point.feedback,
            *(sum(times for ticks, times in every.items() if point.is_in(ticks[side])) for side in (0, 1)),
        ]
        for number, (trait, point) in enumerate(of_trait, 1)
    ]
    columns = ["point", *["trait"] * (len(rubric.traits) > 1), "text", "worth", "feedback", "ticked", "judged"]
    return Sheet(columns, rows, ["worth"])


def proposals_sheet(db: Database, project: Project) -> Sheet:
    rows = [(each.id, each.scorer, each.essay, each.text) for each in key_points.proposals(db, project.id)]
    return Sheet(["proposal", "scorer", "essay_id", "text"], rows)


def of_answer(db: Database, ledger: Ledger, name: str) -> Sheet:
    """Which it has, by its score's own ticks. The machine also says how sure it is, and in which words."""
    entry, rubric = essays.named(db, ledger.project.id, name), ledger.project.rubric
    score, case = Scorebook.of_scores(db, ledger, [entry]).score(entry), ledger.case_of(entry)
    found: list[Found] = []
    judged: Collection[int] = ()
    if score.source == MACHINE and entry.rank not in rounds.awaited(db, ledger):
        by_trait = deliveries.found(db, entry.id)
        found = [each for own in by_trait.values() for each in own]
        judged = {point.id for at in by_trait for point in rubric.traits[at].key_points}
    elif score.source == HUMAN and case and case.ticks and entry.id not in ledger.rulings:
        judged = case.ticks.has | case.ticks.judged
    rows: list[list[Cell]] = []
    for number, point in enumerate(rubric.key_points, 1):
        best = max((each for each in found if each.id in point.ids), key=lambda each: each.chance, default=None)
        verdict = "" if not point.is_in(judged) else "yes" if point.is_in(score.has) else "no"
        rows.append(
            [
                number,
                point.text,
                spelled(point.worth),
                verdict,
                best and best.chance,
                best and words_found(db, ledger.project, entry, best),
            ]
        )
    return Sheet(["point", "text", "worth", "has_it", "chance", "words"], rows, ["worth"])


def words_found(db: Database, project: Project, entry: Entry, found: Found) -> str:
    """From the text that the machine read. Another student's copy of it may be spaced otherwise."""
    if entry.erased or entry.rank is None:
        return ""
    return essays.texts_by_rank(db, project.id, [entry.rank])[0][found.start : found.end]
