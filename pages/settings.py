"""All that a lead can change about a project or a test."""

from annotate.web import items, places, session
from annotate.web.settings import errors, keeping, language_model, rubric, signals, steering, total

ADVANCED = {
    "Rounds": steering.rounds,
    "Signals": items.one(signals.show),
    "Language model": items.one(language_model.show),
    "Errors": items.one(errors.show),
}
assessment = session.assessment()
of_a_test = {"Total": total.show} if assessment.noun == "test" else {}
everyday = {"Goal": steering.goal, "Rubric": items.one(rubric.show), **of_a_test, "Backup and delete": keeping.show}
places.tabs(places.SETTINGS, assessment, everyday, ADVANCED)
