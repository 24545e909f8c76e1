"""The same text, handed in again as a new file. Canvas takes feedback only under the name of the latest."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from annotate.files.essays import Essay
from annotate.files.table import FILES
from annotate.project.intake import resubmissions
from annotate.sampling import identity
from annotate.store import essays
from annotate.store.database import Database
from annotate.store.essays import Entry


def note_new_files(db: Database, entries: Sequence[Entry], new: Sequence[Essay]) -> None:
    """Add them to the list of each student's files. The order in which downloads come then makes no difference."""
    with_files = [essay for essay in new if essay.other.get(FILES)]
    earlier = resubmissions.earlier(entries, with_files)
    for essay in with_files:
        if (old := earlier.get(essay.id)) is None or old.erased:
            continue
        [columns] = essays.other_columns_of(db, [old.id])
        known = columns.get(FILES, "").splitlines()
        names = {PurePosixPath(path).name for path in known}
        added = [path for path in essay.other[FILES].splitlines() if PurePosixPath(path).name not in names]
        if known and added and not resubmissions.differs(db, essay, old, identity(essays.texts(db, [old.id])[0])):
            essays.set_other_columns(db, old.id, columns | {FILES: "\n".join([*known, *added])})
