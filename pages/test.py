"""A whole test: its items, its people, its totals, and the steps that make them final."""

from annotate.web import places, session
from annotate.web.exam import by_file, progress, results, settings
from annotate.web.team import people

places.tabs(
    places.TEST,
    session.lead_exam(),
    {
        "Progress": progress.show,
        "People": people.show,
        "Files": by_file.show,
        "Scores": results.scores,
        "Students": results.students,
        "Finish": results.finish,
        "Settings": settings.show,
    },
)
