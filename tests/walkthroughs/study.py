"""docs/walk-python.md: a researcher works in Python. The page's own code is what runs."""

import re
import shutil
from contextlib import chdir

from tests.helpers import ROOT

PAGE = (ROOT / "docs" / "walk-python.md").read_text("utf-8")


def code():
    return "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))


def quick_look_at_miel(asap):
    """The arguments of the page's last command, with its options for a quick look, on this copy of the essays."""
    command, quick = re.search(r"^    annotate (reproduce .*)", PAGE, re.MULTILINE), re.search(r"`(--runs .*?)`", PAGE)
    return [asap if word == "training_set_rel3.tsv" else word for word in f"{command[1]} {quick[1]}".split()]


def walk(folder):
    """Returns the names that the code leaves behind."""
    shutil.copytree(ROOT / "data", folder / "data")
    with chdir(folder):
        exec(code(), names := {})
    return names
