"""The scoring screen.

It is one component that calls the routes under /desk itself. A key press then costs one small request and
no rerun of the page, and a read that the server did not acknowledge is sent again.
"""

import streamlit as st

from annotate.services.reads.recording import MAX_COMMENT_CHARACTERS
from annotate.services.scoring import examples
from annotate.services.scoring.desk import rubric_digest
from annotate.store.projects import Project
from annotate.web import places, widgets
from annotate.web.server import store

PARTS = ("page.js", "keypad.js", "scorecard.js", "guide.js", "marker.js", "comments.js", "drafts.js")


def show(project: Project, is_lead: bool, named_as: str = "project") -> None:
    """`named_as` is the name in the address that takes the person on to another item."""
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
        "isLead": is_lead,
        "maxComment": MAX_COMMENT_CHARACTERS,
    }
    # A screen that finds its rubric out of date says so. That reruns the page, which is all that it needs.
    screen = widgets.component("desk", "desk.html", "desk.css", *PARTS, "desk.js")
    told = screen(data=data, key=f"desk-{project.id}", on_outdated_change=lambda: None, on_move_change=lambda: None)
    if told.move:
        places.change_address(**{named_as: told.move})
        st.rerun()
