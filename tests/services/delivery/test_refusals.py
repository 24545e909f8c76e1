"""A command that fails has changed nothing, and one that has changed something does not fail."""

from annotate.store import StorageError, deliveries
from annotate.store.connection import FULL


def test_a_queue_that_cannot_be_filled_is_not_emptied(cli):
    cli.init_and_finish()
    cli("queue", "ws", "--doubtful", 3)
    before = [cli("batch", "ws", "--review").rows, cli("export", "ws", "--log").rows]
    assert "pass mark" in cli("queue", "ws", "--clear", "--doubtful", 5, "--pass-mark", "junk", fails=True).err
    assert [cli("batch", "ws", "--review").rows, cli("export", "ws", "--log").rows] == before
    cli("queue", "ws", "--clear", "--doubtful", 5)
    after = cli("batch", "ws", "--review").rows
    assert len(after) == 5 and all(row in after for row in before[0])


def test_scores_that_a_full_disk_kept_from_being_stored_come_with_the_next_command(cli, monkeypatch):
    def fail(*_):
        raise StorageError(FULL)

    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    cli.score_round()
    cli("goal", "ws", "--differ", "0.1%")
    cli("freeze", "ws")
    with monkeypatch.context() as patch:
        patch.setattr(deliveries, "put_predicted", fail)
        said = cli("goal", "ws", "--of", "machine", "--qwk", 0.1).err
    assert "Your change is stored" in said and FULL in said and not cli.status()["settled"]
    assert "machine" in {row["source"] for row in cli("export", "ws").rows}
