"""docs/walk-python.md: a researcher works in Python. The page's own code is what runs."""

import re
import shutil
from contextlib import chdir

from tests.helpers import ROOT


def code():
    return "\n".join(
        re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "walk-python.md").read_text("utf-8"), re.DOTALL)
    )


def walk(folder):
    """Returns the names that the code leaves behind."""
    shutil.copytree(ROOT / "data", folder / "data")
    with chdir(folder):
        exec(code(), names := {})
    return names
