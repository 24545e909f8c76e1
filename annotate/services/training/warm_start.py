"""A project that starts from an earlier model: making that model of a table, and checking it on fresh reads."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from annotate.domain import Project, resolution
from annotate.engine import learner
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.metrics import Estimate, qwk_interval
from annotate.engine.models import storage
from annotate.engine.models.base import Model
from annotate.engine.models.signals.attached import Earlier
from annotate.engine.models.signals.base import Signal
from annotate.engine.screening.copies import writers_of
from annotate.engine.screening.screen import Screens
from annotate.engine.sharing import CommonWording, shareable, shareable_screens
from annotate.files import Source
from annotate.files.rubrics import rubric_toml
from annotate.services.reads import Ledger, prompts
from annotate.services.training import predictions, saved_model, shifts
from annotate.services.training.saved_model import About, Saved
from annotate.services.training.shifts import Profile
from annotate.store import Store, essays, projects, starts
from annotate.store.starts import Findings


def prepare(store: Store, project: Project) -> None:
    """If the project began with a table of scored essays, make a model of them. The essays are then dropped."""
    with store.reading() as db:
        request = starts.request(db, project.id)
    if request is None:
        return
    asked = json.loads(request)
    texts, pupil = asked["texts"], Learner.over(asked["texts"], 2, project.seed)
    models = [
        pupil.with_scale(len(trait.scale)).fit(learner.DEFAULT_MODEL, dict(enumerate(points)))
        for trait, points in zip(project.rubric.traits, zip(*asked["points"], strict=True), strict=True)
    ]
    wording = CommonWording(Texts(texts), texts, writers_of(texts))
    screens = shareable_screens(wording, None, project.rubric.task, project.rubric.source)
    screens = replace(screens, has_prompts=project.task_column is not None)
    sample = texts[: shifts.SAMPLE]
    profile = _profile(models, screens, Texts(sample), [""] * len(sample))
    name, rubric = project.started_from or "", rubric_toml(project.rubric)
    about = About(name, rubric, resolution.FIRST, learner.DEFAULT_MODEL, len(texts), qwk=None, profile=profile)
    made = Saved(about, (tuple(storage.dump(shareable(model, wording)) for model in models), None), screens)
    with store.writing() as db:
        starts.set_model(db, project.id, saved_model.dump([made]))


def _profile(models: Sequence[Model], screens: Screens, sample: Texts, named: Sequence[str]) -> Profile:
    lengths, raw = list(map(len, sample.texts)), [model.predict(sample).raw for model in models]
    return Profile.of(lengths, screens.check(sample.texts, named), raw)


def _profile_of_project(store: Store, project: Project, models: Sequence[Model], screens: Screens) -> Profile:
    """On its first texts, which are a random sample."""
    ranks = range(min(shifts.SAMPLE, project.pool_end))
    with store.reading() as db:
        named = prompts.of_stored(db, project, essays.ids_by_rank(db, project.id, ranks))
    return _profile(models, screens, predictions.with_numbers(store, project.id, ranks), named)


def signals(store: Store, project_id: int) -> tuple[Signal, ...]:
    """One for each trait."""
    with store.reading() as db:
        sizes = tuple(len(trait.scale) for trait in projects.get(db, project_id).reported.traits)
    return _signals(store, project_id, sizes)


@lru_cache(maxsize=2)
def _signals(store: Store, project_id: int, sizes: tuple[int, ...]) -> tuple[Signal, ...]:
    earlier = earlier_model(store, project_id)
    by_trait = zip(earlier.models, _steps(earlier, sizes), strict=False)
    return tuple(Earlier(model, step, trait) for trait, (model, step) in enumerate(by_trait))


@lru_cache(maxsize=2)
def earlier_model(store: Store, project_id: int) -> Saved:
    with store.reading() as db:
        return saved_model.read(Source("The earlier model", starts.model(db, project_id)))[0]


def _steps(earlier: Saved, sizes: Sequence[int]) -> list[float]:
    """Another scale is stretched to this one, end to end."""
    return [(size - 1) / (len(trait.scale) - 1) for size, trait in zip(sizes, earlier.reported.traits, strict=False)]


def compare(store: Store, project_id: int) -> None:
    """Set the essays, and the random reads so far, against the earlier model. Its own signals must be prepared."""
    with store.reading() as db:
        ledger, found = Ledger.load(db, projects.get(db, project_id)), starts.findings(db, project_id)
    project, earlier = ledger.project, earlier_model(store, project_id)
    if found.essays is None:
        profile = _profile_of_project(store, project, earlier.models, earlier.screens)
        about = [earlier.rubric.about(trait) for trait in earlier.rubric.traits]
        found = replace(found, essays=list(shifts.of_essays(earlier.about.profile, profile, about)))
    found = _with_reads(store, ledger, earlier, found)
    with store.writing() as db:
        starts.set_findings(db, project_id, found)


def _with_reads(store: Store, ledger: Ledger, earlier: Saved, found: Findings) -> Findings:
    rubric, cases = ledger.project.reported, ledger.measured
    if len(cases) < shifts.FEWEST:
        return Findings(found.essays)
    texts = predictions.with_numbers(store, ledger.project.id, [case.first.rank for case in cases])
    steps = _steps(earlier, [len(trait.scale) for trait in rubric.traits])
    scorers: list[str] = []
    agreements: list[Estimate] = []
    for place, (trait, model, step) in enumerate(zip(rubric.traits, earlier.models, steps, strict=False)):
        human, guess = np.array([case.by_rule.points[place] for case in cases], float), model.predict(texts)
        scorers += shifts.of_scorers(human, step * guess.raw, rubric.about(trait))
        agreements += filter(None, [qwk_interval(human, np.rint(step * guess.points))])
    if not agreements:
        return Findings(found.essays, scorers)
    weakest = min(agreements, key=lambda each: each.value).text("{:.2f}")
    before = "" if earlier.about.qwk is None else f" In its own project it had {earlier.about.qwk:.2f}."
    said = f"Uncorrected, the earlier model agrees with {len(cases):,} fresh random reads at QWK {weakest}.{before}"
    return Findings(found.essays, scorers, said)
