"""Have a language model score a project's essays, and make its scores a signal."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING

from annotate.errors import AnnotateError
from annotate.llm import mishaps
from annotate.parallel import Progress
from annotate.project import changes
from annotate.project.changes import editing
from annotate.project.jobs import lanes
from annotate.project.reads.masking import Mask
from annotate.project.signals import consent, publishing
from annotate.store import essays, jobs, projects, replies
from annotate.store.database import Store
from annotate.store.replies import Reply

if TYPE_CHECKING:
    from annotate.llm.client import Answer, Client

ACTOR = "Language model"
# After so many essays in a row with no score, the server or the model is at fault, and more would waste money.
MAX_FAILURES = 20
KEPT = "The replies so far are kept, and another start goes on from there."
# In seconds: how soon a stop is noticed, and how long the replies that are under way, and paid for, may then take.
POLL, GRACE = 0.5, 3.0


def run(store: Store, project_id: int, progress: Progress = lambda _: None, *, is_job: bool = True) -> None:
    """Each reply is stored as it comes, so a run that is cut short goes on where it stopped."""
    from annotate.llm.client import Client  # It is slow to import.

    with store.reading() as db:
        project, agreed = projects.get(db, project_id), consent.agreed(db, project_id)
        assert agreed
        endpoint, request = agreed
        ranks = replies.unscored(db, project_id, request)
        tried = set(replies.of_request(db, project_id, request))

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
            replies.put(db, project_id, request, rank, Reply(*answer))
        done, failures = done + 1, 0 if answer.points else failures + 1
        progress(done / len(ranks))
        if answer.points:
            return
        if answer.mishaps[-1] == mishaps.NO_CONNECTION and failures >= min(endpoint.concurrency, len(ranks)):
            raise AnnotateError(
                f"Nothing answers at {endpoint.url}. Check the address, and that its server is running. {KEPT}"
            )
        # Essays that failed before come last, and are expected to fail again.
        if failures >= MAX_FAILURES and rank not in tried:
            last = answer.mishaps[-1]
            stopped = f"{failures} essays in a row got no score (the last: {last}), so it stopped."
            raise AnnotateError(" ".join(filter(None, [stopped, mishaps.REMEDIES.get(last), KEPT])))

    def publish() -> None:
        check_wanted()
        with editing(store, project_id, ACTOR) as edit:
            publishing.publish(edit, endpoint.model, request)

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
