import pandas as pd
import pytest

import annotate
from annotate.store import Store
from tests.helpers import DEMO, LABELS, desk_for, find_project, write_csv
from tests.services.exams.science import ANSWERS, ITEMS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SCIENCE = [" ".join(ANSWERS.loc[row : row + 1, ITEMS].to_numpy().ravel()) for row in range(0, 100, 2)]
ROWS = [
    *((essay.id, "Trail", essay.text) for essay in DEMO[:200]),
    *((f"science-{at}", " science" if at % 2 else "Science", text) for at, text in enumerate(SCIENCE[:-2])),
    ("misfiled", "Trail", SCIENCE[-1]),
    ("rare", "Poems", SCIENCE[-2]),
]
TABLE = pd.DataFrame(ROWS, columns=["id", "topic", "essay"])


def off_topic(table):
    return set(table["essay_id"][table["flags"].str.contains("off-topic")])


def test_flags_results_and_the_scorer_go_by_prompt(tmp_path):
    with pytest.warns(UserWarning, match="under 40 essays, which get no off-topic check: 1 \\('Poems'\\)"):
        project = annotate.Workspace(tmp_path).create_project(TABLE, scale="0-4", task_column="Topic")
    batch = project.batch()
    assert batch["prompt"].tolist() == TABLE.set_index("id")["topic"][batch["essay_id"]].str.strip().tolist()
    store = Store(tmp_path)
    assert desk_for(store, find_project(store), "Ann").current().prompt == batch["prompt"][0]
    project.record({name: LABELS.get(name, len(name) % 2) for name in batch["essay_id"]}, scorer="Bo")
    assert {name for name in off_topic(project.flags()) if not name.startswith("synthetic")} == {"misfiled"}
    assert sorted(project.results()["group"].str.lower()) == ["all", "poems", "science", "trail"]
    assert "Difference by topic" in project.report()

    project.save_model(tmp_path / "both.model")
    new = pd.DataFrame({"id": ["right", "wrong", "unsaid"], "topic": ["trail", "science", ""], "essay": DEMO[222].text})
    assert off_topic(project.predict(new)) == off_topic(annotate.predict(tmp_path / "both.model", new)) == {"wrong"}
    assert "no prompt in the column 'topic'" in str(project.add(new))


def test_a_column_of_prompts_is_pointed_out_unless_it_is_named(cli):
    write_csv("both.csv", ["id", "prompt", "essay"], ROWS)
    init = ("init", "ws", "--essays", "both.csv", "--scale", "0-4", "--preview")
    assert "--task-column" in cli(*init).err
    assert "Prompts: 3." in (said := cli(*init, "--task-column", "prompt").err) and "all alike" not in said
    assert "a column of their own" in cli(*init, "--task-column", "essay", fails=True).err
