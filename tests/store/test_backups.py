import lzma
from pathlib import Path

import pytest

from annotate.services.scoring.access import AccessError
from annotate.services.scoring.desk import Desk
from annotate.store import Store, backups
from tests.formats.make import FOLDER
from tests.helpers import desk_for
from tests.store.test_store import python


def test_a_restored_workspace_gives_the_same_answers_and_goes_on(cli):
    cli.init()
    cli.score_round()
    commands = [("export",), ("export", "--reads"), ("batch",), ("status", "--json")]
    before = [cli(name, "ws", *options).out for name, *options in commands]
    for _ in range(2):
        cli("backup", "ws", "backup.db")
    cli("delete-project", "ws", "--yes")
    assert "holds a workspace" in cli("restore", "backup.db", "ws", fails=True).err
    Path("ws").rename("old")
    cli("restore", "backup.db", "ws")
    assert [cli(name, "ws", *options).out for name, *options in commands] == before
    cli.score_round()
    assert len(cli.status()["curve"]) == 2


def test_a_backup_of_an_old_format_is_restored(cli):
    Path("backup.db").write_bytes(lzma.decompress((FOLDER / "1.db.xz").read_bytes()))
    cli("restore", "backup.db", "ws")
    assert len(cli("export", "ws", "--project", "gp").rows) == 38


def test_bad_files_change_nothing(cli):
    cli.init()
    essays = Path("essays.csv").read_bytes()
    assert "is not a backup" in cli("backup", "ws", "essays.csv", fails=True).err
    assert "is not a backup" in cli("backup", "ws", Store("other", create=True).path, fails=True).err
    assert "cannot be written" in cli("backup", "ws", "missing/backup.db", fails=True).err
    assert "is not a backup" in cli("restore", "essays.csv", "new", fails=True).err
    cli("backup", "ws", "backup.db")
    Path("backup.db").write_bytes(Path("backup.db").read_bytes()[:100_000])
    assert "damaged or cut short" in cli("restore", "backup.db", "new", fails=True).err
    assert Path("essays.csv").read_bytes() == essays and list(Path().glob("new/*")) == []


def test_nothing_is_erased_without_yes(cli):
    cli.init()
    before = cli("export", "ws", "--with-text").rows
    for command in (["erase", "ws", before[0]["essay_id"]], ["delete-project", "ws"]):
        assert "--yes" in cli(*command, fails=True).err
    assert cli("export", "ws", "--with-text").rows == before
    cli("erase", "ws", before[0]["essay_id"], "--yes")
    assert cli("export", "ws", "--with-text").rows[0]["essay"] == ""


def test_a_ticket_from_after_the_backup_scores_no_other_essay(store, project, tmp_path, no_minimum_time):
    ann = desk_for(store, project, "Ann")
    backups.back_up(store, tmp_path / "backup.db")
    ticket = ann.current().ticket
    again = Desk(backups.restore(tmp_path / "backup.db", tmp_path / "new"), ann.token, project.id)
    assert again.current().text
    with pytest.raises(AccessError, match="not served to you"):
        again.submit(ticket, ["1"])


@pytest.mark.parametrize("later", [["status", "ws"], ["backup", "other", "safe/other.db"]])
def test_the_copy_that_a_killed_backup_left_is_swept_up(cli, later):
    cli.init()
    Store("other", create=True)
    Path("safe").mkdir()
    paths = [Path(name).resolve() for name in ("ws", "safe/backup.db")]
    kill = "from annotate.store import backups; os.fsync = lambda _: os._exit(9); from pathlib import Path"
    python(f"{kill}; backups.back_up(Store(sys.argv[1]), Path(sys.argv[2]))", *paths).communicate()
    assert list(Path("safe").glob(".partial*/partial.db"))
    cli(*later)
    assert not list(Path("safe").glob(".*"))
