"""A command that fails has changed nothing, and one that has changed something does not fail."""

from annotate.store import deliveries
from annotate.store.faults import FULL, StorageError


def test_a_queue_that_cannot_be_filled_is_not_emptied(cli):
    cli.init()
    for _ in range(2):
        cli.score_round()
    cli("queue", "ws", "--doubtful", 3)
    before = [cli("batch", "ws", "--review").rows, cli("export", "ws", "--log").rows]
    assert "pass mark" in cli("queue", "ws", "--clear", "--doubtful", 5, "--pass-mark", "junk", fails=True).err
    assert [cli("batch", "ws", "--review").rows, cli("export", "ws", "--log").rows] == before
    cli("queue", "ws", "--clear", "--doubtful", 5)
    after = cli("batch", "ws", "--review").rows
    assert len(after) == 5 and after[:3] == before[0]


def test_a_freeze_that_fills_the_disk_says_that_it_is_frozen(cli, monkeypatch):
    def fail(*_):
        raise StorageError(FULL)

    cli.init()
    cli.score_round()
    before = [row["score"] for row in cli("export", "ws").rows]
    with monkeypatch.context() as patch:
        patch.setattr(deliveries, "seal", fail)
        said = cli("freeze", "ws").err
    assert "It is frozen" in said and FULL in said
    assert [row["score"] for row in cli("export", "ws").rows] == before
    assert "frozen already" in cli("freeze", "ws", fails=True).err
