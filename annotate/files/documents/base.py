"""What every format's reader gives, or raises."""

from typing import NamedTuple


class Reading(NamedTuple):
    """`missed` says what a reader of the file sees beyond `text`."""

    text: str
    has_pictures: bool = False
    missed: str = ""


class Unreadable(Exception):
    """Its message is the cause, to follow the file's name."""
