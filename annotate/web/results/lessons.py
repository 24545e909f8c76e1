"""What the class got wrong."""

import streamlit as st

from annotate.services.exports.lessons import SO_FAR
from annotate.services.handle import Handle
from annotate.web import widgets


def show(assessment: Handle) -> None:
    st.write(f"These figures show what to teach again. {SO_FAR}")
    items = assessment.items()
    if hardest := [row for row in assessment.lessons("items").rows if row[1]]:
        st.subheader("The hardest first" if len(items) > 1 else "How hard it was", anchor=False)
        rows = [[name, count, f"{share:.0%}", "" if link is None else link] for name, count, share, link in hardest]
        width = 3 + (len(items) > 1)
        widgets.table(
            [["Item", "Students", "Of the marks", "Goes with the rest"][:width], *(row[:width] for row in rows)]
        )
        if len(items) > 1:
            st.caption("The last is a correlation with the other items. Under .2, check the question and its rubric.")
    for name, item in items.items():
        points, wrong = (list(item.lessons(kind).rows) for kind in ("points", "wrong"))
        if points or wrong:
            widgets.subheading(name)
        if points:
            rows = [[text, f"{share:.0%}", count, by_machine] for _, text, share, count, by_machine in points]
            widgets.table([["Key point", "Have it", "Students", "Judged by the machine"], *rows])
        if wrong:
            widgets.table(
                [["A common weak answer", "Students who wrote much the same"], *(row[1::-1] for row in wrong)]
            )
