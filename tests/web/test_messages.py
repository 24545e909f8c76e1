import ast
import re

from annotate.services.field_labels import LABELS
from annotate.web import widgets
from tests.helpers import ROOT

# Fields that only a command or a program can give, or fail to give: a page never causes the message that names one.
ON_NO_PAGE = {
    *("budget", "dataset_column", "differ", "doubtful", "drop_second_reads", "enlarge_holdout", "human", "machine"),
    *("model", "n", "of", "out", "plan", "preview", "project", "qwk", "remove", "resubmitted", "rubric", "runs"),
    *("gammas", "in_groups", "proposals", "scheduler", "sizes", "take", "trials"),
    *("adjust", "approve", "by_hand", "group", "only", "reply", "wrong_decisions"),
}
PAGES = [*(ROOT / "annotate" / "web").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
BELOW = [
    path for path in (ROOT / "annotate").rglob("*.py") if not {"cli", "api", "web"} & set(path.relative_to(ROOT).parts)
]


def nodes_in(paths):
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def texts_in(paths):
    return [node.value for node in nodes_in(paths) if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def test_no_message_that_a_page_may_show_names_an_option_of_a_command():
    calls = [node for node in nodes_in(BELOW) if isinstance(node, ast.Call) and ast.unparse(node.func) == "option"]
    named = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert "id_column" in named and named - LABELS.keys() - ON_NO_PAGE == set()
    sentences = texts_in(path for path in BELOW if path.name not in ("errors.py", "__init__.py"))
    assert [text for text in sentences if " " in text and re.search(r"(?<![\w(-])--[a-z]", text)] == []


def test_each_control_that_a_message_names_is_on_a_page():
    texts = texts_in(PAGES)
    for label in re.findall("“(.*?)”", " ".join(LABELS.values())):
        assert any(text.startswith(label) for text in texts), label


def test_a_message_is_shown_as_written_but_for_the_backticks_around_a_command():
    assert (
        widgets.as_html("<b>`a`</b> or `annotate blanks`") == "&lt;b&gt;`a`&lt;/b&gt; or <code>annotate blanks</code>"
    )
