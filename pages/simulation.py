"""Try models and strategies on essays whose scores are already known."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import streamlit as st

from annotate.domain import Scale
from annotate.engine import learner
from annotate.engine.models import MODELS, Recipe
from annotate.engine.selection import STRATEGIES
from annotate.errors import AnnotateError
from annotate.files import Table
from annotate.files.columns import text_candidates
from annotate.files.corpora import Dataset, read_datasets
from annotate.files.reading import read_export
from annotate.files.table import SCORE_NAMES
from annotate.services import simulating
from annotate.simulation import comparison, summary, whole_plan
from annotate.simulation.signals import with_and_without
from annotate.simulation.whole_plan import Rehearsals
from annotate.web import charts, editors, outcomes, server, session, uploading, widgets
from annotate.web.forms import Form

session.lead()
KEY = "scored-file"
store = server.store()


def ask_and_start(table: Table) -> None:
    form = Form(f"simulation-{uploading.identity(KEY)}")
    columns: dict[str, Any] = {"choices": range(len(table.columns)), "format_func": table.columns.__getitem__}

    def column(label: str, guesses: list[int]) -> int | None:
        return form.choice(label, label, stored=guesses[0] if len(guesses) == 1 else None, **columns)

    with st.container(horizontal=True):
        text = column("Essay column", text_candidates(table))
        score = column("Score column", table.named(SCORE_NAMES))
        scale = form.text("scale", "Scale", placeholder="Found by itself, if scores are numbers")
    outside = form.several("signals", "Signal columns to try", placeholder="None", width=420, **columns)
    question = st.radio("What to find out", list(QUESTIONS), horizontal=True)
    start_with = QUESTIONS[question](form)

    def start() -> str:
        if text is None or score is None:
            raise AnnotateError(f"Choose the {'essay' if text is None else 'score'} column above, and start again.")
        [dataset] = read_datasets(table, text, score, Scale.parse(scale) if scale.strip() else None, None, outside)
        start_with(dataset)
        return f"Started. {dataset}"

    outcomes.button("Start simulation", start, primary=True)


def ask_for_comparison(form: Form) -> Callable[[Dataset], int]:
    with st.container(horizontal=True):
        models = st.multiselect("Models", list(MODELS), [learner.DEFAULT_MODEL])
        others = [name for name in STRATEGIES if name != "random"]
        strategies = st.multiselect("Strategies to set against random", others, [learner.DEFAULT_STRATEGY])
    with st.container(horizontal=True):
        sizes = form.text("sizes", "Training sizes", placeholder=", ".join(map(str, comparison.DEFAULT_SIZES)))
        batch_size = form.number("batch", "Batch size", learner.DEFAULT_BATCH_SIZE)
        runs = form.number("runs", "Runs", comparison.DEFAULT_RUNS, help="Each has its own random holdout.")

    def start(dataset: Dataset) -> int:
        recipes, steps = with_and_without(models, [dataset]), comparison.parse_sizes(sizes, [dataset])
        asked = comparison.Plan(recipes, ["random", *strategies], steps, batch_size(), runs())
        return simulating.start(store, dataset, asked)

    return start


def ask_for_whole_plan(form: Form) -> Callable[[Dataset], int]:
    usual = Rehearsals()
    with st.container(horizontal=True):
        models = st.multiselect("Models", [name for name in MODELS if not Recipe.parse(name).is_slow], usual.models)
        strategies = st.multiselect("Strategies", list(STRATEGIES), usual.strategies)
    goal = editors.edit_goal(form, editors.OF_A_PROJECT, usual.goal)
    with st.container(horizontal=True):
        budget = form.number("budget", "Budget, in reads", None, empty=0, placeholder="No limit")
        batch_size = form.number("batch", "Batch size", usual.batch_size)
        runs = form.number("runs", "Runs", usual.runs, help="Each is a project in a new random order.")

    def start(dataset: Dataset) -> int:
        asked = Rehearsals(
            with_and_without(models, [dataset]),
            strategies,
            budget=budget() or None,
            batch_size=batch_size(),
            runs=runs(),
            **goal(),
        )
        return simulating.start(store, dataset, asked)

    return start


QUESTIONS = {"Which strategy is best": ask_for_comparison, "How many reads a whole project takes": ask_for_whole_plan}


def whole_plan_results(simulation_id: int) -> None:
    runs, rounds = (simulating.table(store, simulation_id, name) for name in ("runs", "rounds"))
    widgets.notice("\n".join(whole_plan.conclusions(runs)))
    st.dataframe(whole_plan.readable(runs), hide_index=True)
    st.subheader("Quality against reads", anchor=False)
    for name, own in whole_plan.by_setting(rounds):
        st.text(name)
        charts.show(whole_plan.quality_by_reads, own, runs)
    st.caption(f"{whole_plan.LINES} {whole_plan.TERMS}")
    downloads(simulation_id, simulating.PLAN_DOWNLOADS)


def downloads(simulation_id: int, labels: dict[str, str]) -> None:
    widgets.links({f"/simulations/{simulation_id}/{name}": label for name, label in labels.items()})


def results(simulation_id: int) -> None:
    curves = simulating.table(store, simulation_id, "curves")
    best = comparison.best_model(simulating.table(store, simulation_id, "trials"))
    widgets.notice("\n".join([*best, *comparison.conclusions(curves)]))
    charts.show(summary.learning_curves, curves)
    st.caption(comparison.INTERVALS)
    if not (savings := comparison.readable_savings(summary.reads_saved(curves))).empty:
        st.subheader("Reads saved against random", anchor=False)
        st.dataframe(savings.iloc[:, 1:], hide_index=True)
        st.caption(comparison.SAVED)
    st.dataframe(comparison.readable_curves(curves), hide_index=True)
    downloads(simulation_id, simulating.DOWNLOADS)


@session.refreshed(2)
def simulations() -> None:
    every = {simulation.id: (simulation, job) for simulation, job in simulating.listing(store)}
    if not every:
        st.caption("Results appear here. A simulation goes on if you leave this page, and does not hold up scoring.")
        return
    names = {
        number: f"{number}. {simulation.name}, {datetime.fromtimestamp(simulation.created_at, UTC):%Y-%m-%d %H:%M} UTC"
        for number, (simulation, _) in every.items()
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Simulation", list(every), format_func=names.__getitem__, key=f"simulation-{max(every)}")
        job = every[chosen][1]
        if st.button("Stop and delete" if job.pending else "Delete"):
            simulating.delete(store, chosen)
            st.rerun()
    if job.pending:
        st.progress(job.progress, "Waiting to start" if job.state == "waiting" else f"Running: {job.progress:.0%}")
        if job.state == "waiting" and job.error:
            widgets.notice(f"{job.error}\nThe simulation will try again by itself.", "warning")
    elif job.error:
        widgets.notice(job.error, "error")
    else:
        with widgets.showing_errors():
            show = whole_plan_results if simulating.is_of_whole_plan(store, chosen) else results
            show(chosen)


session.top_line("Simulation")
st.write("Have essays that are already scored? Replay them, to see how many hand scores a task like theirs needs.")
if source := uploading.table("A table with an essay and its score in each row", KEY):
    with widgets.showing_errors():
        ask_and_start(read_export(source))
simulations()
