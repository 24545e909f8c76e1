"""Replay known scores. Each function saves a report in the folder `out`, resumes there, and returns its tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from annotate.api.arguments import function
from annotate.api.caller import caller, source_of, tell, workers
from annotate.requests import workspace as requests
from annotate.services.simulating import earlier_model
from annotate.simulation import studies


@function(requests.Simulate)
def simulate(request: requests.Simulate) -> dict[str, pd.DataFrame]:
    """`model` and `strategies` each take one, a list, or a dict by name. A strategy is a function `(pool, n, rng)`."""
    start = earlier_model(source_of(request.start_from)) if request.start_from else None
    request = replace(request, jobs=workers(request).jobs)
    return _run("Simulating", partial(studies.simulate, request, source_of(request.essays, request), start, note=tell))


@function(requests.ReproduceSampling)
def reproduce_sampling(request: requests.ReproduceSampling) -> dict[str, pd.DataFrame]:
    return _run("Running the trials", partial(studies.reproduce_sampling, replace(request, jobs=workers(request).jobs)))


@function(requests.ReproduceMultitask)
def reproduce_multitask(request: requests.ReproduceMultitask) -> dict[str, pd.DataFrame]:
    return _run("Training", partial(studies.reproduce_multitask, request, note=tell))


def _run(title: str, study: Callable[..., studies.Result]) -> dict[str, pd.DataFrame]:
    with caller().bar(title) as progress:
        result = study(progress=progress)
    tell(*result.lines)
    return result.report.tables
