"""Look through a workspace's essays: by their words, and for those of a file."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotate.store.database import Database, Store

MOST_PARTS = 4


def matching(db: Database, project_id: int, words: str) -> set[int]:
    """The ids of those that have these words, in any letter case, in their id, their text or their other columns.

    In the columns the words may come in any order, or run together, as the parts of a name do.
    """
    # LIKE is quicker than GLOB, but knows the cases of ASCII alone.
    matches, pattern = ("LIKE ?{} ESCAPE '!'", _like) if words.isascii() else ("GLOB ?{}", _glob)
    parts = words.replace(",", " ").split()
    parts = parts if 0 < len(parts) <= MOST_PARTS else [words]
    in_others = " AND ".join(
        f"EXISTS (SELECT 1 FROM json_each(other_columns) WHERE value {matches.format(4 + at)})"
        for at in range(len(parts))
    )
    whole = matches.format(2)
    sql = f"""SELECT essays.id FROM essays CROSS JOIN essay_contents ON essay_id = essays.id WHERE +project_id = ?1
              AND (name {whole} OR NOT erased AND (text {whole} OR other_columns != ?3 AND {in_others}))"""
    return set(db.column(sql, project_id, pattern(words), json.dumps({}), *map(pattern, parts)))


def _like(words: str) -> str:
    return "%" + re.sub("[%_!]", r"!\g<0>", words) + "%"


def _glob(words: str) -> str:
    return "*" + "".join(map(_in_either_case, words)) + "*"


def _in_either_case(letter: str) -> str:
    """For GLOB, where brackets also take the meaning from a wildcard."""
    cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter


@dataclass(frozen=True)
class WorkspaceEssays:
    folder: Path

    def came_from(self, file_name: str, ids: Sequence[str]) -> bool:
        """A project's first file has all of its first essays in their order, where a batch has them in a random one."""
        late = "SELECT essays.name FROM uploads JOIN essays ON upload_id = uploads.id WHERE uploads.name = ?"
        first = "SELECT name FROM essays WHERE project_id = ? AND upload_id IS NULL AND NOT removed ORDER BY id"
        with Store(self.folder).reading() as db:
            if not set(ids).isdisjoint(db.column(late, file_name)):
                return True
            for project_id in db.column("SELECT id FROM projects"):
                names = db.column(first, project_id)
                known = set(names)
                if len(names) > 1 and names == [each for each in ids if each in known]:
                    return True
        return False

    def include_any(self, ids_and_texts: Sequence[tuple[str, str]]) -> bool:
        """A blind batch's texts are masked, but its ids are nobody else's."""
        own = """SELECT text FROM projects CROSS JOIN essays ON project_id = projects.id
                 CROSS JOIN essay_contents ON essay_id = essays.id WHERE essays.name = ?"""
        with Store(self.folder).reading() as db:
            for name, text in ids_and_texts:
                if any(text.split() == stored.split() for stored in db.column(own, name)):
                    return True
            blind = f"SELECT 1 FROM essays WHERE blind_name IN ({', '.join('?' * len(ids_and_texts))})"
            return db.has(blind, *[name for name, _ in ids_and_texts])
