"""Progress in plain words."""

from datetime import datetime

import pandas as pd

from annotate.engine.metrics import MIN_ESSAYS
from annotate.engine.models import Recipe
from annotate.engine.planning.plan import MIN_SAMPLE
from annotate.errors import option, some
from annotate.services.delivery.auditing import AUDIT
from annotate.services.exports import demo_label
from annotate.services.progress import advice
from annotate.services.progress.next_step import for_appeals
from annotate.services.progress.state import Progress
from annotate.services.reads import Quality, Reason

# A longer scale would not fit across a terminal.
MAX_MATRIX_POINTS = 31
TO_RESCORE = "See who under Results, Finish, or with `annotate rescore`, and their scores change if you agree."
TO_KEY_POINTS = "That is under Settings, Key points, or in `annotate points`."
TO_MEND_A_SCORER = "For a scorer who is off, `annotate team` has {} and {}."
WAY_OUT = "set it aside for the model (in a file of scores, write skip)."


def as_text(state: Progress) -> str:
    to_group = (
        f"It is quicker to score these answers in groups. `annotate batch` lists them with {option('in_groups')}."
    )
    to_try = f"{advice.FIRST_READER} For that, run `annotate llm` with {option('trial')}."
    to_use_reader = f"To use it, run `annotate configure` with {option('model')} gp-reader."
    lines = [
        f"{state.project.name}: {state.counts.essays:,} essays, {state.training_scores:,} training scores, "
        f"{holdout_count(state)}.",
        round_summary(state),
        *alert_notes(state.alerts),
        *filter(
            None,
            [advice.students(state), advice.in_figures(state), little_saved(state), in_groups(state), state.confirmed],
        ),
        *[f"{for_appeals(state.appeals, state.unread_appeals).sentence} `annotate appeal` lists them."]
        * bool(state.appeals),
        *[f"{advice.weak_traits(state)} For that, `annotate goal` has {option('by_hand')}, and {option('of')} total."]
        * bool(advice.weak_traits(state)),
        *[TO_MEND_A_SCORER.format(option("withdraw"), option("adjust"))] * bool(state.holdup.off),
        *[to_try] * bool(little_saved(state) and not state.has_language_model),
        *[to_group] * bool(state.forecast and state.forecast.groups_are_quicker),
        *filter(None, [quality(state), state.start.agreement, advice.effort(state)]),
        *([f"{state.reader_offer} {to_use_reader}"] if state.reader_offer else []),
        *(text for _, text in background_work(state)),
        *warnings(state),
    ]
    for each in state.qualities:
        tables = _tables(each)
        lines += ["", f"{each.name}:", *tables[1:]] if tables and len(state.qualities) > 1 else tables
    return "\n".join(lines)


def little_saved(state: Progress) -> str:
    return advice.little_saved(state, state.forecast) if state.forecast else ""


def in_groups(state: Progress) -> str:
    """Only a blind second read can show whether a group swayed its scorer."""
    if not (cases := state.ledger.grouped):
        return ""
    checked = [(case.first, case.independent[1]) for case in cases if len(case.independent) > 1]
    differing = sum((first.points, first.code) != (second.points, second.code) for first, second in checked)
    count = f"Answers scored in groups: {len(cases):,}."
    if not checked:
        return f"{count} No second read has checked those yet."
    return f"{count} A blind second read gave another score to {differing:,} of {len(checked):,}."


def holdout_count(state: Progress) -> str:
    return state.design.holdout_count(state.ledger)


def alert_notes(alerts: int) -> list[str]:
    return [f"Essays that may disclose harm: {alerts:,}. `annotate alerts` lists them."] if alerts else []


def _tables(quality: Quality) -> list[str]:
    lines = []
    if quality.qwk:
        lines += ["", "Round  Training scores   QWK   95% interval   Length alone"]
        lines += [
            f"{point.round:5}  {point.training_scores:15}  {point.qwk.value:5.2f}  "
            f"{point.qwk.low:5.2f} to {point.qwk.high:4.2f}  {point.length_qwk:13.2f}"
            for point in quality.curve
            if point.qwk
        ]
    if quality.human_qwk is not None:
        lines += ["", f"Scorers agree with each other at QWK {quality.human_qwk:.3f}."]
    if quality.confusion is not None and len(quality.labels) <= MAX_MATRIX_POINTS:
        matrix = pd.DataFrame(quality.confusion, list(quality.labels), list(quality.labels))
        matrix["all"] = matrix.sum(axis=1)
        matrix.loc["all"] = matrix.sum()
        lines += ["", "Holdout essays by human score (rows) and machine score (columns):", matrix.to_string()]
    return lines


def traits_table(state: Progress) -> pd.DataFrame:
    rows = [
        (
            each.name,
            each.qwk.text("{:.2f}") if each.qwk else "–",
            f"{each.curve[-1].length_qwk:.2f}" if each.qwk else "–",
            "–" if each.human_qwk is None else f"{each.human_qwk:.2f}",
        )
        for each in state.qualities
    ]
    return pd.DataFrame(rows, columns=["Trait", "Holdout QWK", "Length alone", "Scorer with scorer"])


def quality(state: Progress) -> str:
    """How good the model is, and how sure that is."""
    weakest = state.weakest
    if not weakest.curve and state.is_training and state.training_scores:
        return "A model is being trained."
    if not weakest.curve:
        return "There is no model yet. One is trained when a round has been scored."
    if state.forecast and (both := advice.figures(state, state.forecast)):
        return both
    if state.project.settings.holdout == 0 and not state.forecast:
        return "Agreement is not estimable: this project has no holdout to measure the model on."
    if weakest.qwk is None:
        if state.holdout_measured < (MIN_SAMPLE if state.forecast else MIN_ESSAYS):
            return (
                "Agreement is not estimable yet: too few holdout essays have been scored"
                + " twice" * state.project.policy.reads_twice
                + "."
            )
        return "Agreement is not estimable yet: every holdout score so far is the same."
    estimate = weakest.qwk
    where = (
        f" on its weakest trait, {weakest.name},"
        if len(state.qualities) > 1 and not state.project.goal_on_total
        else ""
    )
    return (
        f"On {state.holdout_measured} holdout essays, the model agrees with your scorers{where} "
        f"at QWK {estimate.value:.2f} (95% interval {estimate.low:.2f} to {estimate.high:.2f})."
    )


def round_summary(state: Progress) -> str:
    round_ = state.round
    if round_.is_open:
        name = "Audit" if round_.strategy == AUDIT else f"Round {round_.number}"
        return f"{name}: {round_.size - round_.unread} of {round_.size} essays scored."
    if state.project.is_frozen:
        left = state.audit.size - state.audit.read
        again = f" Audit essays with no score: {left:,}. Draw the audit again, at the same size, to serve them."
        return "The model is frozen, so no round is open." + again * bool(left)
    if state.outlook.is_spent:
        return "The budget is spent, so no round is open."
    if state.is_training:
        return f"Training the model and picking round {round_.number + 1}."
    if state.forecast and state.forecast.waits_for_total:
        return "This item waits for the test's other items, so no round is open."
    if state.forecast and state.forecast.is_ready and not state.is_all_by_hand:
        return f"No round is open. {state.holdup}" if state.holdup else "The goal is met, so no round is open."
    return "No essay is left to read, so no round is open."


def background_work(state: Progress) -> list[tuple[float, str]]:
    """The share done of each slow job, and what it means."""
    reader = "encoder" if Recipe.parse(state.project.settings.model).signals else "detector"
    curve = state.main.curve
    in_use = f"{Recipe.parse(curve[-1].model).name} on {curve[-1].training_scores:,} scores" if curve else "gp"
    jobs = (
        (state.embedding, f"The {reader} has read {{:.0%}} of the essays. Until it is done, rounds use gp alone."),
        (
            state.fitting,
            f"A network is {{:.0%}} trained. Until it is ready, rounds and exports use {in_use}.",
        ),
    )
    return [(share, text.format(share)) for share, text in jobs if share is not None]


def warnings(state: Progress) -> list[str]:
    found = [state.error] if state.error else []
    found += [*advice.moved(state), *advice.overturned(state.differences)]
    if deaths := state.worker_deaths:
        found.append(
            f"A background worker stopped at {datetime.fromtimestamp(deaths[-1]):%H:%M}, and was restarted. No score "
            f"is lost. Stops in the last hour: {len(deaths):,}. If they go on, check the server's memory, disk and log."
        )
    if demo_label.is_demo(state.project.title):
        found.append(demo_label.CAUTION)
    if stuck := state.round.stuck:
        found.append(
            f"Nobody on the team can score {some(stuck)}: each skipped it, or has read it before. "
            f"Score it yourself under Essays, or {WAY_OUT}"
        )
    found += about_the_holdout(state)
    return [*found, *state.start.shifts, *state.implausible, *state.scorer_warnings, *unsettled(state)]


def about_the_holdout(state: Progress) -> list[str]:
    found = []
    if (blocking := state.round.blocking) and not state.round.stuck:
        waiting = state.ledger.holdout_scores - state.holdout_measured
        found.append(
            f"{waiting} holdout scores cannot count until {blocking[0]} is scored. Have it scored, or {WAY_OUT}"
        )
    if set_aside := state.ledger.holdout_set_aside:
        found.append(f"Holdout essays left out because they were set aside or erased: {set_aside}.")
    if coded := state.ledger.coded_holdout:
        found.append(f"Holdout essays left out because they got a condition code: {len(coded)}.")
    return found


def unsettled(state: Progress) -> list[str]:
    """Scores that are missing, or may still change."""
    found = [f"{waiting} {TO_KEY_POINTS}" for waiting in state.key_points_waiting]
    if blank := state.pending.students(Reason.BLANK):
        found.append(f"Blank essays with no score: {blank:,}. Give them the lowest score or a code, all at once.")
    unread = [entry.name for entry in state.pending.entries[Reason.UNREADABLE]]
    if unread:
        found.append(
            f"Submissions that cannot be read in full: {len(unread):,} ({some(unread)}). Open each, and score it."
        )
    if erased := [entry.name for entry in state.pending.entries[Reason.ERASED]]:
        found.append(
            f"Essays that were erased before they had a score: {len(erased):,} ({some(erased)}). Regrade each."
        )
    if state.audit.second_reads:
        found.append(f"Audit essays that wait for another person's read: {state.audit.second_reads:,}.")
    if state.held:
        found.append(f"Flagged essays that stay pending until they are read or released: {state.held:,}.")
    if aside := [entry.name for entry in state.pending.entries[Reason.SET_ASIDE]]:
        found.append(f"Essays that were set aside, and need a person's score: {len(aside):,} ({some(aside)}).")
    if state.still_to_score:
        budget = " The budget is spent, so raise it." * bool(state.waiting_for_budget)
        found.append(
            f"Essays with no score yet, as they came late or lost their read: {state.still_to_score:,}. People read "
            f"those on which the machine is not shown to be good enough.{budget}"
        )
    if state.outdated:
        found.append(
            f"Students who keep an earlier model's score, though the newest gives another: {len(state.outdated):,}. "
            f"The figures here are the newest's. {TO_RESCORE}"
        )
    if state.overruled:
        found.append(
            f"Students whom a person scored otherwise after the freeze: {len(state.overruled):,}. {TO_RESCORE}"
        )
    if single := state.pending.students(Reason.TRAIT):
        found.append(f"Essays that wait for a person to score {advice.by_hand(state.project)}: {single:,}.")
    if state.queued:
        found.append(f"Essays that are pending in the review queue: {state.queued:,}.")
    if state.unfinished:
        found.append(f"Hand-scored essays that are pending, for a second read or adjudication: {state.unfinished:,}.")
    if state.disputed:
        found.append(
            f"Essays whose reads are too far apart: {state.disputed:,}. Settle them under Team, Disputes. "
            f"Until then they are resolved by the rule ({state.project.policy.resolution})."
        )
    return found


def about_machine_scores(state: Progress) -> list[str]:
    found = [*state.implausible, *state.start.shifts]
    if advice.step(state) == "held":
        waiting = state.pending.students(Reason.GOAL)
        return [
            f"Not ready. {state.holdup}" + f" Students with no score until then: {waiting:,}." * bool(waiting),
            *found,
        ]
    if state.holdup.off:
        found.append(str(state.holdup))
    if overturned := advice.overturned(state.differences):
        return [*overturned, *found]
    if (waiting := state.pending.students(Reason.GOAL)) and advice.step(state) != "ready":
        estimate = " Their machine_score is an estimate, and no grade." * bool(state.version)
        return [f"Students with no score, as the goal is not met yet: {waiting:,}.{estimate}", *found]
    if state.project.is_out and advice.step(state) != "ready" and not state.is_all_by_hand:
        return ["The goal is not shown to be met now. The machine's scores that went out earlier stay.", *found]
    return found


def export_warnings(state: Progress) -> list[str]:
    checking = state.screening is not None and state.project.holds_flagged
    first = [state.error, "Essays are pending until they have been checked for flags." if checking else None]
    return [
        *filter(None, first),
        *about_machine_scores(state),
        *(text for _, text in background_work(state)),
        *unsettled(state),
    ]
