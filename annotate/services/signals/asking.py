"""Have a language model score a project's essays, and make its scores a signal."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from annotate.engine.llm.endpoint import NO_CONNECTION, REMEDIES
from annotate.errors import AnnotateError, option
from annotate.files.numbers import numbers_of
from annotate.parallel import Progress
from annotate.services import changes, lanes
from annotate.services.changes import Edit, editing
from annotate.services.reads.masking import Mask
from annotate.services.signals import consent
from annotate.store import Store, essays, jobs, projects, signals
from annotate.store.signals import Reply

if TYPE_CHECKING:
    from annotate.engine.llm.client import Answer, Client
ACTOR = "Language model"
# After so many essays in a row with no score, the server or the model is at fault, and more would waste money.
MAX_FAILURES = 20
KEPT = "The replies so far are kept, and another start goes on from there."
# In seconds: how soon a stop is noticed, and how long the replies that are under way, and paid for, may then take.
POLL, GRACE = 0.5, 3.0
# A signal gives way unasked only to one that has numbers for at least this share as many essays.
NEARLY_AS_MANY = 0.95


def run(store: Store, project_id: int, progress: Progress = lambda _: None, *, is_job: bool = True) -> None:
    """Each reply is stored as it comes, so a run that is cut short goes on where it stopped."""
    from annotate.engine.llm.client import Client  # It is slow to import.

    with store.reading() as db:
        project, agreed = projects.get(db, project_id), consent.agreed_to(db, project_id)
        assert agreed
        endpoint, request = agreed
        ranks = signals.unscored(db, project_id, request)
        tried = set(signals.replies(db, project_id, request))

    def check_wanted() -> None:
        with store.reading() as db:
            now, mine = projects.get(db, project_id), jobs.unfinished(db, project_id, lanes.ASK_LLM)
        if is_job and not any(job.state == "running" for job in mine):
            raise lanes.Cancelled
        if consent.request_of(now, endpoint) != request:
            raise AnnotateError("The rubric or the masking changed, so no more essays were sent. Start again.")
        changes.check(now, changes.START_LLM)

    def texts() -> Iterator[tuple[int, str]]:
        """Each is fetched just before it is sent, as it may have been erased by then."""
        for rank in ranks:
            check_wanted()
            with store.reading() as db:
                text = Mask.of(db, project)(essays.texts_by_rank(db, project_id, [rank])[0], rank)
            if text:
                yield rank, text

    done = failures = 0

    def keep(rank: int, answer: "Answer") -> None:
        nonlocal done, failures
        if not answer.points and not answer.mishaps:
            return
        with store.writing() as db:
            signals.put_reply(db, project_id, request, rank, Reply(*answer))
        done, failures = done + 1, 0 if answer.points else failures + 1
        progress(done / len(ranks))
        if answer.points:
            return
        if answer.mishaps[-1] == NO_CONNECTION and failures >= min(endpoint.concurrency, len(ranks)):
            raise AnnotateError(
                f"Nothing answers at {endpoint.url}. Check the address, and that its server is running. {KEPT}"
            )
        # Essays that failed before come last, and are expected to fail again.
        if failures >= MAX_FAILURES and rank not in tried:
            last = answer.mishaps[-1]
            stopped = f"{failures} essays in a row got no score (the last: {last}), so it stopped."
            raise AnnotateError(" ".join(filter(None, [stopped, REMEDIES.get(last), KEPT])))

    def publish() -> None:
        check_wanted()
        with editing(store, project_id, ACTOR) as edit:
            make_signal(edit, endpoint.model, request)

    client = Client(endpoint, project.rubric, is_owners_choice=not is_job)
    with suppress(lanes.Cancelled):
        try:
            _ask(client, endpoint.concurrency, texts(), keep, check_wanted)
        except AnnotateError as error:
            with suppress(AnnotateError):
                publish()
                error = AnnotateError(f"{error} Meanwhile, the scores so far are the signal.")
            raise error from None
        publish()


def _ask(
    client: "Client",
    concurrency: int,
    texts: Iterator[tuple[int, str]],
    keep: Callable[[int, "Answer"], None],
    check_wanted: Callable[[], None],
) -> None:
    pending: dict[Future[Answer], int] = {}
    with ThreadPoolExecutor(concurrency) as threads, closing(client):
        try:
            while True:
                for rank, text in islice(texts, concurrency - len(pending)):
                    pending[threads.submit(client.score, text)] = rank
                if not pending:
                    return
                finished = wait(pending, POLL, FIRST_COMPLETED).done
                for future in finished:
                    keep(pending.pop(future), future.result())
                if not finished:
                    check_wanted()
        finally:
            client.stop()
            for future in wait(pending, GRACE).done:
                with suppress(AnnotateError):
                    keep(pending[future], future.result())


def use_replies(edit: Edit, shown: consent.Sending) -> None:
    """The lead's word that the scores so far will do, however few they are."""
    consent.remember(edit, shown)
    edit.make(changes.STOP_LLM)
    make_signal(edit, shown.endpoint.model, shown.request, may_lose=True)


def make_signal(edit: Edit, model: str, request: str, *, may_lose: bool = False) -> None:
    """Its scores replace those of any earlier language model, all at once."""
    db, project = edit.db, edit.project
    scored = {rank: each.points for rank, each in signals.replies(db, project.id, request).items() if each.points}
    if not scored:
        raise AnnotateError(f"{model} gave no essay a score. `annotate replies` shows what it said.")
    entries = [each for each in essays.with_ranks(db, project.id, scored) if not each.erased]
    old = [each for each in signals.listed(db, project.id) if each.llm]
    if old and not may_lose and len(entries) < NEARLY_AS_MANY * old[0].essays:
        raise AnnotateError(
            f"The signal was left as it is: it has the scores of {old[0].llm} for {old[0].essays:,} essays, and this "
            f"time {model} has scored only {len(entries):,}. Send the rest again, or replace it anyway with "
            f"{option('use_replies')}.",
            "use_replies",
        )
    new = {
        name: np.array(numbers_of(trait.scale))[[points[place] for points in scored.values()]]
        for place, (name, trait) in enumerate(zip(consent.signal_names(project), project.rubric.traits, strict=True))
    }
    known = signals.by_rank(db, project.id, list(scored))
    if (
        old
        and all((each.llm, each.essays) == (model, len(entries)) for each in old)
        and all(np.array_equal(known.get(name, ()), values) for name, values in new.items())
    ):
        return
    for signal in old:
        signals.remove(db, signal.id)
    for place, (name, values) in enumerate(new.items()):
        by_rank = dict(zip(scored, values.tolist(), strict=True))
        signal_id = signals.add(db, project.id, name, place, model)
        signals.put_values(db, signal_id, [(each.id, by_rank[each.rank or 0]) for each in entries])
    edit.make(changes.SIGNALS, f"Took the scores of {model} for {len(entries):,} essays as a signal.")
