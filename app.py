"""The web app: its routes, and which pages each role gets. Run it with `annotate serve` or `streamlit run app.py`."""

import streamlit as st

from annotate.web import (
    charts,  # noqa: F401  The first page need not wait for Altair.
    outcomes,
    places,
    routes,
    server,
    session,
    widgets,
)


def main() -> None:
    st.set_page_config(page_title="Annotate", layout="wide")
    widgets.apply_style()
    session.forget_status()
    person = session.person()
    if person is None:
        page = st.navigation([st.Page("pages/signed_out.py", title="Annotate")], position="hidden")
    elif not person.is_lead:
        page = st.navigation([places.page(places.SCORE)], position="hidden")
    else:
        page = st.navigation(places.for_a_lead(len(session.assessments())), position="top")
        outcomes.show_last()
        session.alert_banner()
    with widgets.showing_errors():
        page.run()


# With a function here, Streamlit does not discover pages/ by itself. If it did, a deep link to a server that
# has just started would run that page without the checks above.
app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE, lifespan=server.lifespan)
