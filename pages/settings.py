"""All that a lead can change about a project."""

from annotate.web import places, session
from annotate.web.settings import errors, keeping, rubric, steering

places.tabs(
    places.SETTINGS,
    session.lead_project(),
    {
        "Goal": steering.goal,
        "Rounds": steering.rounds,
        "Rubric": rubric.show,
        "Errors": errors.show,
        "Backup and delete": keeping.show,
    },
)
