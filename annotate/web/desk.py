"""The scoring screen.

It is one component that calls the routes under /desk itself. A key press then costs one small request and
no rerun of the page, and a read that the server did not acknowledge is sent again.
"""

from functools import cache

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from annotate.project.reads.recording import MAX_COMMENT_CHARACTERS
from annotate.project.scoring import examples
from annotate.project.scoring.desk import rubric_digest
from annotate.store.projects import Project
from annotate.web import addresses
from annotate.web.server import store
from annotate.web.widgets import ASSETS

# A component has one script, so the parts are joined.
FILES = (
    "desk.html",
    "desk.css",
    "keypad.js",
    "scorecard.js",
    "guide.js",
    "marker.js",
    "comments.js",
    "drafts.js",
    "page.js",
    "desk.js",
)


def show(project: Project) -> None:
    rubric = project.rubric
    data = {
        "url": f"/desk/{project.id}",
        "digest": rubric_digest(rubric),
        "task": rubric.task,
        "source": rubric.source,
        "traits": [
            {
                "name": trait.name,
                "labels": trait.scale.labels,
                "descriptors": [trait.descriptors.get(label, "") for label in trait.scale.labels],
            }
            for trait in rubric.traits
        ],
        "codes": rubric.codes,
        "anchors": [list(anchor) for anchor in examples.anchors(store(), project)],
        "marking": project.marking,
        "maxComment": MAX_COMMENT_CHARACTERS,
    }
    # A screen that finds its rubric out of date says so. That reruns the page, which is all that it needs.
    told = _component()(
        data=data, key=f"desk-{project.id}", on_outdated_change=lambda: None, on_move_change=lambda: None
    )
    if told.move:
        addresses.change(project=told.move)
        st.rerun()


@cache
def _component() -> ComponentRenderer:
    html, css, *scripts = ((ASSETS / name).read_text("utf-8") for name in FILES)
    return st.components.v2.component("desk", html=html, css=css, js="\n".join(scripts))
