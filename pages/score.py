"""One essay at a time, beside the rubric."""

from annotate.web import desk, session

desk.show(session.project())
