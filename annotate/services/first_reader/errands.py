"""What a language model can be asked to do for a project: which texts go, in which question, and what is kept."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from annotate.domain import HUMAN, Entry, Opinion, Project, Score, meaning
from annotate.engine.llm import gaming, likeness, prompt
from annotate.engine.llm.endpoint import Endpoint
from annotate.engine.llm.prompt import Precedent, Question
from annotate.errors import AnnotateError, NotInItem
from annotate.services import rounds
from annotate.services.reads import Ledger, Scorebook, opinions, prompts
from annotate.services.reads.masking import Mask
from annotate.services.scoring.examples import suggested_points
from annotate.store import Database, drafts, essays, examples, key_points, replies
from annotate.store.replies import Reply, Source

if TYPE_CHECKING:
    from annotate.engine.llm.client import Answer

MOST_TRIED, MOST_PRECEDENTS, AT_ONCE = 100, 500, 1000
# Key points are drafted from so many answers, and so many characters of them at most.
SAMPLE, SAMPLE_CHARACTERS = 30, 8000
TOKENS_PER_REPLY, TOKENS_PER_VERDICT = 70, 20


class Errand(StrEnum):
    TRY = "try"
    SCORE = "score"
    AGAIN = "again"
    POINTS = "points"
    COMMENTS = "comments"


@dataclass(frozen=True)
class Setup:
    """What the lead agreed to. `request` stands for all that a reply depends on, but for the key points' wording.

    `wording` stands for the whole rubric, and `scored_by` for that by which any essay was last scored.
    Comments may be for `only` the essays of some ids.
    """

    endpoint: Endpoint
    request: str
    errand: Errand = Errand.SCORE
    wording: str = ""
    only: Sequence[int] = ()
    scored_by: str = ""

    @classmethod
    def of(cls, project: Project, endpoint: Endpoint, errand: Errand, only: Sequence[int] = ()) -> "Setup":
        rubric = project.rubric
        traits = [(t.name, t.scale.labels, dict(t.descriptors), bool(t.key_points)) for t in rubric.traits]
        basis = (endpoint.url, endpoint.model, project.masking, rubric.task, rubric.source, rubric.answer_key, traits)
        return cls(endpoint, _digest(basis), errand, _digest(prompt.instructions(rubric)), list(only))

    @classmethod
    def stored(cls, db: Database, project_id: int) -> "Setup | None":
        """The last by which essays were scored."""
        return cls._from(replies.setup(db, project_id) or {})

    @classmethod
    def latest(cls, db: Database, project_id: int) -> "Setup | None":
        fields = replies.setup(db, project_id) or {}
        return cls._from(fields.get("drafting", fields))

    @classmethod
    def _from(cls, fields: dict[str, Any]) -> "Setup | None":
        if "endpoint" not in fields:
            return None
        own = {name: value for name, value in fields.items() if name != "drafting"}
        own.update(endpoint=Endpoint(**own["endpoint"]), errand=Errand(own.get("errand", Errand.SCORE)))
        return cls(**own)

    def store(self, db: Database, project_id: int) -> None:
        """Drafts may come from another model, which does not take the first reader's place."""
        beside = (replies.setup(db, project_id) or {}) | {"drafting": asdict(self)}
        replies.put_setup(db, project_id, beside if self.errand in (Errand.POINTS, Errand.COMMENTS) else asdict(self))

    @property
    def source(self) -> Source:
        return Source(self.endpoint.model, self.request)

    def still_fits(self, project: Project) -> bool:
        now = Setup.of(project, self.endpoint, self.errand)
        return (now.request, now.wording) == (self.request, self.wording)


def _digest(basis: object) -> str:
    return hashlib.sha256(repr(basis).encode()).hexdigest()[:32]


class Work(ABC):
    """Each of the `ranks` is one request. A text is fetched just before it is sent, as it may have been erased."""

    ranks: list[int]
    reply_tokens = 2 * TOKENS_PER_REPLY

    def __init__(self, db: Database, ledger: Ledger, setup: Setup) -> None:
        self.ledger, self.project, self.setup, self._mask = ledger, ledger.project, setup, Mask.of(db, ledger.project)
        self.ranks = self._choose(db)

    @abstractmethod
    def _choose(self, db: Database) -> list[int]: ...

    @abstractmethod
    def questions(self, db: Database, rank: int) -> list[Question[Any]]:
        """None if its text is gone. A second is shorter, for a model that has no room for the first."""

    @abstractmethod
    def keep(self, db: Database, rank: int, answer: "Answer[Any]") -> None: ...

    def _texts(self, db: Database, ranks: Sequence[int]) -> list[str]:
        return list(map(self._mask, essays.texts_by_rank(db, self.project.id, ranks), ranks))


def work_for(db: Database, ledger: Ledger, setup: Setup) -> Work:
    return {Errand.POINTS: DraftingPoints, Errand.COMMENTS: DraftingComments}.get(setup.errand, Scoring)(
        db, ledger, setup
    )


def to_try(ledger: Ledger) -> list[int]:
    """The random reads first."""
    drawn = set(ledger.drawn)
    return sorted(opinions.blind_cases(ledger), key=lambda rank: (rank not in drawn, rank))[:MOST_TRIED]


class Scoring(Work):
    """`answered` has the texts whose reply stands. `failed` has those that were sent before, and got none."""

    def _choose(self, db: Database) -> list[int]:
        project, errand = self.project, self.setup.errand
        verdicts = sum(len(trait.key_points) or 1 for trait in project.rubric.traits)
        self.reply_tokens = TOKENS_PER_REPLY + TOKENS_PER_VERDICT * verdicts
        self._replies, self._held = replies.of_request(db, project.id, self.setup.request), dict[int, tuple[int, ...]]()
        self._outcomes, self._anchors = self._precedents(db)
        self._shelved = self._texts(db, list(self._outcomes))
        wanted = to_try(self.ledger) if errand is Errand.TRY else list(replies.sizes(db, project.id))
        if errand is Errand.TRY and len(wanted) < opinions.FEWEST_READS:
            raise NotInItem(
                f"A trial needs {opinions.FEWEST_READS} different essays with a person's score, and there are "
                f"{len(wanted)}. Score the first round, and then try it."
            )
        known = opinions.of_request(db, project, self.setup.request, wanted)
        standing = {rank: each for rank, each in known.items() if not each.could_change(project.rubric)}
        if errand is Errand.AGAIN:
            standing = {rank: standing[rank] for rank in standing.keys() - self._corrected(db, standing)}
        self.answered, self.failed = set(standing), self._replies.keys() - known.keys()
        # Those that were never sent come first, so that a few hopeless ones cannot stop every run.
        left = (rank for rank in wanted if rank not in standing)
        return sorted(left, key=lambda rank: (rank in self.failed, opinions.place_in_line(project, rank)))

    @property
    def has_precedents(self) -> bool:
        return bool(self._outcomes)

    def _precedents(self, db: Database) -> tuple[dict[int, Precedent], int]:
        """By rank, with no text yet, and how many of them are anchors, which come first."""
        rubric, found = self.project.rubric, {}
        anchors = examples.of_project(db, self.project.id, examples.ANCHOR)
        for entry, each in zip(essays.by_id(db, [each.essay_id for each in anchors]), anchors, strict=True):
            numbers = each.ticks and rubric.numbers(each.ticks.has)
            found[entry.rank or 0] = Precedent.of(rubric, "", each.points, numbers, self._mask(each.rationale))
        count, alarmed = len(found), opinions.gaming(db, self.project, self.setup.request)
        for rank, case in list(opinions.blind_cases(self.ledger).items())[:MOST_PRECEDENTS]:
            if case.is_final and not case.is_disputed and rank not in alarmed | self.ledger.examples:
                found[rank] = Precedent.of(
                    rubric, "", suggested_points(case), case.ticks and rubric.numbers(case.ticks.has)
                )
        return found, count

    @cached_property
    def _shelf(self) -> likeness.Shelf:
        return likeness.Shelf(self._shelved, self._anchors)

    def _likest(self, texts: Sequence[str]) -> list[list[int]]:
        ranks = list(self._outcomes)
        return [[ranks[place] for place in places] for places in self._shelf.for_each(texts)]

    def _corrected(self, db: Database, standing: opinions.Opinions) -> set[int]:
        """Where a precedent that its prompt lacked got the same score from the model, and another from people.

        An answer's own score plays no part, so the random reads are treated just as the others are.
        """
        rubric, ranks, found = self.project.rubric, list(standing), set[int]()
        given = {rank: each.points(rubric) for rank, each in standing.items()}
        cases = opinions.blind_cases(self.ledger)
        wrong = {rank for rank, case in cases.items() if given.get(rank) not in (None, suggested_points(case))}
        for start in range(0, len(ranks) if wrong else 0, AT_ONCE):
            some = ranks[start : start + AT_ONCE]
            for rank, likest in zip(some, self._likest(self._texts(db, some)), strict=True):
                new = wrong.intersection(likest).difference(self._replies[rank].precedents)
                found.update(rank for other in new if given[other] == given[rank])
        return found

    def questions(self, db: Database, rank: int) -> list[Question[Opinion]]:
        [text], project = self._texts(db, [rank]), self.project
        if not text:
            return []
        [chosen] = prompts.of_stored(db, project, essays.ids_by_rank(db, project.id, [rank]))
        likest = self._held[rank] = tuple(other for other in self._likest([text])[0] if other != rank)
        shown = [
            self._outcomes[other]._replace(text=own)
            for other, own in zip(likest, self._texts(db, likest), strict=True)
            if own
        ]
        return [prompt.scoring(project.rubric, text, some, chosen) for some in (shown, [])[: 1 + bool(shown)]]

    def keep(self, db: Database, rank: int, answer: "Answer[Opinion]") -> None:
        held = self._held.pop(rank)
        is_erased = not all(essays.texts_by_rank(db, self.project.id, held))  # Its reason could quote that one.
        is_seen = not answer.found and gaming.is_seen_in(self._texts(db, [rank])[0], self.project.rubric)
        reply = Reply(answer.found, "" if is_erased else answer.reason, answer.mishaps, held, "seen" if is_seen else "")
        replies.put(db, self.project.id, self.setup.request, rank, reply)


class DraftingPoints(Work):
    """One request. Its answers are from the end of the random order, which the random reads reach last."""

    reply_tokens = prompt.MOST_DRAFTS * 2 * TOKENS_PER_VERDICT

    def _choose(self, db: Database) -> list[int]:
        if len(self.project.rubric.traits) > 1:
            raise NotInItem("Key points are drafted for a rubric with one trait. For several, write them yourself.")
        if not self.project.rubric.task:
            raise AnnotateError("Key points are drafted from the task, so add that to the rubric first.")
        self.sample, room = list[int](), SAMPLE_CHARACTERS
        sizes = replies.sizes(db, self.project.id)
        for rank in sorted(sizes, reverse=True)[:SAMPLE]:
            if sizes[rank] <= room or not self.sample:
                self.sample.append(rank)
                room -= sizes[rank]
        return self.sample[:1]

    def questions(self, db: Database, rank: int) -> list[Question[Any]]:
        return [prompt.key_points(self.project.rubric, self._texts(db, self.sample))]

    def keep(self, db: Database, rank: int, answer: "Answer[Any]") -> None:
        project, ids = self.project, essays.ids_by_rank(db, self.project.id, self.sample)
        there = {meaning(each.text) for each in project.rubric.key_points}
        there |= {meaning(each.text) for each in key_points.proposals(db, project.id)}
        for text, place in answer.found or ():
            if meaning(text) not in there and not essays.is_erased(db, ids[place]):
                key_points.propose(db, project.id, ids[place], None, 0, text)


class DraftingComments(Work):
    """For students who have their score, and no comment or draft that goes with it. Twins with one score share one."""

    def _choose(self, db: Database) -> list[int]:
        only, project = self.setup.only, self.project
        entries = essays.by_id(db, only) if only else essays.entries(db, project.id)
        awaited = rounds.awaited(db, self.ledger)
        entries = [entry for entry in entries if entry.rank not in awaited]
        book = Scorebook.of_scores(db, self.ledger, entries)
        drafted = {(each.essay_id, each.points) for each in drafts.of_project(db, project.id) if not each.is_dismissed}
        self._students: dict[int, tuple[Score, list[Entry]]] = {}
        for entry in entries:
            score, case = book.score(entry), self.ledger.case_of(entry)
            has_one = (entry.id, score.points) in drafted or (case and any(r.student_comment for r in case.counted))
            if score.points and entry.rank is not None and not entry.erased and not has_one:
                first, twins = self._students.setdefault(entry.rank, (score, []))
                twins += [entry] * (first.points == score.points)
        return list(self._students)

    def questions(self, db: Database, rank: int) -> list[Question[str]]:
        [text], (score, _), rubric = self._texts(db, [rank]), self._students[rank], self.project.reported
        numbers = rubric.numbers(score.has) if score.has and score.source == HUMAN else None
        return [prompt.comment(rubric, Precedent.of(rubric, text, score.points, numbers))] if text else []

    def keep(self, db: Database, rank: int, answer: "Answer[str]") -> None:
        score, twins = self._students[rank]
        for entry in twins if answer.found else ():
            drafts.add(db, entry.id, score.points, self.setup.endpoint.model, answer.found or "")
