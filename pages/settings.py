"""All that a lead can change about a project."""

from annotate.web import places, session
from annotate.web.settings import errors, keeping, language_model, rubric, signals, steering

places.tabs(
    places.SETTINGS,
    session.lead_project(),
    {
        "Goal": steering.goal,
        "Rounds": steering.rounds,
        "Rubric": rubric.show,
        "Signals": signals.show,
        "Language model": language_model.show,
        "Errors": errors.show,
        "Backup and delete": keeping.show,
    },
)
