"""What scorers wrote for each student."""

from collections import defaultdict
from collections.abc import Sequence

from annotate.project.reads.ledger import Ledger
from annotate.project.reads.roster import WORD, Roster, folded
from annotate.store import roster
from annotate.store.database import Database
from annotate.store.essays import Entry
from annotate.store.reads import ADJUDICATION, INDEPENDENT, REVIEW, Read


def by_student(db: Database, ledger: Ledger, entries: Sequence[Entry]) -> list[list[str]]:
    """Of identical texts, the scoring screen shows one. What is written there is about the text, so all get it.

    A comment that came in a file was written for an id, and stays with it. So does one that names one of them.
    """
    by_rank: dict[int | None, list[Read]] = defaultdict(list)
    for read in ledger.reads:
        if read.student_comment and read.purpose in (*INDEPENDENT, REVIEW, ADJUDICATION):
            by_rank[read.rank].append(read)
    twins: dict[int | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        twins[entry.rank].append(entry)
    from_files = {read.origin for read in ledger.history if read.upload_id is not None}
    shared: set[int] = set()
    for rank, own in by_rank.items():
        authors = Roster.of(roster.of_entries(db, twins[rank]), are_numbered=False)
        shared.update(read.id for read in own if read.origin not in from_files and not _names_one(read, authors))

    def comments(entry: Entry) -> list[str]:
        theirs = [read for read in by_rank.get(entry.rank, []) if read.essay_id == entry.id or read.id in shared]
        ruled = [ledger.rulings[entry.id].student_comment] if entry.id in ledger.rulings else []
        said = filter(None, [*(read.student_comment for read in theirs), *ruled])
        return [] if entry.erased else list(dict.fromkeys(said))

    return list(map(comments, entries))


def _names_one(read: Read, authors: Roster) -> bool:
    words = WORD.findall(read.student_comment)
    names = [folded(word) for word in words if not word.islower()]
    has_id = any(len(word) > 3 and folded(word) in authors.ids for word in words)
    return has_id or any(name in authors.parts or authors.begins_or_ends_a_name(name) for name in names)
