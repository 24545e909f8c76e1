"""Every essay, and those that need a person."""

from annotate.web import places, session
from annotate.web.essays import adding, alerts, flags, listing

TABS = {"All essays": listing.show, "Flags": flags.show, "Alerts": alerts.show, "Add essays": adding.show}
places.tabs(places.ESSAYS, session.assessment(), TABS)
