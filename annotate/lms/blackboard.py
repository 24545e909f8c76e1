"""Blackboard: its download of submissions."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import PurePosixPath

from annotate.lms.names import OWN, RECEIPT, Download, Owner

NOTHING_TYPED = "There is no student submission text data"
ANONYMOUS = (
    "This assignment is graded anonymously, so its grades must be typed into Blackboard. To have them by user name, "
    "turn that off, and start from a new download: scorers see no names here either."
)

_FILE = re.compile(r"(?P<head>.+_[^_]+)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>\.txt|_.+)")
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(.*) \((\S+)\)")
_RECEIPT_HEADING = re.compile(r"\n\n[^\n:<>]{1,60}: *(?:\n|$)")


def download(paths: Sequence[str]) -> Download:
    files = {path: file for path in paths if (file := _FILE.fullmatch(PurePosixPath(path).name))}
    # A user's name may have underscores, as the assignment's title may. The title is what all names begin with.
    start = commonprefix([file["head"] for file in files.values()]).rfind("_") + 1  # noqa: RUF071  Not paths.

    def owner(file: re.Match[str]) -> Owner:
        time = "{}-{}-{} {}:{}:{}".format(*file["time"].split("-"))
        if file["rest"] == ".txt":
            return Owner(file["head"][start:], "", RECEIPT, time)
        return Owner(file["head"][start:], "", OWN, time, PurePosixPath(file["rest"][1:]).stem)

    owners = {path: owner(file) for path, file in files.items()}
    if any(re.match(r"(?i)(anonym\w* ?)?(student|anonym\w*) \d+$", owner.id) for owner in owners.values()):
        return Download("This is a download from Blackboard. The ids are anonymous.", owners, ANONYMOUS)
    return Download("This is a download from Blackboard. The ids are its user names.", owners)


def read_receipt(receipt: str) -> tuple[Owner, str]:
    """The student, and what they typed. That, their comments and their files each come under a heading."""
    student = _RECEIPT_NAME.match(receipt)
    owner = Owner(student[2], student[1]) if student else Owner("")
    headings = list(_RECEIPT_HEADING.finditer(receipt))
    if not headings:
        return owner, ""
    end = headings[max(len(headings) - 2, 1)].start() if len(headings) > 1 else None
    return owner, receipt[headings[0].end() : end]
