"""Work is split by size, and that changes no flag."""

from annotate import parallel
from annotate.engine.screening import screen
from annotate.engine.screening.screen import Screen
from tests.helpers import DEMO, TEXTS, write_csv


def test_the_sample_ends_at_its_size_and_no_more_is_read(monkeypatch):
    monkeypatch.setattr(screen, "SAMPLE_CHARACTERS", len("".join(TEXTS[:80])))
    stream = iter(TEXTS)
    fitted = Screen.fit(stream)
    assert next(stream) == TEXTS[80]
    assert fitted.members and fitted.members == Screen.fit(TEXTS[:80]).members


def test_flags_and_predictions_do_not_depend_on_the_size_of_a_batch(cli, monkeypatch):
    odd = [("short", "No."), ("repeated", TEXTS[0] * 3), ("copy", f"{max(TEXTS[:100], key=len)} Truly.")]
    write_csv("essays.csv", ["essay_id", "essay"], [*((essay.id, essay.text) for essay in DEMO[:100]), *odd])
    sizes, check = [], Screen.check
    monkeypatch.setattr(Screen, "check", lambda self, texts: sizes.append(len(texts)) or check(self, texts))

    def run(workspace):
        sizes.clear()
        cli("init", workspace, "--essays", "essays.csv", "--scale", "0-4")
        rows = [(row["essay_id"], len(row["essay"]) % 5) for row in cli("batch", workspace).rows]
        cli("record", workspace, write_csv("scores.csv", ["essay_id", "score"], rows), "--scorer", "Ann")
        predicted = cli("predict", workspace, "essays.csv").rows
        return cli("flags", workspace).rows, [(row["machine_score"], row["flags"]) for row in predicted]

    flags, predicted = run("whole")
    assert {"short", "repeated", "copy"} <= {row["essay_id"] for row in flags} and sizes == [103, 103]
    monkeypatch.setattr(parallel, "MOST_CHARACTERS", 5000)
    assert run("in-parts") == (flags, predicted)
    assert max(sizes) < 30
