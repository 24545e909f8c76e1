"""Inputs that keep what was typed, through errors and other pages, and know which of them the person changed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from annotate.errors import AnnotateError
from annotate.web import outcomes

KEPT: dict[str, Any] = {"persist_state": "session"}


class Form:
    """Each field is given what is stored. While nobody touches it, it follows that, also as another tab changes it.

    A box's default is what it holds now. The browser goes back to the default when it draws a box anew, as it does
    when the page above changes, and would then send that as if it had been typed.
    """

    def __init__(self, key: str) -> None:
        self.key = key
        self._changed: dict[str, Callable[[], Any]] = {}

    def text(self, name: str, label: str, stored: str = "", **options: Any) -> str:
        key = self._start(name, stored)
        return self._note(name, stored, st.text_input(label, st.session_state[key], key=key, **KEPT, **options))

    def lines(self, name: str, label: str, stored: str = "", **options: Any) -> str:
        key = self._start(name, stored)
        return self._note(name, stored, st.text_area(label, st.session_state[key], key=key, **KEPT, **options))

    def switch(self, name: str, label: str, stored: bool = False) -> bool:
        key = self._start(name, stored)
        return self._note(name, stored, st.checkbox(label, st.session_state[key], key=key, **KEPT))

    def choice(self, name: str, label: str, choices: Sequence[Any], stored: Any = None, **options: Any) -> Any:
        key = self._start(name, stored)
        if st.session_state[key] is not None and st.session_state[key] not in choices:
            st.session_state[key] = stored
        held = st.session_state[key]
        place = choices.index(held) if held in choices else 0
        first = None if stored is None else place  # A box with a default cannot be emptied.
        return self._note(name, stored, st.selectbox(label, choices, first, key=key, **KEPT, **options))

    def several(
        self, name: str, label: str, choices: Sequence[Any], stored: Sequence[Any] = (), **options: Any
    ) -> list[Any]:
        key = self._start(name, list(stored))
        st.session_state[key] = [each for each in st.session_state[key] if each in choices]
        return self._note(name, list(stored), st.multiselect(label, choices, key=key, **KEPT, **options))

    def number(
        self,
        name: str,
        label: str,
        stored: float | None,
        *,
        whole: bool = True,
        empty: float | None = None,
        **options: Any,
    ) -> Callable[[], Any]:
        """Call the result for its value, or for an error. An empty box has the value `empty`, if there is one.

        It is a text box, since Streamlit's own box for numbers silently keeps the old value where it dislikes the new.
        """
        shown = "" if stored is None else str(stored) if whole else f"{stored:g}"
        typed = self.text(name, label, shown, **{"width": 220} | options)

        def value() -> float:
            return empty if empty is not None and not typed.strip() else parse_number(typed, label, whole)

        if name in self._changed:
            self._changed[name] = value
        return value

    def changes(self) -> dict[str, Any]:
        """By name, the fields that differ from what is stored."""
        return {name: value() for name, value in self._changed.items()}

    def save(self, label: str, write: Callable[[], str], primary: bool = True) -> None:
        """The button. Once written, the fields show what is stored again."""
        outcomes.button(label, write, f"{self.key}-save", primary=primary, then=self.reset)

    def fill(self, name: str, value: object, stored: object) -> None:
        """Before the field is drawn: as if the person had typed this."""
        st.session_state[self._start(name, stored)] = value

    def reset(self) -> None:
        for key in list(st.session_state):
            if str(key).startswith(f"{self.key}: ") and str(key).endswith(" was"):
                del st.session_state[key]

    def _start(self, name: str, stored: object) -> str:
        key, state = f"{self.key}: {name}", st.session_state
        is_fresh = key not in state or f"{key} was" not in state
        if is_fresh or state[key] == state[f"{key} was"] != stored:
            state[key] = stored
        state[f"{key} was"] = stored
        return key

    def _note(self, name: str, stored: object, value: Any) -> Any:
        if value != stored:
            self._changed[name] = lambda: value
        return value


def parse_number(typed: str, label: str, whole: bool) -> float:
    text = typed.strip().removesuffix("%").strip()
    groups = text.replace(" ", ",").split(",")
    try:
        if whole:
            return int("".join(groups) if all(len(group) == 3 for group in groups[1:]) else text)
        return float(text.replace(",", "."))
    except ValueError:
        kind = "a whole number" if whole else "a number"
        raise AnnotateError(f"“{label}” needs {kind}{f', not {typed.strip()!r}' if text else ''}.") from None
