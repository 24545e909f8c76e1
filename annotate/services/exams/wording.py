"""A test's progress in plain words, as a table, and as the JSON that programs rely on."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

from annotate.domain import GUARD_ALONE, spelled
from annotate.engine.planning import forecast, standard
from annotate.errors import some
from annotate.files import Sheet
from annotate.services.exams.roll import item_of
from annotate.services.exams.standing import ExamProgress, ItemState
from annotate.services.exports import demo_label
from annotate.services.progress import advice, status_json
from annotate.services.progress.advice import as_range, too_small
from annotate.services.progress.next_step import Do, Step, counted, for_appeals, for_holdup
from annotate.services.progress.status_text import TO_RESCORE, alert_notes
from annotate.services.reads.differences import decisions_in_words
from annotate.services.reads.forecast import saves_little


def next_step(now: ExamProgress) -> Step:
    busiest = max(now.items, key=lambda item: (item.to_read, item.second_reads))
    if item := next((item for item in now.items if item.is_stuck), None):
        sentence = f"Nobody on the team can score an answer to {item.name}, so it is up to you."
        return Step("Needs you", sentence, "Open the item", Do.OPEN_ITEM, item.project.id)
    if appeals := sum(item.appeals for item in now.items):
        return for_appeals(appeals, sum(item.unread_appeals for item in now.items))
    if item := next((item for item in now.items if item.key_points_waiting), None):
        sentence = f"{item.name}: {item.key_points_waiting[0]}"
        return Step("Needs you", sentence, "Open the key points", Do.KEY_POINTS, item.project.id)
    if item := next((item for item in now.items if item.unread_confirmations), None):
        return Step("Needs you", f"{item.name}: {item.unread_confirmations[0]}", "See the scorers", Do.SCORERS)
    if (held := now.held_up) and (held[0].holdup.off or not (now.to_read or now.is_working)):
        return for_holdup(held[0].holdup, f"{held[0].name}: ")
    if now.to_read:
        step = Step(
            "Audit" if now.exam.audit else "Scoring", _on_the_way(now), "Score answers", Do.SCORE, busiest.project.id
        )
        quicker = [item for item in now.items if item.groups_are_quicker]
        return step.offering_groups(quicker[0].project.id, some([item.name for item in quicker])) if quicker else step
    if now.is_working and not (now.is_frozen or now.is_settled):
        sentence = "The models are learning and picking the next answers, which takes a moment."
        return Step("Learning", sentence, "Score answers", Do.SCORE, busiest.project.id)
    if not now.is_ready and not now.is_frozen:
        return _short_of_the_goal(now)
    if now.overturned:
        return Step("Needs you", _overturned(now), "See the audit", Do.FINISH)
    if not now.is_ready and not now.is_settled:
        sentence = "The test was frozen short of its goal. Reopen it to read on, or set a goal that its models meet."
        return Step("Needs you", sentence, "See the choices", Do.FINISH)
    if now.outdated and not now.is_frozen:
        sentence = f"The models have learned more, and would change {counted(now.outdated, 'score')}."
        return Step("Needs you", sentence, "See whose", Do.FINISH)
    start = "The test is frozen" if now.is_frozen else "The scores meet your goal"
    if now.is_spent and (waiting := sum(item.waiting for item in now.items)):
        sentence = f"{start}, but the budget is spent, and more reads are needed to score {counted(waiting, 'answer')}."
        return Step("Needs you", sentence, "Raise the budget", Do.RAISE_BUDGET)
    if any(item.blank for item in now.items):
        sentence = f"{start}, but {missing_answers(now)}, so some students have no total."
        return Step("Nearly done", sentence, "Say what they count for", Do.SCORE_BLANKS)
    if item := next((item for item in now.items if item.unreadable or item.second_reads or item.waiting), None):
        sentence = f"{start}, but {item.name} has answers that still wait for a read or a score."
        return Step("Nearly done", sentence, "Open the item", Do.OPEN_ITEM, item.project.id)
    if now.is_frozen:
        return Step("Finished", "The test is frozen, and its scores are final.", "Download the scores", Do.DOWNLOAD)
    return Step("Ready", f"{start}.", "Download the scores", Do.DOWNLOAD)


def _overturned(now: ExamProgress) -> str:
    return (
        f"The audit shows that the machine's scores miss the goal on {', '.join(now.overturned)}. Reopen, and people "
        "will read the riskiest."
    )


def _on_the_way(now: ExamProgress) -> str:
    waiting = f"{counted(now.to_read, 'answer')} in {counted(sum(bool(item.to_read) for item in now.items), 'item')}"
    if now.is_frozen or now.is_settled:
        return f"The models have stopped learning, and people still have to read {waiting}."
    if now.exam.budget and _likely_reads(now) > now.exam.budget:
        return f"{too_small(now.exam.budget)} Raise it, or score the {waiting} that it pays for now."
    if now.needs is None or not now.reads or now.needs.high <= now.to_read:
        return (
            f"Keep scoring: this round has {waiting} to go."
            if now.reads
            else f"Start scoring: the first round has {waiting}."
        )
    return f"Keep scoring: about {as_range(now.needs)} more reads, and the models can take the rest."


def _likely_reads(now: ExamProgress) -> int:
    """In all. Before there is a forecast, the fewest that a lucky test would take."""
    if all(item.project.all_by_hand for item in now.items):
        return sum(item.texts for item in now.items)
    if now.needs:
        return now.reads + now.needs.likely
    return sum(forecast.before_reading(item.texts, item.project.aim, are_short_answers=False).low for item in now.items)


def _short_of_the_goal(now: ExamProgress) -> Step:
    if now.is_spent:
        sentence = "The budget of reads is spent, and the scores have not yet been shown to be good enough."
        return Step("Needs you", sentence, "Raise the budget", Do.RAISE_BUDGET)
    if item := next((item for item in now.items if item.error or not item.has_own_goal_met), None):
        return Step(
            "Needs you",
            f"No round is open, and {item.name} is not ready.",
            "Open the item",
            Do.OPEN_ITEM,
            item.project.id,
        )
    sentence = (
        "The goal is not shown, and what is left was set aside, is in a frozen item, or is past an item's own budget."
    )
    return Step("Needs you", sentence, "See the settings", Do.RAISE_BUDGET)


def missing_answers(now: ExamProgress) -> str:
    """Empty once the lead has said what they count for."""
    blank, gaps = sum(item.blank for item in now.items), 0 if now.exam.missing_is_lowest else now.gaps
    said = [f"{counted(blank, 'answer')} {'is' if blank == 1 else 'are'} blank"] if blank else []
    said += [f"{counted(gaps, 'student')} {'lacks' if gaps == 1 else 'lack'} a score from elsewhere"] if gaps else []
    return " and ".join(said)


def goal_of(now: ExamProgress) -> str:
    aims = {item.project.aim for item in now.items}
    of_items = "each item's own" if len(aims) > 1 else f"{standard.name_of(now.items[0].project.aim)} on each item"
    if not now.exam.aims_at_total:
        return of_items
    of_total = advice.of_the_total(now.exam.goal, now.exam.pass_marks)
    return of_total if GUARD_ALONE in aims else f"{of_total}, and {of_items}"


def students(now: ExamProgress) -> str:
    """Empty until every item that is not all read has enough random reads. A student counts once for each item."""
    if (found := _in_answers(now)) is None:
        return ""
    by_machine, differing, low, high = found
    if not by_machine:
        return "No answer has a machine score."
    start = "The machine scores" if now.is_ready or now.is_settled else "As things stand, the machine would score"
    return (
        f"{start} {counted(by_machine, 'answer')}. You would give another score to about {differing:,} of them "
        f"({low:,} to {high:,})." + (f" {decisions_in_words(now.wrong, now.exam.pass_marks)}" if now.wrong else "")
    )


def _in_answers(now: ExamProgress) -> tuple[int, int, int, int] | None:
    """The answers that the machine scores, those that would differ, and a range that adds up the items' ends."""
    counts = [
        (item.differences.by_machine, *astuple(item.differences.students)) for item in now.items if item.differences
    ]
    is_known = all(item.differences or item.has_own_goal_met or item.is_unscorable for item in now.items)
    by_machine, differing, low, high = map(sum, zip((0, 0, 0, 0), *counts, strict=True))
    return (by_machine, differing, low, high) if is_known else None


def little_saved(now: ExamProgress) -> str:
    names = [
        item.name
        for item in now.items
        if item.differences and item.needs and not item.has_own_goal_met and not item.project.all_by_hand
        if saves_little(item.reads, item.needs.likely, item.texts)
    ]
    if not names or now.exam.goal or now.is_frozen:
        return ""
    return f"The machine will save little on {', '.join(names)}. Each item's page names what could help."


def figures(now: ExamProgress) -> str:
    """Empty until the plan has judged the total."""
    found, verdict = now.figures, now.exam.verdict
    if found is None or verdict is None:
        return ""
    machine = found.machine.text("{:.3f}") if found.machine else "not estimable"
    loss = found.scorers_loss
    scorers = f" That includes your scorers' own error. Without it, as the goal has it, the bound is {found.bound:.3f}."
    return (
        f"The total's delivered QWK is {found.delivered - loss:.3f}, and at least {found.bound - loss:.3f} with 95% "
        f"confidence.{scorers * bool(loss)} Its machine QWK is {machine}, on {verdict.random_students:,} random "
        "students whose answers were all read."
        + f" The totals keep about {found.gap_kept or 0:.0%} of a gap between classes."
        * (found.gap_kept is not None)
    )


def state_of(item: ItemState, now: ExamProgress) -> str:
    if item.to_read:
        return f"{item.to_read:,} to read"
    if item.project.is_frozen:
        return "Frozen"
    if item.is_training:
        return "Learning"
    if item.holdup or not item.has_own_goal_met:
        return "Needs you"
    return "Waiting" if now.exam.aims_at_total and not now.is_ready else "Ready"


def items_table(now: ExamProgress) -> Sheet:
    rows = []
    for item in now.items:
        found = item.figures
        qwks = [f"{found.machine.value:.2f}", f"{found.delivered:.2f}"] if found else ["–", "–"]
        own = item.differences
        differing = f"{own.students.value:,} of {own.by_machine:,}" if own else "–"
        weight = spelled(item_of(item.project).weight)
        rows.append([item.name, state_of(item, now), weight, f"{item.reads:,}", differing, *qwks])
    rows += [[name, "Scored elsewhere", spelled(weight), *"––––"] for name, weight in now.exam.scored_items.items()]
    return Sheet(["Item", "State", "Weight", "Reads", "Would differ", "Machine QWK", "Delivered QWK"], rows)


def warnings(now: ExamProgress) -> Iterator[str]:
    if any(item.project.goal_moved for item in now.items) and not (now.is_ready or now.is_frozen):
        yield advice.MOVED.format("test", " on each item")
    for item in now.items:
        yield from (
            f"{item.name}: {text}"
            for text in (
                item.error,
                *item.shifts,
                *item.key_points_waiting,
                *item.unread_confirmations,
                str(item.holdup),
            )
            if text
        )
    if now.outdated:
        yield f"Scores that the newest model, or a later read, would change: {now.outdated:,}. {TO_RESCORE}"
    if not any(item.blank for item in now.items):
        yield from _no_total(now)
    if demo_label.is_demo(now.exam.name):
        yield demo_label.CAUTION


def _no_total(now: ExamProgress) -> Iterator[str]:
    verdict = now.exam.verdict
    if verdict and verdict.no_total and not now.exam.missing_is_lowest and not (now.is_working or now.to_read):
        yield (
            f"Students with no total, as an answer is missing or has a condition code: {verdict.no_total:,}. To count "
            "those answers as the lowest score, say so in the test's Settings or with `annotate blanks`."
        )


def about_the_totals(now: ExamProgress) -> Iterator[str]:
    """For whoever takes them away."""
    if now.overturned:
        yield _overturned(now)
    elif not now.is_ready:
        yield "The goal is not met yet. Until it is, the machine gives no new score, so students may have no total."
    if waiting := sum(item.waiting for item in now.items):
        yield f"Answers with no score yet, whose students have no total: {waiting:,}."
    if missing := missing_answers(now):
        advice = "Say what those count for, in the test's Settings or with `annotate blanks`."
        yield f"Some students have no total, as {missing}. {advice}"
    else:
        yield from _no_total(now)


def as_text(now: ExamProgress) -> str:
    table = items_table(now)
    rows = [list(map(str, row)) for row in (table.columns, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    budget = f" of a budget of {now.exam.budget:,}" if now.exam.budget else ""
    lines = [
        f"{now.exam.name}: {counted(now.students, 'student')}, {counted(now.reads, 'read')}{budget}.",
        f"The goal is {goal_of(now)}.",
        *alert_notes(now.alerts),
        *filter(None, [next_step(now).sentence, students(now), little_saved(now), figures(now), *warnings(now)]),
        "",
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
    ]
    return "\n".join(lines)


def as_json(now: ExamProgress) -> dict[str, Any]:
    """Keys are only ever added."""
    exam, found, needs = now.exam, now.figures, now.needs
    machine = found.machine if found else None
    is_going_on = bool(now.to_read) or now.is_working
    return {
        "test": exam.name,
        "students": now.students,
        "goal": exam.goal,
        "goal_of": "total" if exam.goal else "items",
        "budget": exam.budget,
        "advice": "ready" if now.is_ready else "train" if is_going_on else "held" if now.held_up else "unreachable",
        **status_json.in_decisions(exam.pass_marks, now.wrong),
        "scorers_off": sorted({each.name for item in now.items for each in item.holdup.off}),
        "gap_kept": found and found.gap_kept,
        "reads": now.reads,
        "round_unread": now.to_read,
        "reads_needed": needs and needs.likely,
        "reads_needed_low": needs and needs.low,
        "reads_needed_high": needs and needs.high,
        **dict(zip(status_json.STUDENTS, _in_answers(now) or [None] * 4, strict=True)),
        "delivered_qwk": found and found.delivered - found.scorers_loss,
        "delivered_qwk_low": found and found.bound - found.scorers_loss,
        "machine_qwk": machine and machine.value,
        "machine_qwk_low": machine and machine.low,
        "machine_qwk_high": machine and machine.high,
        "pending_blank": sum(item.blank for item in now.items),
        "missing_is_lowest": exam.missing_is_lowest,
        "alerts": now.alerts,
        "frozen": now.is_frozen,
        "settled": now.is_settled,
        "would_move": now.outdated,
        "warnings": list(warnings(now)),
        "items": [
            {
                "item": item.name,
                "project": item.project.name,
                "weight": float(item_of(item.project).weight),
                "state": state_of(item, now),
                "reads": item.reads,
                "round_unread": item.to_read,
                "goal_of": item.project.goal_of,
                **status_json.in_students(item.differences, item.has_own_goal_met and not item.differences),
                "machine_qwk": item.figures and item.figures.machine.value,
                "delivered_qwk": item.figures and item.figures.delivered,
            }
            for item in now.items
        ],
        "scored_elsewhere": {name: float(weight) for name, weight in exam.scored_items.items()},
    }
