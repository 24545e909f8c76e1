"""Create a project from essays."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from annotate import sampling
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.files.scores import Mark
from annotate.project.intake import settings
from annotate.project.jobs import lanes
from annotate.project.jobs.pacing import ESSAYS_PER_PART, one_part
from annotate.project.reads.ledger import Ledger
from annotate.project.scoring import by_file
from annotate.project.scoring.access import clean_name
from annotate.rubric import Rubric
from annotate.store import essays as stored_essays
from annotate.store import projects
from annotate.store.database import Database, Store
from annotate.store.projects import Project, Settings

EARLIER_SCORER = "Earlier scores"


@dataclass(frozen=True)
class Draft:
    """A project that has been checked, and not yet stored."""

    name: str
    essays: Sequence[Essay]
    ranks: Sequence[int | None]
    rubric: Rubric
    settings: Settings
    seed: int
    barred: int


def draft(
    name: str,
    essays: Sequence[Essay],
    rubric: Rubric,
    strategy: str | None = None,
    model: str | None = None,
    batch_size: int | None = None,
    holdout: int | None = None,
    seed: int = 0,
) -> Draft:
    ranks = sampling.ranks([essay.text for essay in essays], seed)
    distinct = len(set(ranks) - {None})
    chosen = settings.initial(distinct, strategy, model, batch_size, holdout)
    barred = settings.barred(distinct, chosen.holdout)
    return Draft(clean_name(name, "project"), essays, ranks, rubric, chosen, seed, barred)


def create_project(
    store: Store,
    new: Draft,
    *,
    allow_same_essays: bool = False,
    scores: Sequence[Mark] = (),
    scorer: str = EARLIER_SCORER,
) -> Project:
    """Store the essays and any scores that they have, and ask for round 1. The project appears whole, or not at all."""
    fingerprint = _fingerprint(new.essays)
    with store.writing() as db:
        _check_new(db, new.name, fingerprint, allow_same_essays)
        projects.discard_unpublished(db)
        project_id = projects.add(db, new.name, fingerprint, new.rubric, new.settings, new.seed, new.barred)
    try:
        _write_essays(store, project_id, new.essays, new.ranks)
        with store.reading() as db:
            matched = by_file.match(db, project_id, scores) if scores else {}
        with store.writing() as db:
            _check_new(db, new.name, fingerprint, allow_same_essays)
            projects.publish(db, project_id)
            if matched:
                by_file.store_marks(db, projects.get(db, project_id), matched, scorer, adjudicate=False)
            for kind in (lanes.ADVANCE, lanes.WATCH, lanes.SCREEN):
                lanes.request(db, project_id, kind)
            return projects.get(db, project_id)
    except BaseException:
        with store.writing() as db:
            projects.discard_unpublished(db, project_id)
        raise


def find_project(store: Store, name: str | None = None) -> Project:
    """The project of this name, or the workspace's only one."""
    with store.reading() as db:
        every = projects.ready(db)
    found = [each for each in every if name is None or each.name.casefold() == " ".join(name.split()).casefold()]
    if len(found) == 1:
        return found[0]
    if not every:
        raise AnnotateError("This workspace has no project yet. Create one with `annotate init`.")
    cause = "This workspace has several projects" if name is None else f"There is no project {name!r}"
    raise AnnotateError(f"{cause}; choose with --project from {', '.join(repr(each.name) for each in every)}.")


def import_notes(store: Store, project: Project) -> list[str]:
    """What the lead should know about the essays that came in."""
    with store.reading() as db:
        entries, ledger = stored_essays.entries(db, project.id), Ledger.load(db, project)
    scored = f"Earlier scores: {len(ledger.cases):,}. Of them {len(ledger.training):,} train the model."
    earlier = [f"{scored} The rest have a code, or fell into the holdout or its reserve."] if ledger.cases else []
    first: dict[int, str] = {}
    blank = [repr(entry.name) for entry in entries if entry.rank is None]
    copies = [
        f"{entry.name!r} = {first[entry.rank]!r}"
        for entry in entries
        if entry.rank is not None and first.setdefault(entry.rank, entry.name) != entry.name
    ]
    notes = {
        "Blank essays, which are not served or scored": blank,
        "Duplicates, with the same text as an earlier essay; each pair is read once and shares the score": copies,
    }
    return earlier + [
        f"{note}: {len(found):,} ({', '.join(found[:5])}{', …' if len(found) > 5 else ''})."
        for note, found in notes.items()
        if found
    ]


def _write_essays(store: Store, project_id: int, essays: Sequence[Essay], ranks: Sequence[int | None]) -> None:
    seen: set[int | None] = set()
    for start in range(0, len(essays), ESSAYS_PER_PART):
        part = slice(start, start + ESSAYS_PER_PART)
        with one_part(store) as db:
            for essay, rank in zip(essays[part], ranks[part], strict=True):
                stored_essays.add(db, project_id, essay, rank, rank is not None and rank in seen)
                seen.add(rank)


def _check_new(db: Database, name: str, fingerprint: str, allow_same_essays: bool) -> None:
    for project in projects.ready(db):
        same_name = project.name.casefold() == name.casefold()
        if project.fingerprint == fingerprint and (same_name or not allow_same_essays):
            raise AnnotateError(f"These essays are already in the project {project.name!r}, so nothing was added.")
        if same_name:
            raise AnnotateError(f"There is already a project {project.name!r}. Give this one another name.")


def _fingerprint(essays: Sequence[Essay]) -> str:
    digest = hashlib.sha256()
    for essay in essays:
        digest.update(f"{essay.id}\0{essay.text}\0".encode())
    return digest.hexdigest()
