"""A backup does not bring back what was erased or removed since."""

import shutil
from pathlib import Path

import pytest

from annotate.services.scoring import access
from annotate.store import Store, backups
from tests.helpers import DEMO, example_cases, find_project, handle_of
from tests.services.intake.test_erasing import on_disk

GONE, KEPT = DEMO[0], DEMO[1]


def invite(cli, name, *options):
    return cli("invite", "ws", name, *options).out.split("/join/")[1].split()[0]


def signed_in(folder, *tokens):
    with Store(folder).reading() as db:
        return [person.name for token in tokens if (person := access.signed_in(db, token))]


def rename():
    Path("ws").rename("old")
    for note in Path().rglob("*.removals"):
        note.unlink()


def damage():
    for file in Path("ws").glob("annotate.db*"):
        file.unlink()
    Path("ws/annotate.db").write_bytes(b"noise" * 1000)
    Path("safe/backup.db.removals").unlink()


@pytest.mark.parametrize("fate", [rename, damage, lambda: shutil.rmtree("ws")], ids=["renamed", "damaged", "lost"])
def test_what_was_erased_or_removed_stays_so(cli, fate):
    cli.init()
    cli.score_round()
    tokens = [invite(cli, name) for name in ("Ann", "Bob", "Cy", "Di")]
    cli("remove", "ws", "Di")
    tokens.append(invite(cli, "Di"))
    Path("safe").mkdir()
    cli("backup", "ws", "safe/backup.db")
    cli("remove", "ws", "Bob")
    invite(cli, "Cy", "--replace")
    cli("erase", "ws", GONE.id, "--yes")
    erased = cli("export", "ws", "--with-text").rows[0]
    fate()

    said = cli("restore", "safe/backup.db", "new").err

    assert "Removed Bob again" in said and GONE.id in said
    assert on_disk(Store("new"), GONE.text, KEPT.text) == [KEPT.text]
    assert signed_in("new", *tokens) == ["Ann", "Di"]
    assert cli("export", "new", "--with-text").rows[0]["source"] == erased["source"]


def test_a_restore_that_was_cut_short_is_finished_at_the_next_opening(cli):
    cli.init()
    cli("backup", "ws", "backup.db")
    cli("erase", "ws", GONE.id, "--yes")
    assert on_disk(backups.restore(Path("backup.db"), Path("new")), GONE.text)
    assert cli("export", "new", "--with-text").rows[0]["essay"] == ""


def test_where_nothing_can_be_known_the_lead_is_told(cli):
    cli.init()
    token = invite(cli, "Ann")
    cli("backup", "ws", "backup.db")
    assert "not found" not in cli("restore", "backup.db", "first").err
    for folder in ("ws", "first"):
        shutil.rmtree(folder)
    assert "was not found" in cli("restore", "backup.db", "new").err
    assert signed_in("new", token) == ["Ann"]


def test_the_qualification_set_does_not_keep_an_erased_essay(cli):
    cli.init()
    cli.score_round()
    store = Store("ws")
    lead = handle_of(store, project := find_project(store))
    names = [case.first.essay for case in example_cases(store, project)[:5]]
    for name in names:
        lead.add_example(name, "qualification", "Because.")
    lead.set_rules(qualification=True)
    cli("backup", "ws", "backup.db")
    lead.set_rules(qualification=False)
    lead.erase(names[0])
    assert "Turned qualification off" in cli("restore", "backup.db", "new").err
    assert [row["essay_id"] for row in cli("export", "new", "--with-text").rows if not row["essay"]] == names[:1]
