"""What a simulation says that it found."""

from html import unescape
from pathlib import Path

import pandas as pd
import pytest

from annotate.simulation import comparison, replay, summary
from tests.helpers import POINTS, TEXTS, write_csv

CLEAR, LARGER, NOISY, NONE = [0.019, 0.02, 0.021], [0.039, 0.04, 0.041], [-0.02, 0.05, 0.12], [0, 0, 0]


def curves(**gains):
    """For each strategy: its gain in each run at 50 training scores, and at 100."""
    runs = len(next(iter(gains.values()), [NONE])[0])
    rows = [
        ("d", run, 1, "gp", strategy, size, by_random + own[run])
        for strategy, both in {"random": (NONE, NONE), **gains}.items()
        for (size, by_random), own in zip({50: 0.6, 100: 0.7}.items(), both, strict=True)
        for run in range(runs)
    ]
    return summary.curves(pd.DataFrame(rows, columns=replay.COLUMNS))


@pytest.mark.parametrize(
    ("gains", "words", "listed"),
    [
        ({"variance": (NOISY, CLEAR)}, "With gp, variance won: at 100 training scores it beat", ["variance"]),
        ({"variance": (NOISY, NOISY)}, "no strategy won: none clearly beat random selection at 100", []),
        ({"variance": (CLEAR, NOISY)}, "at 100 training scores, though variance did with fewer.", []),
        ({"variance": (NOISY, NOISY), "mmd": (CLEAR, CLEAR)}, "With gp, mmd won", ["mmd"]),
        ({"kmeans": (CLEAR, CLEAR), "mmd": (CLEAR, LARGER)}, "0.042); kmeans beat it too", ["kmeans", "mmd"]),
        ({"variance": ([0.05], [0.05])}, "one run cannot tell", []),
        ({}, "none could be compared", []),
    ],
)
def test_one_sentence_names_the_winner_and_only_a_clear_gain_saves_reads(gains, words, listed):
    found = curves(**gains)
    [sentence] = comparison.conclusions(found)
    assert words in sentence
    assert comparison.readable_savings(summary.reads_saved(found))["Strategy"].tolist() == listed


def test_each_set_of_essays_has_its_own_sentence():
    both = pd.concat([curves(mmd=(CLEAR, CLEAR)), curves(mmd=(NOISY, NOISY)).assign(dataset="e")], ignore_index=True)
    assert [each.partition(":")[0] for each in comparison.conclusions(both)] == [
        "On d with gp, mmd won",
        "On e with gp, no strategy won",
    ]


def test_the_command_and_the_report_say_the_same(cli):
    write_csv("scored.csv", ["essay", "score"], zip(TEXTS[:60], POINTS[:60], strict=True))
    said = cli("simulate", "scored.csv", "--out", "out", "--runs", 2, "--jobs", 1, "--sizes", "10,20").err
    [sentence] = comparison.conclusions(pd.read_csv("out/curves.csv"))
    page = unescape(Path("out/report.html").read_text("utf-8"))
    assert "no strategy won" in sentence and sentence in said and sentence in page
    assert "Reads saved" not in page and not pd.read_csv("out/reads_saved.csv")["gain_is_clear"].any()
