"""Send a language model its requests, keep each reply as it comes, and make its scores a signal."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from annotate.engine.llm.endpoint import NO_CONNECTION, PROMPT_CUT, REJECTED, REMEDIES, REPLY_CUT
from annotate.engine.llm.prompt import Question
from annotate.errors import AnnotateError, option
from annotate.parallel import Progress
from annotate.services import changes, lanes
from annotate.services.changes import Edit, editing
from annotate.services.first_reader import consent, errands
from annotate.services.first_reader.errands import Errand, Scoring, Setup
from annotate.services.reads import Ledger, opinions
from annotate.services.review import flagging
from annotate.store import Store, essays, jobs, projects, signals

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

Asked = tuple[int, list[Question[Any]]]


def run(store: Store, project_id: int, progress: Progress = lambda _: None, *, is_job: bool = True) -> None:
    """Each reply is stored as it comes, so a run that is cut short goes on where it stopped."""
    from annotate.engine.llm.client import Client  # It is slow to import.

    with store.reading() as db:
        setup = Setup.latest(db, project_id)
        assert setup
        work = errands.work_for(db, Ledger.load(db, projects.get(db, project_id)), setup)
    endpoint, failed_before = setup.endpoint, work.failed if isinstance(work, Scoring) else set()

    def check_wanted() -> None:
        with store.reading() as db:
            now, mine = projects.get(db, project_id), jobs.unfinished(db, project_id, lanes.ASK_LLM)
        if is_job and not any(job.state == "running" for job in mine):
            raise lanes.Cancelled
        if not setup.still_fits(now):
            raise AnnotateError("The rubric or the masking changed, so no more essays were sent. Start again.")
        consent.check(now, setup.errand)

    def questions() -> Iterator[Asked]:
        for rank in work.ranks:
            check_wanted()
            with store.reading() as db:
                asked = work.questions(db, rank)
            if asked:
                yield rank, asked

    done = failures = 0
    lost: list[str] = []

    def keep(rank: int, answer: "Answer[Any]") -> None:
        nonlocal done, failures
        if not answer.found and not answer.mishaps:
            return
        with store.writing() as db:
            work.keep(db, rank, answer)
        done, failures = done + 1, 0 if answer.found else failures + 1
        progress(done / len(work.ranks))
        if answer.found:
            return
        lost.append(last := answer.mishaps[-1])
        if last == NO_CONNECTION and failures >= min(endpoint.concurrency, len(work.ranks)):
            raise AnnotateError(
                f"Nothing answers at {endpoint.url}. Check the address, and that its server is running. {KEPT}"
            )
        # Essays that failed before come last, and are expected to fail again.
        if failures >= MAX_FAILURES and rank not in failed_before:
            stopped = f"{failures} essays in a row got no score (the last: {last}), so it stopped."
            raise AnnotateError(" ".join(filter(None, [stopped, REMEDIES.get(last), KEPT])))

    def publish() -> bool:
        check_wanted()
        if is_wanted := setup.errand in (Errand.SCORE, Errand.AGAIN):
            with editing(store, project_id, ACTOR) as edit:
                make_signal(edit, setup)
        return is_wanted

    with suppress(lanes.Cancelled):
        try:
            _ask(Client(endpoint, is_owners_choice=not is_job), endpoint.concurrency, questions(), keep, check_wanted)
        except AnnotateError as error:
            with suppress(AnnotateError):
                error = AnnotateError(f"{error} Meanwhile, the scores so far are the signal.") if publish() else error
            raise error from None
        publish()
        if lost and not isinstance(work, Scoring):
            failed = (
                f"Requests that gave no draft: {len(lost):,} of {done:,} (the last: {lost[-1]}). Ask again for those."
            )
            raise AnnotateError(" ".join(filter(None, [failed, REMEDIES.get(lost[-1])])))


def _ask(
    client: "Client",
    concurrency: int,
    questions: Iterator[Asked],
    keep: Callable[[int, "Answer[Any]"], None],
    check_wanted: Callable[[], None],
) -> None:
    pending: dict[Future[Answer[Any]], int] = {}
    with ThreadPoolExecutor(concurrency) as threads, closing(client):
        try:
            while True:
                for rank, asked in islice(questions, concurrency - len(pending)):
                    pending[threads.submit(_first_that_fits, client, *asked)] = rank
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


def _first_that_fits(client: "Client", question: Question[Any], shorter: Question[Any] | None = None) -> "Answer[Any]":
    answer = client.ask(question)
    if shorter is None or answer.found or not {PROMPT_CUT, REPLY_CUT, REJECTED}.intersection(answer.mishaps):
        return answer
    again = client.ask(shorter)
    return again._replace(mishaps=answer.mishaps + again.mishaps)


def use_replies(edit: Edit, shown: consent.Sending) -> None:
    """The lead's word that the scores so far will do, however few they are."""
    consent.remember(edit, shown)
    edit.make(changes.STOP_LLM)
    make_signal(edit, shown.setup, may_lose=True)


def make_signal(edit: Edit, setup: Setup, *, may_lose: bool = False) -> None:
    """Its scores replace those of any earlier language model, all at once."""
    db, project, model = edit.db, edit.project, setup.endpoint.model
    if not opinions.of_request(db, project, setup.request):
        raise AnnotateError(f"{model} gave no essay a score. `annotate replies` shows what it said.")
    if not (found := opinions.for_signal(db, project, setup.request)):
        raise AnnotateError(f"{model} has scored next to nothing that people have not. Send it the rest.")
    count = essays.count_with_ranks(db, project.id, found)
    old = next((each for each in signals.listed(db, project.id) if each.llm), None)
    if old and not may_lose and count < NEARLY_AS_MANY * old.essays:
        raise AnnotateError(
            f"The signal was left as it is: it has the scores of {old.llm} for {old.essays:,} essays, and this "
            f"time {model} has scored only {count:,}. Send the rest again, or replace it anyway with "
            f"{option('use_replies')}.",
            "use_replies",
        )
    if opinions.make_signal(db, project, setup.source, found):
        edit.make(changes.SIGNALS, f"Took the scores of {model} for {count:,} essays as a signal.")
    if project.suggests and not opinions.is_trusted(db, Ledger.load(db, project)):
        projects.update(db, project.id, suggests=False)
        edit.make(changes.RULES, f"Turned suggestions off, since {model} agrees too little with blind reads.")
    if flagging.follow_model(db, project.id):
        edit.make(changes.FLAGS)
