"""The web app: its routes, and which pages each role gets. Run it with `annotate serve` or `streamlit run app.py`."""

import streamlit as st

from annotate.web import charts, routes, server, session, widgets  # noqa: F401  The first page need not wait for Altair.

MENUS = {
    "Team": {"people": "People", "scorers": "Scorers", "review": "Review", "examples": "Examples", "rules": "Rules"},
    "Delivery": {"review_queue": "Queue", "alerts": "Alerts", "deliver": "Deliver"},
}


def main() -> None:
    st.set_page_config(page_title="Annotate", layout="wide")
    widgets.apply_style()
    session.forget_progress()
    person = session.person()
    score = st.Page("pages/score.py", title="Score")
    if person is None:
        pages = [st.Page("pages/signed_out.py", title="Annotate")]
    elif not person.is_lead:
        pages = [score]
    else:
        pages = [
            st.Page("pages/new_project.py", title="New project"),
            st.Page("pages/simulation.py", title="Simulation"),
        ]
        if session.projects():
            pages = [
                st.Page("pages/progress.py", title="Progress"),
                score,
                st.Page("pages/essays.py", title="Essays"),
                st.Page("pages/export.py", title="Export"),
                st.Page("pages/vendor.py", title="Score by file"),
                st.Page("pages/errors.py", title="Errors"),
                st.Page("pages/settings.py", title="Settings"),
                *pages,
            ]
    menus = {"": pages}
    if person and person.is_lead and session.projects():
        for menu, titles in MENUS.items():
            menus[menu] = [st.Page(f"pages/{file}.py", title=title) for file, title in titles.items()]
    page = st.navigation(menus, position="top" if len(pages) > 1 else "hidden")
    if st.session_state.pop("going_home", False):
        st.switch_page(pages[0])
    if person and person.is_lead:
        session.alert_banner()
        widgets.show_announced()
    with widgets.showing_errors():
        page.run()


# With a function here, Streamlit does not discover pages/ by itself. If it did, a deep link to a server that
# has just started would run that page without the checks above.
app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE, lifespan=server.lifespan)
