"""What the pages share: sign-in, routes, widgets and charts.

`/join/<token>` trades a personal link for an HttpOnly cookie, and only hashes of tokens are stored (`sign_in.py`).
`app.py` builds the page list by role, and pages, fragments and routes each check the person again. Downloads come
from guarded routes (`routes.py`), because the address behind `st.download_button` answers anyone.

The scoring screen is `desk.py`. A scorer knows an essay only by the number of their lease on it, which also makes a
submit safe to repeat. A submit names the read that its screen shows, and replaces no other.

Each place in the menu has a folder of tabs. A tab uses `Form` for inputs, `outcomes.act` for a button that changes
something, `uploading` for a file, and `session.pick_item` if it is about one rubric. A press acts once:
`assets/presses.js` stops a double click, and `outcomes.py` a second press that comes while the first is at work.
"""
