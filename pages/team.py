"""The people who score, and the rules that they score by."""

from annotate.web import items, places, session
from annotate.web.team import disputes, examples, people, rules, scorers

TABS = {
    "People": people.show,
    "Scorers": scorers.show,
    "Disputes": disputes.show,
    "Examples": items.one(examples.show),
    "Rules": rules.show,
}
places.tabs(places.TEAM, session.assessment(), TABS)
