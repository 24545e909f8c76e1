"""What a language model made of the essays, for the lead: beside people's scores, and what it would save."""

from dataclasses import dataclass

import numpy as np

from annotate.domain import Entry, Project
from annotate.engine.metrics import Estimate, qwk_interval
from annotate.engine.planning import trial as rehearsed
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.plan import FIRST_ROUND, plan
from annotate.files import Cell, Sheet
from annotate.services import rounds
from annotate.services.first_reader import consent, errands
from annotate.services.first_reader.errands import Errand, Setup
from annotate.services.reads import Ledger, evidence, opinions
from annotate.services.reads.opinions import quotations
from annotate.store import Database, essays, replies, versions

HIDDEN = "hidden until a person has scored it"
# A rubric that was reworded to suit the holdout would spoil it.
SEALED = "hidden, as it is in the sealed holdout"


def opinion_of(db: Database, project: Project, entry: Entry) -> str:
    setup = Setup.stored(db, project.id)
    if setup is None or entry.rank is None or entry.erased or entry.rank < project.barred:
        return ""
    reply = replies.of_request(db, project.id, setup.request, [entry.rank]).get(entry.rank)
    if not (reply and reply.opinion and reply.opinion.fits(project.rubric)):
        return ""
    quoted = quotations(project.rubric, reply.opinion, essays.texts_by_rank(db, project.id, [entry.rank])[0])
    score = project.rubric.describe(reply.opinion.points(project.rubric))
    words = "".join(f" “{each}”" for each in quoted)
    return (
        f"The language model {setup.endpoint.model} gives {score}. {reply.reason}{' It quotes:' * bool(words)}{words}"
    )


def sheet(db: Database, ledger: Ledger) -> Sheet:
    """Its columns are named as the signals are, so that nobody takes them for a person's scores."""
    project, setup, names = ledger.project, Setup.stored(db, ledger.project.id), opinions.signal_names(ledger.project)
    found, awaited = replies.of_request(db, project.id, setup.request) if setup else {}, rounds.awaited(db, ledger)
    texts = dict(zip(found, essays.texts_by_rank(db, project.id, list(found)), strict=True))
    rows: list[list[Cell]] = []
    for entry in essays.with_ranks(db, project.id, found):
        if entry.rank is not None and not entry.erased:
            (opinion, reason, mishaps, *_), is_sealed = found[entry.rank], entry.rank < project.barred
            reason = SEALED if is_sealed else HIDDEN if entry.rank in awaited else reason
            labels, words = list[Cell]([None] * len(names)), ""
            if opinion and opinion.fits(project.rubric) and not (is_sealed or entry.rank in awaited):
                labels = [*project.rubric.labels(opinion.points(project.rubric))]
                words = "\n".join(quotations(project.rubric, opinion, texts[entry.rank]))
            rows.append([entry.name, *labels, reason, "; ".join(mishaps), words])
    return Sheet(["essay_id", *names, "reason", "failed_tries", "quotes"], rows, names)


def differing(db: Database, ledger: Ledger) -> Sheet:
    """The answers of the trial to which it gave another score than the person did, the furthest apart first."""
    project, rubric, setup = ledger.project, ledger.project.rubric, Setup.stored(db, ledger.project.id)
    ranks, cases = set(errands.to_try(ledger)) - rounds.awaited(db, ledger), opinions.blind_cases(ledger)
    rows = []
    for rank, reply in (replies.of_request(db, project.id, setup.request, ranks) if setup else {}).items():
        read, opinion = cases[rank].first, reply.opinion
        if opinion and opinion.fits(rubric) and (points := opinion.points(rubric)) != read.points:
            [text] = essays.texts_by_rank(db, project.id, [rank])
            ticked = f" (key points: {rubric.numbers(read.ticks.has) or 'none'})" if read.ticks else ""
            cells = [read.essay, rubric.describe(read.points) + ticked, rubric.describe(points)]
            cells += ["\n".join(quotations(rubric, opinion, text)), reply.reason, text]
            rows.append((-np.abs(np.subtract(points, read.points)).max(), cells))
    columns = ["essay_id", "person_gave", "model_gave", "quotes", "reason", "essay"]
    return Sheet(columns, [cells for _, cells in sorted(rows)])


@dataclass(frozen=True)
class Trial:
    """On so many `essays`, of which `same` got the person's score, and `spent` were used to reword the rubric.

    `qwk` is its worst trait's. `needs` has the further reads without it and with it, unless it is in use.
    The `rest` would take so many `tokens`.
    """

    model: str
    essays: int
    same: int
    spent: int
    qwk: Estimate | None
    needs: tuple[Range, Range] | None
    rest: int
    tokens: int

    def __str__(self) -> str:
        agreement = f" Its QWK with them is {self.qwk.text('{:.2f}')}." if self.qwk else ""
        lines = [f"{self.model} gave the person's score to {self.same:,} of {self.essays:,} essays.{agreement}"]
        if self.spent:
            lines.append(f"You reworded the rubric after seeing {self.spent:,} of them, so these figures flatter it.")
        if self.needs:
            without, with_it = self.needs
            saved = without.likely - with_it.likely
            verdict = f"It may save about {saved:,} reads" if saved > 0 else "It is not likely to save any reads"
            lines.append(
                f"{verdict}: a rough forecast is {with_it.low:,} to {with_it.high:,} more with it, and {without.low:,} "
                f"to {without.high:,} without."
            )
        if self.rest:
            lines.append(f"The other {self.rest:,} essays would take about {self.tokens:,} tokens, with the replies.")
        return "\n".join(lines)


def trial(db: Database, ledger: Ledger) -> Trial | None:
    """None until it has scored enough essays that people have."""
    project, setup = ledger.project, Setup.stored(db, ledger.project.id)
    found = opinions.of_request(db, project, setup.request, errands.to_try(ledger)) if setup else {}
    if setup is None or len(found) < opinions.FEWEST_READS:
        return None
    cases, spent = opinions.blind_cases(ledger), len(replies.spent(db, project.id).intersection(found))
    human = np.array([cases[rank].first.points for rank in found])
    points = np.array([each.points(project.rubric) for each in found.values()])
    qwks = [each for each in map(qwk_interval, human.T, points.T) if each]
    rest = None if project.is_frozen else consent.sending(db, ledger, setup.endpoint, Errand.SCORE)
    return Trial(
        setup.endpoint.model,
        len(found),
        int((human == points).all(axis=1).sum()),
        spent,
        min(qwks, key=lambda each: each.value, default=None),
        _needs(db, ledger, list(found), points, min(spent, FIRST_ROUND)),
        rest.texts if rest else 0,
        rest.tokens + rest.reply_tokens if rest else 0,
    )


def _needs(
    db: Database, ledger: Ledger, ranks: list[int], points: np.ndarray, fresh: int
) -> tuple[Range, Range] | None:
    """So many `fresh` random reads must take the place of those that are spent."""
    project, version = ledger.project, versions.latest(db, ledger.project.id)
    is_open = (
        project.is_planned
        and project.is_learning
        and not (project.all_by_hand or project.pass_marks or project.goal_on_total or project.follows_total)
    )
    if not (is_open and version) or replies.in_use(db, project.id):
        return None
    known, size = evidence.load(db, ledger, version), project.settings.batch_size
    without, step = plan(known, project.aim, size), 1 + (project.reported != project.rubric)
    if not without.traits or not known.is_predicted[ranks].any():
        return None
    needs = plan(rehearsed.with_reader(known, np.array(ranks), step * points), project.aim, size).needs
    # Where it does no better than the project's own model, that model ignores it.
    needs = min(needs, without.needs, key=lambda each: each.likely)
    return without.needs, Range(*(min(each + fresh, int(known.can_be_read.sum())) for each in needs))
