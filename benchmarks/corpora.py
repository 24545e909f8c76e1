"""The scored corpora, from the folder that ANNOTATE_CORPORA names."""

import os
from pathlib import Path

import pandas as pd


def folder() -> Path:
    return Path(os.environ["ANNOTATE_CORPORA"])


def asap(prompt: int) -> pd.DataFrame:
    return pd.read_csv(folder() / "asap" / f"prompt{prompt}.tsv", sep="\t", dtype=str, keep_default_na=False)
