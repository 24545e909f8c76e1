"""Progress in plain words, and as the JSON that programs rely on."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from annotate.metrics.intervals import MIN_ESSAYS
from annotate.models import Recipe
from annotate.project import demo
from annotate.project.progress import ACCEPTABLE_QWK, Progress

WAY_OUT = "set it aside for the model (in a file of scores, write skip)."


def as_json(state: Progress) -> dict[str, Any]:
    estimate = state.qwk
    return {
        "project": state.project.name,
        "scale": list(state.project.rubric.scale.labels),
        **asdict(state.project.settings),
        "essays": state.counts.essays,
        "blank": state.counts.blank,
        "duplicates": state.counts.copies,
        "round": state.round.number,
        "round_open": state.round.is_open,
        "round_unread": state.round.unread,
        "skipped_by_all": list(state.round.stuck),
        "training_scores": state.training_scores,
        "holdout_scores": state.holdout_scores,
        "holdout_measured": state.holdout_measured,
        "holdout_set_aside": state.holdout_set_aside,
        "holdout_qwk": estimate and estimate.value,
        "holdout_qwk_low": estimate and estimate.low,
        "holdout_qwk_high": estimate and estimate.high,
        "human_qwk": state.human_qwk,
        "holdout_human_qwk": state.holdout_human_qwk,
        "embedding": state.embedding,
        "fitting": state.fitting,
        "error": state.error,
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
            for point in state.curve
        ],
    }


def as_text(state: Progress) -> str:
    lines = [
        f"{state.project.name}: {state.counts.essays:,} essays, {state.training_scores:,} training scores, "
        f"{state.holdout_scores} of {state.project.settings.holdout} holdout scores.",
        round_summary(state),
        quality(state),
        *(text for _, text in background_work(state)),
        *warnings(state),
    ]
    if state.qwk:
        lines += ["", "Round  Training scores   QWK   95% interval   Length alone"]
        lines += [
            f"{point.round:5}  {point.training_scores:15}  {point.qwk.value:5.2f}  "
            f"{point.qwk.low:5.2f} to {point.qwk.high:4.2f}  {point.length_qwk:13.2f}"
            for point in state.curve
            if point.qwk
        ]
    if state.confusion is not None:
        labels = list(state.project.rubric.scale.labels)
        matrix = pd.DataFrame(state.confusion, labels, labels)
        matrix["all"] = matrix.sum(axis=1)
        matrix.loc["all"] = matrix.sum()
        lines += ["", "Holdout essays by human score (rows) and machine score (columns):", matrix.to_string()]
    return "\n".join(lines)


def quality(state: Progress) -> str:
    """How good the model is, how sure that is, and what to do next."""
    if not state.curve:
        return "There is no model yet. The first is trained when round 1 has been scored."
    if state.project.settings.holdout == 0:
        return "Agreement is not estimable: this project has no holdout to measure the model on."
    if state.qwk is None:
        if state.holdout_measured < MIN_ESSAYS:
            return "Agreement is not estimable yet: too few holdout essays have been scored."
        return "Agreement is not estimable yet: every holdout score so far is the same."
    estimate, line = state.qwk, f"{ACCEPTABLE_QWK:.2f}"
    if estimate.low >= ACCEPTABLE_QWK:
        advice = f"The whole interval is above {line}, the usual bar. You can export, or score on to improve it."
    elif estimate.high < ACCEPTABLE_QWK:
        advice = f"The whole interval is below {line}, the usual bar. Do not rely on the machine's scores yet."
    else:
        advice = (
            f"The interval includes {line}, the usual bar, so it is too early to say. "
            "More rounds improve the model, and a larger holdout narrows the interval."
        )
    return (
        f"On {state.holdout_measured} holdout essays, the model agrees with your scorers at QWK {estimate.value:.2f} "
        f"(95% interval {estimate.low:.2f} to {estimate.high:.2f}). {advice}"
    )


def round_summary(state: Progress) -> str:
    round_ = state.round
    if round_.is_open:
        return f"Round {round_.number}: {round_.size - round_.unread} of {round_.size} essays scored."
    if state.is_training:
        return f"Training the model and picking round {round_.number + 1}."
    return "No essay is left to pick. The model scores the rest."


def background_work(state: Progress) -> list[tuple[float, str]]:
    """The share done of each slow job, and what it means."""
    reader = "encoder" if Recipe.parse(state.project.settings.model).embeds_with else "detector"
    in_use = Recipe.parse(state.curve[-1].model).name if state.curve else "gp"
    jobs = (
        (state.embedding, f"The {reader} has read {{:.0%}} of the essays. Until it is done, rounds use gp alone."),
        (
            state.fitting,
            f"A network is {{:.0%}} trained. Until it is ready, rounds go on with the last model, {in_use}.",
        ),
    )
    return [(share, text.format(share)) for share, text in jobs if share is not None]


def warnings(state: Progress) -> list[str]:
    found = [state.error] if state.error else []
    if state.project.name == demo.NAME:
        found.append("This demo's essays are model-written and model-labelled. Its figures say nothing about quality.")
    if stuck := state.round.stuck:
        found.append(f"Every scorer skipped {', '.join(stuck)}. Score it yourself, or {WAY_OUT}")
    elif blocking := state.round.blocking:
        waiting = state.holdout_scores - state.holdout_measured
        found.append(
            f"{waiting} holdout scores cannot count until {blocking[0]} is scored. Have it scored, or {WAY_OUT}"
        )
    if state.holdout_set_aside:
        found.append(f"Holdout essays left out because nobody could score them: {state.holdout_set_aside}.")
    return found
