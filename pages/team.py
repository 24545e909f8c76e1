"""The people who score, and the rules that they score by."""

from annotate.web import places, session
from annotate.web.team import people, rules, scorers

TABS = {
    "People": people.show,
    "Scorers": scorers.show_scorers,
    "Disputes": scorers.show_disputes,
    "Examples": session.for_one_item(rules.show_examples),
    "Rules": rules.show_rules,
}
places.tabs(places.TEAM, session.assessment(), TABS)
