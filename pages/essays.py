"""Every essay, and those that need a person."""

from annotate.web import places, session
from annotate.web.essays import adding, attention, listing

TABS = {
    "All essays": listing.show,
    "Flags": attention.show_flags,
    "Alerts": attention.show_alerts,
    "Add essays": adding.show,
}
places.tabs(places.ESSAYS, session.assessment(), TABS)
