"""Progress as the JSON that programs rely on. Keys are only ever added."""

from dataclasses import asdict, astuple
from typing import Any

from annotate.domain import PassMarks
from annotate.engine.acceptance.stopping import Advice
from annotate.engine.planning.decisions import Wrong
from annotate.services.progress import advice
from annotate.services.progress.state import Progress
from annotate.services.reads import Differences, Quality, Reason
from annotate.services.training import designs

STUDENTS = ("students_by_machine", "students_differing", "students_differing_low", "students_differing_high")


def as_json(state: Progress) -> dict[str, Any]:
    project, ledger = state.project, state.ledger
    return {
        "project": project.name,
        "scale": list(project.rubric.traits[0].scale.labels) if len(project.trait_ids) == 1 else None,
        **asdict(project.settings),
        "holdout": len(ledger.drawn),
        "sealed": state.design is designs.SEALED,
        **asdict(project.policy),
        "essays": state.counts.essays,
        "blank": state.counts.blank,
        "duplicates": state.counts.copies,
        "round": state.round.number,
        "round_open": state.round.is_open,
        "round_unread": state.round.unread,
        "skipped_by_all": list(state.round.stuck),
        "training_scores": state.training_scores,
        "holdout_scores": ledger.holdout_scores,
        "holdout_measured": state.holdout_measured,
        "holdout_set_aside": ledger.holdout_set_aside,
        "holdout_coded": len(ledger.coded_holdout),
        "rereads_waiting": state.rereads,
        "disputed": state.disputed,
        "embedding": state.embedding,
        "fitting": state.fitting,
        "error": state.error,
        "worker_restarts": len(state.worker_deaths),
        **_outlook(state),
        **_plan(state),
        **in_students(state.differences, state.is_all_by_hand),
        "pending": state.pending.total,
        "pending_blank": state.pending.students(Reason.BLANK),
        "pending_unreadable": state.pending.students(Reason.UNREADABLE),
        "pending_erased": state.pending.students(Reason.ERASED),
        "held": state.held,
        "queued": state.queued,
        "alerts": state.alerts,
        "warnings": [*advice.moved(state), *state.implausible, *state.start.shifts, *filter(None, [str(state.holdup)])],
        "shifts": state.start.shifts,
        "started_from": project.started_from,
        "task_column": project.task_column,
        "test": project.item and project.item.exam,
        "frozen": project.is_frozen,
        "settled": project.is_settled,
        "would_move": len(state.outdated) + len(state.overruled),
        **_figures(state.main),
        "traits": [
            {"name": each.name, "scale": list(each.labels), **_figures(each)} for each in state.qualities if each.labels
        ],
    }


def in_students(found: Differences | None, is_all_by_hand: bool) -> dict[str, Any]:
    """All are null until there are enough random reads."""
    if is_all_by_hand or (found and not found.by_machine):
        return dict.fromkeys(STUDENTS, 0) | {"machine_agreement": None}
    if found is None:
        return dict.fromkeys([*STUDENTS, "machine_agreement"])
    agreement = found.audit.agreement.value if found.audit else found.share.agreement
    return dict(zip(STUDENTS, [found.by_machine, *astuple(found.students)], strict=True)) | {
        "machine_agreement": agreement
    }


def in_decisions(marks: PassMarks, wrong: Wrong | None) -> dict[str, Any]:
    """The counts are of students. They are null with no pass mark, and until there are enough random reads."""
    names = ("wrong_decisions", "wrong_decisions_low", "wrong_decisions_high", "wrongly_passed", "wrongly_failed")
    counts = [*astuple(wrong.students), *wrong.each_way] if wrong else [None] * len(names)
    goal = {"pass_marks": list(marks.marks), "goal_wrong_decisions": round(100 * marks.wrong, 6) if marks else None}
    return goal | dict(zip(names, counts, strict=True))


def _figures(quality: Quality) -> dict[str, Any]:
    estimate = quality.qwk
    return {
        "holdout_qwk": estimate and estimate.value,
        "holdout_qwk_low": estimate and estimate.low,
        "holdout_qwk_high": estimate and estimate.high,
        "human_qwk": quality.human_qwk,
        "holdout_human_qwk": quality.holdout_human_qwk,
        "curve": [
            {
                "round": point.round,
                "model": point.model,
                "training_scores": point.training_scores,
                "qwk": point.qwk and point.qwk.value,
                "qwk_low": point.qwk and point.qwk.low,
                "qwk_high": point.qwk and point.qwk.high,
                "length_qwk": point.length_qwk,
            }
            for point in quality.curve
        ],
    }


def _outlook(state: Progress) -> dict[str, Any]:
    next_step = state.outlook.advice or Advice("train")
    return {
        "goal": state.bar,
        "budget": state.project.budget,
        "advice": advice.step(state),
        "lower_bound": next_step.bound,
        "enlarge_holdout_by": next_step.enlarge_by,
        "reads": state.outlook.made,
        "reads_needed": next_step.reads,
        "hours_saved": state.outlook.hours_saved if advice.saves_reads(state) else 0.0,
    }


def _plan(state: Progress) -> dict[str, Any]:
    planned = state.forecast
    project, (delivered, bound) = state.project, state.delivered or (None, None)
    return {
        "goal_of": state.project.goal_of,
        "goal_differ": round(100 * state.project.goal_differ, 6) or None,
        "saves_little": bool(planned and planned.saves_little),
        "all_by_hand": state.project.all_by_hand,
        "share_read": state.share_read,
        "delivered_qwk": delivered,
        "delivered_qwk_low": bound,
        "goal_on_total": project.goal_on_total,
        "traits_by_hand": [project.rubric.traits[at].name for at in project.traits_by_hand],
        "weak_traits": planned.weak_traits if planned else [],
        **in_decisions(project.pass_marks, state.differences.wrong if state.differences else None),
        "wrong_decisions_by_scorers": state.crossing if project.pass_marks else None,
        "scorers_off": [each.name for each in state.holdup.off],
        "reads_needed_low": planned and planned.needs.low,
        "reads_needed_high": planned and planned.needs.high,
    }
