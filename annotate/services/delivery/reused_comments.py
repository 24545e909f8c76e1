"""Draft the scorers' reusable comments for the essays that the machine scored, where left-out reads bear that out."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from annotate.domain import MACHINE, Project, comments
from annotate.engine.remarks import FEWEST, Remarks
from annotate.parallel import Progress
from annotate.services.reads import Ledger, Scorebook
from annotate.services.reads.masking import Mask
from annotate.services.reads.roster import WORD, folded
from annotate.store import Database, Store, drafts, essays, people, projects, versions

MOST_READS, MOST_COMMENTS, AT_ONCE = 1500, 50, 500


def draft(store: Store, project_id: int, progress: Progress = lambda _: None) -> None:
    """The lead decides about each comment. One that they dismissed, for anyone, is not brought up again."""
    with store.reading() as db:
        project = projects.get(db, project_id)
        ledger = Ledger.load(db, project)
        if (learned := _learn(db, ledger)) is None:
            return
        entries, there = essays.entries(db, project_id), drafts.of_project(db, project_id)
        book = Scorebook.of_scores(db, ledger, entries)
    remarks, wordings = learned
    wanted = {each.text for each in there if not each.is_dismissed}
    refused = {each.text for each in there} - wanted
    scored = [(entry, score.points) for entry in entries if (score := book.score(entry)).source == MACHINE]
    for start in range(0, len(scored), AT_ONCE):
        some = scored[start : start + AT_ONCE]
        with store.reading() as db:
            texts = essays.texts(db, [entry.id for entry, _ in some])
        fitting = np.argwhere(remarks.fit(texts, np.array([points for _, points in some], float))).tolist()
        with store.writing() as db:
            for row, at in (each for each in fitting if wordings[each[1]] not in refused):
                drafts.add(db, some[row][0].id, some[row][1], "", wordings[at])
        progress((start + len(some)) / len(scored))


def _learn(db: Database, ledger: Ledger) -> tuple[Remarks, list[str]] | None:
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    firsts = [case.first for case in ledger.by_rank.values() if case.first.points and not case.first.in_group]
    said = {read.rank: _about_the_whole(read.student_comment) for read in firsts}
    wordings = _reused(db, project, Counter(line for lines in said.values() for line in sorted(lines)))
    if not (wordings and version):
        return None
    guesses, used = versions.predictions(db, version.id, said), defaultdict[int, set[str]](set)
    for read in firsts:
        used[read.person_id] |= said[read.rank]
    firsts = [read for read in firsts if read.rank in guesses and used[read.person_id].intersection(wordings)][
        :MOST_READS
    ]
    wordings = [each for each in wordings if any(each in said[read.rank] for read in firsts)]
    if not wordings:
        return None
    remarks = Remarks(
        essays.texts(db, [read.essay_id for read in firsts]),
        np.array([[each.unseen_point for each in guesses[read.rank]] for read in firsts], float),
        np.array([[each in said[read.rank] for each in wordings] for read in firsts]),
        np.array([[each in used[read.person_id] for each in wordings] for read in firsts]),
    )
    return remarks, wordings


def _about_the_whole(comment: str) -> set[str]:
    """A remark on a passage would point at nothing in another's work."""
    return {line for line in comments.lines(comment) if not comments.passage_of(line)}


def _reused(db: Database, project: Project, uses: Counter[str]) -> list[str]:
    """None that names a student or a scorer."""
    often = [text for text, times in uses.most_common(MOST_COMMENTS) if text and times >= FEWEST]
    mask = Mask.of(db, replace(project, masking=bool(often)))
    names = {word for person in people.everyone(db) for word in WORD.findall(folded(person.name)) if len(word) > 2}
    return [text for text in often if mask(text) == text and names.isdisjoint(WORD.findall(folded(text)))]
