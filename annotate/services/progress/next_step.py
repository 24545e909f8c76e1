"""The one thing that a lead should do next, in words that need no statistics."""

from enum import Enum
from typing import NamedTuple

from annotate.services.delivery.auditing import AUDIT
from annotate.services.progress import advice
from annotate.services.progress.state import Progress
from annotate.services.reads import Forecast, Reason
from annotate.services.reads.habits import Holdup


class Do(Enum):
    SCORE = "score"
    OPEN_STUCK = "open the essay that nobody can read"
    OPEN_PENDING = "open the essays with no score"
    SETTLE = "settle disputes"
    QUEUE_FLAGGED = "have flagged essays read"
    ENLARGE_HOLDOUT = "enlarge the holdout"
    RAISE_BUDGET = "raise the budget"
    BRING_BACK = "have the essays read that were set aside"
    FINISH = "freeze and audit"
    REOPEN = "reopen a project that was frozen short of its goal"
    RESCORE = "see whose scores would move"
    DOWNLOAD = "download"
    SCORE_BLANKS = "say what a missing answer counts for"
    OPEN_ITEM = "open one of the test's items"
    KEY_POINTS = "decide about new key points"
    APPEALS = "read and decide appeals"
    SCORERS = "see how the scorers are doing"
    OPEN_TEST = "open the item's test"


class Step(NamedTuple):
    """`state` is a word or two, for a list of projects. In a test, `item` is the id of the one to go to.

    `in_groups` is the id of a project or an item that is quicker to score in groups.
    """

    state: str
    sentence: str
    button: str
    do: Do
    item: int | None = None
    in_groups: int | None = None

    def offering_groups(self, item: int, answers: str = "these answers") -> "Step":
        return self._replace(sentence=f"{self.sentence} It is quicker to score {answers} in groups.", in_groups=item)


def next_step(now: Progress) -> Step:
    if now.round.stuck:
        sentence = f"Nobody on the team can score {now.round.stuck[0]}, so it is up to you."
        return Step("Needs you", sentence, "Open the essay", Do.OPEN_STUCK)
    if now.appeals:
        return for_appeals(now.appeals, now.unread_appeals)
    if now.holdup.off or advice.step(now) == "held":
        return for_holdup(now.holdup)
    if now.project.is_frozen:
        return _once_frozen(now)
    for sentence in now.key_points_waiting:
        return Step("Needs you", sentence, "Open the key points", Do.KEY_POINTS)
    for sentence in now.unread_confirmations:
        return Step("Needs you", sentence, "See the scorers", Do.SCORERS)
    if now.is_all_by_hand:
        done = Step("Finished", "Every essay has a person's score.", "Download the scores", Do.DOWNLOAD)
        return _loose_end(now, "People have read every essay that can be read") or done
    if advice.step(now) == "ready":
        good = _why_ready(now.forecast)
        if now.forecast and now.round.is_open:
            sentence = f"{good}, but a person should still read {counted(now.round.unread)}."
            return Step("Nearly done", sentence, "Score essays", Do.SCORE)
        if now.outdated:
            sentence = f"{good}. The model has learned more, and would change {counted(len(now.outdated), 'score')}."
            return Step("Needs you", sentence, "See whose", Do.RESCORE)
        sentence = f"{good}, and every essay has a score."
        if now.project.item:
            return _loose_end(now, good) or Step("Ready", sentence, "Open the test", Do.OPEN_TEST)
        if now.project.is_learning:
            return _loose_end(now, good) or Step("Ready", sentence, "Finish the project", Do.FINISH)
        return _loose_end(now, good) or Step("Ready", sentence, "Download the scores", Do.DOWNLOAD)
    if advice.step(now) == "waiting":
        sentence = "This item needs no reads just now. More may follow, until the test's total meets its goal."
        return Step("Waiting", sentence, "Open the test", Do.OPEN_TEST)
    return _while_learning(now)


def for_appeals(count: int, unread: int) -> Step:
    sentence = f"Open appeals: {count:,}. Of those, {unread:,} wait for a read, and {count - unread:,} for your reply."
    return Step("Appeals", sentence, "Open the appeals", Do.APPEALS)


def for_holdup(holdup: Holdup, where: str = "") -> Step:
    if holdup.off:
        return Step("Needs you", where + str(holdup), "See the scorers", Do.SCORERS)
    return Step("Nearly done", where + str(holdup), "Settle them", Do.SETTLE)


def counted(count: int, noun: str = "essay") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _why_ready(forecast: Forecast | None) -> str:
    if forecast is None:
        return "The model is good enough"
    return "The scores meet your goal" if forecast.is_met else "People have read all that the rounds can offer"


def _while_learning(now: Progress) -> Step:
    round_, advised = now.round, now.outlook.advice
    if now.outlook.is_spent:
        sentence = "The budget of reads is spent, and the scores have not yet been shown to be good enough."
        is_the_tests = now.project.item is not None and not now.project.budget
        return Step("Needs you", sentence, "Raise the budget", Do.OPEN_TEST if is_the_tests else Do.RAISE_BUDGET)
    if advised and advised.enlarge_by:
        more = counted(advised.enlarge_by, "more random essay")
        sentence = f"The model may be good enough already, and {more} should tell."
        return Step("Checking", sentence, f"Add {more}", Do.ENLARGE_HOLDOUT)
    if not round_.is_open and not now.is_training and now.skipped:
        sentence = f"With {counted(now.skipped)} set aside unread, the scores are not shown to meet your goal."
        return Step("Needs you", sentence, "Have them read after all", Do.BRING_BACK)
    if not round_.is_open and not now.is_training:
        sentence = "No essay is left for people to read, and the model has not shown that it is good enough."
        return _loose_end(now, "No round is open") or Step("Needs you", sentence, "See the results", Do.FINISH)
    if not round_.is_open:
        return Step("Learning", "The model is picking the next essays, which takes a moment.", "Score essays", Do.SCORE)
    if short := advice.short_budget(now):
        sentence = f"{short} Raise it, or score the {counted(round_.unread)} that it pays for now."
    elif now.project.all_by_hand:
        way = "confirming the language model's scores" if now.project.suggests else "scoring the rest by hand"
        sentence = f"You are {way}, and this round has {counted(round_.unread)} to go."
    elif now.project.follows_total:
        sentence = f"Keep scoring: this round has {counted(round_.unread)} to go, toward the goal on the test's total."
    elif now.forecast:
        sentence = _on_the_way(now.forecast)
    elif advice.step(now) == "unreachable":
        sentence = "The model is not on course to be good enough here, so the safe way is to score the rest by hand."
    elif not now.main.curve:
        sentence = f"Score {counted(round_.unread)}, and the model will start to learn from them."
    else:
        sentence = f"The model is still learning, and needs scores for the next {counted(round_.unread)}."
    step = Step("Scoring", sentence, "Score essays", Do.SCORE)
    return step.offering_groups(now.project.id) if now.forecast and now.forecast.groups_are_quicker else step


def _on_the_way(forecast: Forecast) -> str:
    reads = advice.as_range(forecast.needs)
    if forecast.should_read_all:
        return f"A model saves little here, so expect to read nearly all that is left: {reads} more essays."
    if forecast.saves_little:
        return f"The machine will save little here, so expect about {reads} more reads before it can take the rest."
    if forecast.is_rough:
        return f"Start scoring, and expect to read roughly {reads} essays before the model can take the rest."
    return f"Keep scoring: about {reads} more reads, and the model can take the rest."


def _once_frozen(now: Progress) -> Step:
    if now.round.is_open and now.round.strategy == AUDIT:
        sentence = f"The model is frozen, and the audit needs scores for {counted(now.round.unread)}."
        return Step("Audit", sentence, "Score essays", Do.SCORE)
    if now.round.is_open:
        sentence = f"The model is frozen, and a person should still read {counted(now.round.unread)}."
        return Step("Nearly done", sentence, "Score essays", Do.SCORE)
    if now.audit.second_reads:
        sentence = f"The audit waits for another person to read {counted(now.audit.second_reads)}."
        return Step("Audit", sentence, "See the audit", Do.FINISH)
    for sentence in advice.overturned(now.differences):
        return Step("Needs you", sentence, "See the audit", Do.FINISH)
    done = Step("Finished", "Every essay has its final score.", "Download the scores", Do.DOWNLOAD)
    if waiting := now.pending.students(Reason.GOAL) * (advice.step(now) != "ready"):
        sentence = f"The project was frozen short of its goal, so the machine may not score {counted(waiting)}."
        return Step("Needs you", f"{sentence} {advice.to_meet_it(now)}", "See the choices", Do.REOPEN)
    if now.overruled:
        sentence = f"A person gave another score to {counted(len(now.overruled))} after the freeze."
        return Step("Needs you", sentence, "See which", Do.RESCORE)
    if not now.project.is_settled and advice.step(now) != "ready":
        done = done._replace(state="Frozen", sentence=advice.in_figures(now))
    return _loose_end(now, "The model is frozen") or done


def _loose_end(now: Progress, start: str) -> Step | None:
    """The next thing that keeps an essay from having a score."""
    pending = now.pending
    if unread := pending.ranks(Reason.HELD) - now.unreadable:
        sentence = f"{start}, but a person should read {counted(len(unread), 'unusual essay')}."
        return Step("Nearly done", sentence, "Add them to the scoring", Do.QUEUE_FLAGGED)
    if now.queued:
        sentence = f"{start}, and people still have {counted(now.queued)} to read."
        return Step("Nearly done", sentence, "Score essays", Do.SCORE)
    if now.holdup:
        return for_holdup(now.holdup)
    if single := pending.ranks(Reason.TRAIT):
        sentence = f"{start}, and people still have to score {advice.by_hand(now.project)} in {counted(len(single))}."
        return Step("Nearly done", sentence, "Score essays", Do.SCORE)
    if (aside := pending.ranks(Reason.SET_ASIDE)) and now.skipped and not now.project.is_frozen:
        sentence = f"{start}, but the machine may not score the {counted(len(aside))} that you set aside."
        return Step("Needs you", sentence, "Have them read after all", Do.BRING_BACK)
    if now.waiting_for_budget:
        sentence = (
            f"{start}, but the budget is spent, and more reads are needed to score {counted(now.waiting_for_budget)}."
        )
        return Step("Needs you", sentence, "Raise the budget", Do.RAISE_BUDGET)
    if left := pending.total - pending.for_machine:
        sentence = f"{start}, but {counted(left)} still {'has' if left == 1 else 'have'} no score."
        return Step("Nearly done", sentence, "See which", Do.OPEN_PENDING)
    if pending.for_machine:
        sentence = f"{start}, and the machine is scoring {counted(pending.for_machine)}."
        return Step("Nearly done", sentence, "See which", Do.OPEN_PENDING)
    return None
