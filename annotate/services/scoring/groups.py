"""Which answers may be scored in groups, and the groups that they form.

A group can sway its scorer, so the random reads of a round stay out of groups until nothing else is left. Once the
groups have gone out as a file, a file with scores that no round asked for counts as scored in groups.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from annotate.domain import Entry, Project
from annotate.engine.grouping import LIKE_THE_KEY, Answers, Group
from annotate.errors import AnnotateError, NotInItem
from annotate.files import Sheet
from annotate.services.reads import Ledger, evidence
from annotate.services.scoring import by_file
from annotate.store import Database, Store, deliveries, essays, projects, queue, rounds, screens

# A larger pool is grouped in parts of so many different answers, which bounds the memory.
PART = 10_000
TOO_LONG = "Groups are for short answers. These are essays, which are read one at a time."


def check(db: Database, project: Project) -> None:
    if not evidence.are_short_answers(db, project):
        raise NotInItem(TOO_LONG)


def free(db: Database, ledger: Ledger) -> set[int]:
    """The ranks that have no score, and that nobody must read blind.

    A round's reads prove the machine, so they stay single for as long as anything could be left to it.
    """
    project = ledger.project
    blind = {*range(project.barred), *ledger.audit, *queue.ranks(db, project.id)}
    unscored = {
        rank for essay_id, rank in deliveries.lacking(db, project.id).tolist() if essay_id not in ledger.rulings
    }
    unread = unscored - ledger.closed - ledger.begun - blind
    outside = unread - rounds.unread_ranks(db, project.id)
    return outside if outside and not project.all_by_hand else unread


def formed(db: Database, ledger: Ledger, ranks: set[int]) -> Iterator[Group]:
    """Of these ranks, each once, the best groups first. They follow the scores so far."""
    project = ledger.project
    scored: dict[int, Hashable] = {
        case.first.rank: (case.outcome, case.ticks and case.ticks.has) for case in ledger.cases.values()
    }
    pulled = {rank: screen.given for screen in screens.scored(db, project.id) for rank in screen.pulled}
    for start in sorted({rank // PART * PART for rank in ranks}):
        part = range(start, min(start + PART, ledger.rank_count))
        answers = _answers(tuple(essays.texts_by_rank(db, project.id, part)), project.rubric.answer_key)
        known = ({rank - start: value for rank, value in each.items() if rank in part} for each in (scored, pulled))
        for kind, rows in answers.groups(np.array([rank - start for rank in ranks if rank in part]), *known):
            yield Group(kind, [start + row for row in rows])


def batch(store: Store, project: Project, blind: bool = False) -> Sheet:
    """All that may be grouped, group by group. From now on, scores that no batch asked for count as a group's."""
    with store.reading() as db:
        check(db, project)
        ledger, students = Ledger.load(db, project), essays.students_by_rank(db, project.id)
        numbered = [(n, rank) for n, group in enumerate(formed(db, ledger, free(db, ledger)), 1) for rank in group.rows]
        ids, numbers = essays.ids_by_rank(db, project.id, [rank for _, rank in numbered]), [n for n, _ in numbered]
        sheet = by_file.as_batch(db, project, ids, blind, group=numbers, students=[students[r] for _, r in numbered])
    if not (project.was_grouped or store.is_read_only):
        with store.writing() as db:
            projects.update(db, project.id, was_grouped=True)
    return sheet


def like(db: Database, ledger: Ledger, entry: Entry) -> list[int]:
    """The ranks of the answers that say about what this one does, the likest first."""
    project, cosines = ledger.project, []
    check(db, project)
    if entry.rank is None or entry.erased:
        raise AnnotateError(f"{entry.name!r} has no text, so no answer is like it.", "like")
    text = tuple(essays.texts(db, [entry.id]))
    for start in range(0, ledger.rank_count, PART):
        part = range(start, min(start + PART, ledger.rank_count))
        answers = _answers(tuple(essays.texts_by_rank(db, project.id, part)), text)
        cosines += answers.like(len(part), np.arange(len(part))).tolist()
    return sorted((rank for rank, cosine in enumerate(cosines) if cosine >= LIKE_THE_KEY), key=lambda at: -cosines[at])


@lru_cache(maxsize=3)
def _answers(texts: Sequence[str], key: Sequence[str]) -> Answers:
    return Answers(texts, key)
