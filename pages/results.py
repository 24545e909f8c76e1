"""The scores, and the steps that make them final."""

from annotate.web import places, session
from annotate.web.results import appeals, comments, finishing, gradebook, lessons, scores

TABS = {
    "Scores": scores.show_scores,
    "Students": scores.show_students,
    "What to teach": lessons.show,
    "Finish": finishing.show,
    "Comments": session.for_one_item(comments.show),
    "Gradebook": gradebook.show,
    "Appeals": appeals.show,
    "History": scores.show_history,
}
places.tabs(places.RESULTS, session.assessment(), TABS)
