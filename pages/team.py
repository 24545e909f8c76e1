"""The people who score, and the rules that they score by."""

from annotate.web import places, session
from annotate.web.team import disputes, examples, people, rules, scorers

places.tabs(
    places.TEAM,
    session.lead_project(),
    {
        "People": people.show,
        "Scorers": scorers.show,
        "Disputes": disputes.show,
        "Examples": examples.show,
        "Rules": rules.show,
    },
)
