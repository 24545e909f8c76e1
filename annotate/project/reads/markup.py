"""The errors that readers marked."""

from collections.abc import Sequence

from annotate.marks import Marked
from annotate.project.reads.ledger import Ledger
from annotate.store import essays
from annotate.store.database import Database
from annotate.store.reads import Read


def marked_up(standing: Sequence[Read]) -> list[Read]:
    """Of an essay's reads, those that marked its errors, or said that it has none."""
    return [read for read in standing if read.errors is not None and read.purpose.is_blind]


def of_training_essays(db: Database, ledger: Ledger) -> list[tuple[str, list[Read]]]:
    """The text of each that someone marked up, with those reads."""
    found = [reads for case in ledger.training if (reads := marked_up(case.compared))]
    return list(zip(essays.texts(db, [reads[0].essay_id for reads in found]), found, strict=True))


def for_training(db: Database, ledger: Ledger) -> list[Marked]:
    """A model learns from the first reader who marked each essay."""
    return [Marked(text, reads[0].errors) for text, reads in of_training_essays(db, ledger)]
