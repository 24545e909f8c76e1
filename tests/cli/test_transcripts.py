"""The commands print what their transcripts say. If a change is meant: python -m tests.cli.transcript"""

import difflib
import re

import pytest

from tests.cli.transcript import TRANSCRIPTS, is_close, played
from tests.command_line import run

SLOW = {"demo", "serve", "reproduce"}


@pytest.mark.parametrize("file", TRANSCRIPTS, ids=lambda file: file.stem)
def test_the_commands_print_what_was_recorded(file):
    recorded = file.read_text("utf-8")
    changes = difflib.unified_diff(recorded.splitlines(), played(recorded).splitlines(), file.name, "now", lineterm="")
    if difference := "\n".join(changes):
        pytest.fail(f"{__doc__}\n{difference}", pytrace=False)


def test_every_quick_command_is_in_a_transcript():
    commands = set(re.findall(r"^  ([a-z][a-z-]+)  ", run("--help").out.partition("Commands:")[2], re.MULTILINE))
    text = "".join(file.read_text("utf-8") for file in TRANSCRIPTS)
    assert commands - set(re.findall(r"^\$ annotate (\S+)", text, re.MULTILINE)) == SLOW


def test_only_a_last_digit_may_differ():
    assert is_close("QWK .81 of 20, 0.5004", "QWK .82 of 20, 0.4995")
    assert not any(is_close(line, "QWK .82 of 20") for line in ("QWK .84 of 20", "QWK .82 of 21", "SMD .82 of 20"))
