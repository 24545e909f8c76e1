"""The error that users see."""


class AnnotateError(Exception):
    """Bad input or a refused action. The message is written for the user, and nothing was changed."""
