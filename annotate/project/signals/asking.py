"""Have a language model score a project's essays, and make its scores a signal."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from annotate.errors import AnnotateError
from annotate.files.numbers import numbers_of
from annotate.llm import mishaps
from annotate.llm.endpoint import Endpoint
from annotate.parallel import Progress
from annotate.project import changes
from annotate.project.changes import editing
from annotate.project.jobs import lanes
from annotate.project.reads.masking import Mask
from annotate.project.signals import consent
from annotate.store import essays, jobs, projects, replies, signals
from annotate.store.database import Database, Store
from annotate.store.projects import Project
from annotate.store.replies import Reply

if TYPE_CHECKING:
    from annotate.llm.client import Answer

ACTOR = "Language model"
# After so many essays in a row with no score, the server or the model is at fault, and more would waste money.
MAX_FAILURES = 20
KEPT = "The replies so far are kept, and another start goes on from there."


def run(store: Store, project_id: int, progress: Progress = lambda _: None, *, is_job: bool = True) -> None:
    """Each reply is stored as it comes, so a run that is cut short goes on where it stopped."""
    with store.reading() as db:
        project, agreed = projects.get(db, project_id), consent.agreed(db, project_id)
        assert agreed
        endpoint, request = agreed
        ranks = replies.unscored(db, project_id, request)
        tried = set(replies.of_request(db, project_id, request))

    def is_wanted(db: Database) -> bool:
        now = projects.get(db, project_id)
        if consent.request_of(now, endpoint) != request:
            raise AnnotateError("The rubric or the masking changed, so no more essays were sent. Start again.")
        changes.check(now, changes.START_LLM)
        is_stopped = is_job and not any(
            job.state == "running" for job in jobs.unfinished(db, project_id, lanes.ASK_LLM)
        )
        return not is_stopped

    def texts() -> Iterator[tuple[int, str]]:
        """Each is fetched just before it is sent, as it may have been erased by then."""
        for rank in ranks:
            with store.reading() as db:
                if not is_wanted(db):
                    raise lanes.Cancelled
                text = Mask.of(db, project)(essays.texts_by_rank(db, project_id, [rank])[0], rank)
            if text:
                yield rank, text

    done = failures = 0

    def keep(rank: int, answer: "Answer") -> None:
        nonlocal done, failures
        with store.writing() as db:
            replies.put(db, project_id, request, rank, Reply(*answer))
        done, failures = done + 1, 0 if answer.points else failures + 1
        progress(done / len(ranks))
        if answer.points or not answer.mishaps:
            return
        if answer.mishaps[-1] == mishaps.NO_CONNECTION and failures >= min(endpoint.concurrency, len(ranks)):
            raise AnnotateError(
                f"Nothing answers at {endpoint.url}. Check the address, and that its server is running. {KEPT}"
            )
        # Essays that failed before come last, and are expected to fail again.
        if failures >= MAX_FAILURES and rank not in tried:
            last = answer.mishaps[-1]
            raise AnnotateError(f"{failures} essays in a row got no score (the last: {last}), so it stopped. {KEPT}")

    with suppress(lanes.Cancelled):
        _ask(endpoint, project, endpoint.key(is_owners_choice=not is_job), texts(), keep)
        _publish(store, project_id, endpoint, request)


def _ask(
    endpoint: Endpoint,
    project: Project,
    key: str | None,
    texts: Iterator[tuple[int, str]],
    keep: Callable[[int, "Answer"], None],
) -> None:
    """However it ends, the replies that are under way are waited for and kept: they have been paid for."""
    from annotate.llm.client import Client  # It is slow to import.

    pending: dict[Future[Answer], int] = {}
    with closing(Client(endpoint, project.rubric, key)) as client, ThreadPoolExecutor(endpoint.concurrency) as threads:
        try:
            while True:
                for rank, text in islice(texts, endpoint.concurrency - len(pending)):
                    pending[threads.submit(client.score, text)] = rank
                if not pending:
                    return
                for finished in wait(pending, return_when=FIRST_COMPLETED).done:
                    keep(pending.pop(finished), finished.result())
        finally:
            client.stop()
            for future, rank in pending.items():
                with suppress(AnnotateError):
                    keep(rank, future.result())


def _publish(store: Store, project_id: int, endpoint: Endpoint, request: str) -> None:
    """Its scores replace those of any earlier language model, all at once."""
    with editing(store, project_id, ACTOR) as edit:
        db, project = edit.db, edit.project
        scored = {
            rank: each.points for rank, each in replies.of_request(db, project_id, request).items() if each.points
        }
        if not scored:
            raise AnnotateError(f"{endpoint.model} gave no essay a score. `annotate replies` shows what it said.")
        entries = [each for each in essays.with_ranks(db, project_id, scored) if not each.erased]
        old = [each for each in signals.listed(db, project_id) if each.llm]
        new = {
            name: np.array(numbers_of(trait.scale))[[points[place] for points in scored.values()]]
            for place, (name, trait) in enumerate(
                zip(consent.signal_names(project), project.rubric.traits, strict=True)
            )
        }
        known = signals.by_rank(db, project_id, list(scored))
        if (
            old
            and all((each.llm, each.essays) == (endpoint.model, len(entries)) for each in old)
            and all(np.array_equal(known.get(name, ()), values) for name, values in new.items())
        ):
            return
        for signal in old:
            signals.remove(db, signal.id)
        for place, (name, values) in enumerate(new.items()):
            by_rank = dict(zip(scored, values.tolist(), strict=True))
            signal_id = signals.add(db, project_id, name, place, endpoint.model)
            signals.put_values(db, signal_id, [(each.id, by_rank[each.rank or 0]) for each in entries])
        edit.make(changes.SIGNALS, f"Took the scores of {endpoint.model} for {len(entries):,} essays as a signal.")
