"""Find essays by their words."""

import json
import re

from annotate.store.database import Database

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
