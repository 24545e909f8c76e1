"""All that a lead can change about a project or a test."""

from annotate.web import places, session
from annotate.web.settings import general, key_points, language_model, signals

ADVANCED = {
    "Rounds": general.show_rounds,
    "Signals": session.for_one_item(signals.show_signals),
    "Errors": session.for_one_item(signals.show_errors),
}
assessment = session.assessment()
of_a_test = {"Total": general.show_total} if assessment.noun == "test" else {}
everyday = {
    "Goal": general.show_goal,
    "Rubric": session.for_one_item(general.show_rubric),
    "Key points": session.for_one_item(key_points.show),
    "Language model": language_model.show,
    **of_a_test,
    "Backup and delete": general.show_backup,
}
places.tabs(places.SETTINGS, assessment, everyday, ADVANCED)
