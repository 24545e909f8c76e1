"""Find essays by their words."""

import json
import re

from annotate.store.database import Database


def matching(db: Database, project_id: int, words: str) -> set[int]:
    """The ids of those that have these words, in any letter case, in their id, their text or their other columns."""
    if words.isascii():  # LIKE is quicker than GLOB, but knows the cases of ASCII alone.
        matches, pattern = "LIKE ?2 ESCAPE '!'", "%" + re.sub("[%_!]", r"!\g<0>", words) + "%"
    else:
        matches, pattern = "GLOB ?2", "*" + "".join(map(_in_either_case, words)) + "*"
    in_others = f"other_columns != ?3 AND EXISTS (SELECT 1 FROM json_each(other_columns) WHERE value {matches})"
    sql = f"""SELECT essays.id FROM essays CROSS JOIN essay_contents ON essay_id = essays.id
              WHERE +project_id = ?1 AND (name {matches} OR NOT erased AND (text {matches} OR {in_others}))"""
    return {row[0] for row in db.execute(sql, [project_id, pattern, json.dumps({})])}


def _in_either_case(letter: str) -> str:
    """For GLOB, where brackets also take the meaning from a wildcard."""
    cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter
