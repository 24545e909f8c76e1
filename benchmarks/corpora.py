"""The scored corpora, from the folder that ANNOTATE_CORPORA names."""

import os
from pathlib import Path

import pandas as pd

from annotate.files import Source
from annotate.files.corpora import Dataset, read_asap, read_datasets
from annotate.files.reading import read_table

# What is made from the corpora is kept here, where git does not look.
CACHE = Path(__file__).parents[1] / "out" / "cache"


def folder() -> Path:
    return Path(os.environ["ANNOTATE_CORPORA"])


def asap(prompt: int) -> pd.DataFrame:
    return pd.read_csv(folder() / "asap" / f"prompt{prompt}.tsv", sep="\t", dtype=str, keep_default_na=False)


def dataset(name: str) -> Dataset:
    """An ASAP prompt by its number, a short-answer item as `item1`, or `ellipse` with its overall score."""
    if name.startswith("item"):
        table = read_table(Source(str(folder() / "short-answers" / f"{name}.csv")))
        return read_datasets(table, table.column("EssayText"), table.column("Score1"))[0]
    if name == "ellipse":
        table = read_table(Source(str(folder() / "ellipse" / "essays.csv")))
        return read_datasets(table, table.column("full_text"), table.column("Overall"))[0]
    return read_asap(folder() / "asap", [int(name)])[0]


def scored_tables() -> dict[str, tuple[pd.DataFrame, str]]:
    """The ASAP prompts and the short-answer items, each as `essay_id`, `essay` and `score`, with its scale."""
    tables = {f"ASAP {each}": (asap(each), "essay", "domain1_score") for each in (1, 3, 5, 6, 7)}
    for item in (1, 3, 5, 7, 9):
        table = pd.read_csv(folder() / "short-answers" / f"item{item}.csv", dtype=str, keep_default_na=False)
        tables[f"Item {item}"] = (table, "EssayText", "Score1")
    found = {}
    for name, (table, text, score) in tables.items():
        scores = table[score].astype(int)
        own = pd.DataFrame({"essay_id": table.index.astype(str), "essay": table[text], "score": scores})
        found[name] = own, f"{scores.min()}-{scores.max()}"
    return found
