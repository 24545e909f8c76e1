"""The scores, and the steps that make them final."""

from annotate.web import places, session
from annotate.web.results import finishing, gradebook, history, scores, students

TABS = {
    "Scores": scores.show,
    "Students": students.show,
    "Finish": finishing.show,
    "Gradebook": gradebook.show,
    "History": history.show,
}
places.tabs(places.RESULTS, session.assessment(), TABS)
