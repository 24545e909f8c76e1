"""All that a lead can change about a project or a test."""

from annotate.web import items, places, session
from annotate.web.settings import errors, general, signals

ADVANCED = {
    "Rounds": general.show_rounds,
    "Signals": items.one(signals.show_signals),
    "Language model": items.one(signals.show_language_model),
    "Errors": items.one(errors.show),
}
assessment = session.assessment()
of_a_test = {"Total": general.show_total} if assessment.noun == "test" else {}
everyday = {
    "Goal": general.show_goal,
    "Rubric": items.one(general.show_rubric),
    **of_a_test,
    "Backup and delete": general.show_backup,
}
places.tabs(places.SETTINGS, assessment, everyday, ADVANCED)
