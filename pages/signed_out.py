"""For someone who is not signed in."""

import streamlit as st

st.title("Annotate", anchor=False)
st.write("Open your personal link to sign in. If you have none, or it has stopped working, ask your lead for one.")
st.caption("A lead's link is printed when the server starts, and by `annotate invite WORKSPACE NAME --lead`.")
