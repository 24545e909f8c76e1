"""A student's versions. Each is a row of `essays` that points to the one before, and all but the last are `removed`.

An earlier version has an id of its own, such as `4100 (version 1)`, so whatever names an essay can name it.
"""

from itertools import count

from annotate.domain import Entry
from annotate.store import essays
from annotate.store.database import Database
from annotate.store.leases import HAS_STUDENT

_VERSION = " (version "
_EARLIER = "essays INDEXED BY essays_removed WHERE project_id = ? AND removed AND NOT erased"


def supersede(db: Database, project_id: int, entry: Entry) -> None:
    """Make it an earlier version, which frees the student's id."""
    before = [version for version in versions(db, entry.id)[:-1] if not version.erased]
    names = (f"{entry.name}{_VERSION}{number})" for number in count(len(before) + 1))
    sql = "SELECT 1 FROM essays WHERE project_id = ? AND name = ?"
    name = next(name for name in names if not db.has(sql, project_id, name))
    db.execute("UPDATE essays SET removed = 1, name = ? WHERE id = ?", [name, entry.id])


def reinstate(db: Database, entry: Entry) -> None:
    """Undo `supersede`."""
    db.execute("UPDATE essays SET removed = 0, name = ? WHERE id = ?", [entry.name.rpartition(_VERSION)[0], entry.id])


def link(db: Database, essay_id: int, earlier_id: int | None) -> None:
    db.execute("UPDATE essays SET earlier_id = ? WHERE id = ?", [earlier_id, essay_id])


def replaced_by(db: Database, project_id: int, upload_id: int) -> dict[int, Entry]:
    """By each essay of the upload that took another's place, that other."""
    sql = "SELECT id, earlier_id FROM essays WHERE project_id = ? AND upload_id = ? AND earlier_id IS NOT NULL"
    pairs = dict(db.execute(sql, [project_id, upload_id]))
    return dict(zip(pairs, essays.by_id(db, list(pairs.values())), strict=True))


def versions(db: Database, essay_id: int) -> list[Entry]:
    """All of this essay's student, erased ones too. The last is the one that counts."""
    sql = """WITH later(id) AS (SELECT ?1 UNION SELECT essays.id FROM later JOIN essays ON earlier_id = later.id),
             own(id) AS (
                 SELECT coalesce(max(id), ?1) FROM later JOIN essays USING (id) WHERE NOT removed
                 UNION SELECT earlier_id FROM own JOIN essays USING (id) WHERE earlier_id IS NOT NULL)
             SELECT id FROM own ORDER BY id"""
    return essays.by_id(db, db.column(sql, essay_id))


def earlier_versions(db: Database, project_id: int) -> list[Entry]:
    return essays.by_id(db, db.column(f"SELECT id FROM {_EARLIER} ORDER BY id", project_id))


def unlisted_names(db: Database, project_id: int) -> set[str]:
    """The ids that are in use, though no student has them."""
    return set(db.column("SELECT name FROM essays WHERE project_id = ? AND removed", project_id))


def current_ids(db: Database, project_id: int) -> dict[int, int]:
    """By each earlier version, the essay that counts for its student."""
    return {entry.id: versions(db, entry.id)[-1].id for entry in earlier_versions(db, project_id)}


def superseded_ranks(db: Database, project_id: int) -> set[int]:
    """Those whose text only earlier versions have."""
    return set(db.column(f"SELECT rank FROM {_EARLIER} AND NOT {HAS_STUDENT}", project_id)) - {None}


def later_uploads(db: Database, project_id: int, upload_id: int) -> list[int]:
    """Those that made earlier versions of this upload's essays."""
    sql = f"""SELECT DISTINCT upload_id FROM essays WHERE earlier_id IN (SELECT id FROM {_EARLIER} AND upload_id = ?)
              AND upload_id NOT IN (SELECT id FROM uploads WHERE undone) ORDER BY upload_id DESC"""
    return db.column(sql, project_id, upload_id)


def authors_by_rank(db: Database, project_id: int) -> dict[int, set[int]]:
    """For each text of a student with several versions: all who handed it in, by their essays that count."""
    current = current_ids(db, project_id)
    ranks = {entry.rank for entry in essays.by_id(db, [*current, *current.values()]) if entry.rank is not None}
    authors: dict[int, set[int]] = {}
    for rank in ranks:
        twins = essays.with_ranks(db, project_id, [rank], with_earlier=True)
        authors[rank] = {current.get(twin.id, twin.id) for twin in twins}
    return authors
