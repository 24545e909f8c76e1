"""A key point that came late: which of the answers that were ticked before it have it?"""

from collections.abc import Sequence
from functools import partial

from annotate.domain import Case, KeyPoint, Ticks
from annotate.engine.models.signals.key_points import likeness
from annotate.errors import AnnotateError, some
from annotate.files import Sheet
from annotate.services import changes
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, scorebook
from annotate.services.scoring import key_points
from annotate.store import Database, essays
from annotate.store import key_points as stored

MOST_CONFIRMED = 50


def _earlier(ledger: Ledger, point: KeyPoint) -> list[Case]:
    def is_open(case: Case) -> bool:
        reads = (*case.compared, case.adjudication)
        return any(read and read.ticks and ledger.project.rubric.came_after(point, read.ticks) for read in reads)

    return list(filter(is_open, ledger.cases.values()))


def candidates(db: Database, ledger: Ledger, number: int) -> Sheet:
    """The likeliest first, each with its words that are most like the key point."""
    point = ledger.project.rubric.key_point(number)
    earlier = [case for case in _earlier(ledger, point) if case.first.rank not in ledger.erased]
    confirmed = [case for case in ledger.cases.values() if case.ticks and point.is_in(case.ticks.has)][:MOST_CONFIRMED]
    texts = essays.texts(db, [case.first.essay_id for case in (*earlier, *confirmed)])
    found = likeness(texts, point.text, range(len(earlier), len(texts))) if earlier else []
    rows = [
        (case.first.essay, round(cosine, 2), words, text)
        for case, (cosine, words), text in zip(earlier, found, texts, strict=False)
    ]
    return Sheet(["essay_id", "likeness", "words", "essay"], sorted(rows, key=lambda row: -row[1]))


def decide(
    edit: Edit, number: int, has: Sequence[str] = (), lacks: Sequence[str] = (), none_else: bool = False
) -> None:
    """By the essays' ids. The lead's word goes on the reads that are there, so those stay in any random sample."""
    db, project = edit.db, edit.project
    ledger, point = Ledger.load(db, project), project.rubric.key_point(number)
    if both := sorted(set(has) & set(lacks)):
        raise AnnotateError(f"These cannot both have it and lack it: {some(both)}.")
    earlier = {case.first.essay_id for case in _earlier(ledger, point)}
    verdicts = dict.fromkeys(earlier if none_else else (), False)
    for name in (*lacks, *has):
        case = ledger.case_of(essays.named(db, project.id, name))
        if case is None or case.first.essay_id not in earlier:
            raise AnnotateError(f"{name!r} is not among the answers that were ticked before key point {number} came.")
        verdicts[case.first.essay_id] = name in has
    if not verdicts:
        return

    def judged(has_it: bool, ticks: Ticks) -> Ticks:
        if not project.rubric.came_after(point, ticks):
            return ticks
        return ticks._replace(has=ticks.has | {point.id} if has_it else ticks.has, judged=ticks.judged | {point.id})

    found = sum(verdicts.values())
    edit.make(changes.RUBRIC, f"Key point {number} is in {found:,} of {len(verdicts):,} earlier answers.")
    with scorebook.asking_first(edit):
        for essay_id, has_it in verdicts.items():
            stored.set_ticks(db, essay_id, partial(judged, has_it))
        key_points.follow(edit)
