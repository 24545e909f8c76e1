"""Who may be served which essay, as conditions on a row of `essays`. ?2 is the person, and ?3 the time."""

from annotate.store.purposes import Purpose, in_sql

_TWINS = "twin.project_id = essays.project_id AND twin.rank = essays.rank"

# It, or an essay with the same text, has a read that stands.
IS_READ = f"""EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN reads_with_status AS reads ON reads.essay_id = twin.id
    WHERE {_TWINS} AND reads.purpose IN {in_sql(lambda purpose: purpose.is_independent)} AND status = 'current')"""

# Some student's score rests on its text. An earlier version, like an erased essay, may stand for another's copy.
HAS_STUDENT = f"""(NOT (essays.removed OR essays.erased) OR EXISTS (
    SELECT 1 FROM essays AS twin WHERE {_TWINS} AND NOT twin.removed AND NOT twin.erased))"""

# Scorers have seen the scores of examples, so nobody could read one blind.
IS_LIVE = f"""NOT set_aside AND {HAS_STUDENT} AND NOT EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN examples AS example ON example.essay_id = twin.id WHERE {_TWINS})"""

# The person has not read its text, in a read that was withdrawn either.
UNSEEN = f"""NOT EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN reads_with_status AS reads ON reads.essay_id = twin.id
    WHERE {_TWINS} AND +reads.person_id = ?2 AND status != 'undone' AND reads.purpose != '{Purpose.PAUSED}')"""

NOT_SKIPPED = """NOT EXISTS (
    SELECT 1 FROM leases WHERE essay_id = essays.id AND outcome = 'skipped' AND +person_id = ?2)"""

# The person has not skipped it, and nobody holds it.
FREE = f"""{NOT_SKIPPED} AND NOT EXISTS (
    SELECT 1 FROM leases WHERE essay_id = essays.id AND outcome IS NULL AND expires_at > ?3
    AND purpose NOT IN {in_sql(lambda purpose: purpose.is_of_an_example)})"""
