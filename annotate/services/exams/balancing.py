"""Once none of a test's items has a round open: judge the total, and share out the next reads among the items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annotate.domain import Project
from annotate.engine.planning import batch, total_plan
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.plan import MIN_SAMPLE
from annotate.parallel import Progress, part_of
from annotate.services import lanes, rounds
from annotate.services.exams import totals
from annotate.services.exams.roll import Roll, item_of
from annotate.services.reads import Ledger
from annotate.services.reads.habits import Holdup
from annotate.services.review import flagging
from annotate.services.training import predictions
from annotate.store import Database, Store, essays, exams, jobs, projects, reads, versions
from annotate.store import rounds as stored_rounds
from annotate.store.exams import Verdict


def after_advance(db: Database, project_id: int) -> None:
    """In the transaction that ends an item's own step. So of several that end together, the last sees that it is."""
    exam_id = projects.exam_of(db, project_id)
    if exam_id and _is_idle(db, exams.item_ids(db, exam_id)):
        lanes.request(db, project_id, lanes.BALANCE)


def run(store: Store, project_id: int, progress: Progress = lambda _: None) -> None:
    """Any number of processes may run this at once: each writes only if nothing moved while it worked."""
    with store.reading() as db:
        exam_id = item_of(projects.get(db, project_id)).exam_id
        items = projects.of_exam(db, exam_id)
        if not _is_idle(db, [item.id for item in items]):
            return
    for done, item in enumerate(items):
        _score_and_screen(store, item, part_of(progress, done, len(items)))
    with store.reading() as db:
        basis, roll = _basis(db, exam_id), Roll.load(db, exam_id, as_settled=False)
        planned = None if _stands(roll) else _plan(db, roll)
    with store.writing() as db:
        if not _is_idle(db, exams.item_ids(db, exam_id)):
            return
        if _basis(db, exam_id) != basis:
            lanes.request(db, project_id, lanes.BALANCE)
        elif planned:
            _keep(db, roll, planned)
        elif roll.exam.verdict:
            exams.set_verdict(db, exam_id, replace(roll.exam.verdict, **_counts(roll)), is_current=True)


def _stands(roll: Roll) -> bool:
    """Once the scores are settled, late students and corrections withdraw no verdict."""
    exam, items = roll.exam, [part.ledger.project for part in roll.parts if part.has_model]
    return exam.is_current and exam.is_shown and all(item.is_settled for item in items)


def _counts(roll: Roll) -> dict[str, Any]:
    ledgers = [part.ledger for part in roll.parts]
    reads, texts = sum(each.reads_made for each in ledgers), sum(each.rank_count for each in ledgers)
    return {"reads": reads, "texts": texts, "no_total": int((~roll.has_total).sum())}


def _is_idle(db: Database, item_ids: Sequence[int]) -> bool:
    def is_busy(item_id: int) -> bool:
        latest = stored_rounds.latest(db, item_id)
        is_reading = latest is not None and latest.is_open and not projects.get(db, item_id).is_frozen
        return is_reading or bool(jobs.unfinished(db, item_id, lanes.ADVANCE))

    return not any(map(is_busy, item_ids))


def _score_and_screen(store: Store, item: Project, progress: Progress) -> None:
    predictions.score_all(store, item.id, progress)
    with store.reading() as db:
        is_screened = projects.get(db, item.id).screened == essays.rank_count(db, item.id)
    if not is_screened:
        flagging.screen_all(store, item.id)


def _basis(db: Database, exam_id: int) -> object:
    """All that a plan rests on, or stands for what does."""
    items = projects.of_exam(db, exam_id)
    return items, [(versions.delivered(db, item.id), reads.newest_id(db, item.id)) for item in items]


def _plan(db: Database, roll: Roll) -> total_plan.Plan:
    """With no goal on the total, only as many students are read in full as its figures and the results need."""
    if any(not part.has_model and part.evidence.is_unread.any() for part in roll.parts):
        return total_plan.Plan(False, None, 0, Range(0, 0, 0))
    items = [part.ledger.project for part in roll.parts]
    size = round(sum(item.settings.batch_size for item in items) / len(items))
    per_text = 1 + max(item.policy.second_share for item in items)
    budget = int(rounds.left_in_the_test(db, item_of(items[0])) / per_text) if roll.exam.budget else None
    sitting = roll.for_planning()
    if not roll.exam.aims_at_total:
        lacking = max(MIN_SAMPLE - len(sitting.sample), 0) * len(items)
        budget = lacking if budget is None else min(budget, lacking)
    return total_plan.plan(
        sitting, roll.exam.goal or 0.0, size, budget, totals.marks_of(roll.exam), roll.exam.pass_marks.wrong
    )


def _keep(db: Database, roll: Roll, planned: total_plan.Plan) -> None:
    exam, opened = roll.exam, False
    for part, own in zip((part for part in roll.parts if part.has_model), planned.rounds, strict=False):
        before = stored_rounds.latest(db, part.ledger.project.id)
        rounds.open_planned(db, part.ledger, batch.fill(own, lambda *_: []), part.ledger.project.settings.strategy)
        opened |= stored_rounds.latest(db, part.ledger.project.id) != before
    ledgers = [part.ledger for part in roll.parts]
    is_held = any(Holdup.of(db, each) for each in ledgers if not each.project.is_settled)
    is_ready = (
        all(map(_is_safe, ledgers))
        and not (is_held and exam.aims_at_total)
        and (planned.is_ready or not exam.aims_at_total)
    )
    verdict = Verdict(exam.goal, is_ready, planned.figures, planned.random_students, planned.needs, **_counts(roll))
    verdict = replace(verdict, pass_marks=exam.pass_marks, wrong=planned.wrong)
    exams.set_verdict(db, exam.id, verdict, is_current=not opened)
    for ledger in ledgers if is_ready else ():
        lanes.request(db, ledger.project.id, lanes.SETTLE)


def _is_safe(ledger: Ledger) -> bool:
    """The item has met its own goal, which is at least the guard, or has left nothing to the machine."""
    return ledger.is_ready or ledger.is_all_read
