import ast
import re

from annotate.web import widgets
from tests.helpers import ROOT

# Options that only a command can give, or fail to give: a page never causes the message that names one.
ONLY_IN_COMMANDS = {
    "files/rubrics.py": {"--rubric"},
    "project/handle.py": {"--doubtful", "--drop-second-reads"},
    "project/receipts.py": {"--yes"},
    "project/checks/detecting.py": {"--out"},
    "project/workspace.py": {"--project"},
    "project/exams/by_file.py": {"--project"},
    "project/exams/creating.py": {"--rubric"},
    "project/intake/resubmissions.py": {"--preview", "--resubmitted", "--take"},
    "project/intake/submitted.py": {"--out"},
    "project/overview/status_text.py": {"--model"},
    "project/signals/consent.py": {"--preview", "--yes"},
    "errors.py": {"--yes"},  # A page shows only the question.
    "pages/signed_out.py": {"--lead"},  # The whole command by which a lead who is locked out gets a link.
}
SOURCE = ROOT / "annotate"
FOR_PROGRAMS = ("cli/", "api/", "web/server.py", "web/widgets.py")


def texts_in(path):
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def test_no_message_on_a_page_names_an_option_of_a_command():
    left = {}
    for path in [*SOURCE.rglob("*.py"), *(ROOT / "pages").glob("*.py")]:
        name = path.relative_to(ROOT).as_posix().removeprefix("annotate/")
        sentences = "\n".join(text for text in texts_in(path) if " " in text)
        is_drawn_as_it_is = name.startswith(("web/", "pages/"))
        shown = sentences if is_drawn_as_it_is else widgets.in_page_terms(sentences)
        options = set(re.findall("--[a-z][a-z-]+", shown))
        if options and not name.startswith(FOR_PROGRAMS):
            left[name] = options
    assert left == ONLY_IN_COMMANDS


def test_each_control_that_a_message_names_is_on_a_page():
    files = [*(SOURCE / "web").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    texts = [text for path in files if path.name != "widgets.py" for text in texts_in(path)]
    for label in re.findall("“(.*?)”", " ".join(widgets.CONTROLS.values())):
        assert any(text.startswith(label) for text in texts), label
