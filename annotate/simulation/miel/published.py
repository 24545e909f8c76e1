"""The figures that the paper reports."""

import pandas as pd

SIZES = (100, 200, 300, 400, 500, 600)
PROMPTS = (3, 5, 6)
ESSAYS = {"3": 2858, "5": 3006, "6": 3000}

# Table 2: the size that matches 600 random essays, for each prompt. None is "more than 600".
_EQUIVALENT_SIZES = {
    "length": (None, 593, 577),
    "kmeans": (591, None, 497),
    "mmd-jaccard": (386, None, 429),
    "mmd-euclidean": (376, None, 399),
    "confidence": (None, 531, 331),
    "committee": (None, 518, 454),
}

# Tables 3, 4 and 5: QWK minus that of random selection, with stars for p < .05, .01 and .001.
_DIFFERENCES = {
    "3": {
        "length": "0.003 0.004 0.005 0.002 -0.005 -0.005",
        "kmeans": "-0.010 0.011** -0.002 0.004 0.006* 0.000",
        "mmd-jaccard": "-0.011 -0.006 0.026*** 0.026*** 0.016*** 0.015***",
        "mmd-euclidean": "0.004 0.000 0.019*** 0.027*** 0.022*** 0.020***",
        "confidence": "-0.007 0.014* 0.006 0.001 0.004 0.000",
        "committee": "0.009 0.006 0.003 0.003 -0.003 -0.005",
    },
    "5": {
        "length": "-0.004 0.001 -0.003 -0.002 -0.003 0.005",
        "kmeans": "-0.127*** -0.073*** -0.070*** -0.053*** -0.041*** -0.012**",
        "mmd-jaccard": "-0.073*** -0.070*** -0.052*** -0.048*** -0.026*** -0.013***",
        "mmd-euclidean": "-0.082*** -0.058*** -0.062*** -0.056*** -0.031*** -0.018***",
        "confidence": "-0.010 0.004 0.002 0.002 0.001 0.006*",
        "committee": "0.000 -0.010 -0.001 0.000 0.002 0.007*",
    },
    "6": {
        "length": "0.006 0.000 -0.007 -0.003 0.002 0.002",
        "kmeans": "-0.030*** -0.048*** 0.005 0.005 0.009* -0.005",
        "mmd-jaccard": "-0.080*** -0.054*** -0.022** 0.013** 0.022*** 0.022***",
        "mmd-euclidean": "-0.026** -0.033*** 0.000 0.016** 0.022*** 0.023***",
        "confidence": "0.008 -0.001 0.017*** 0.017*** 0.020*** 0.021***",
        "committee": "0.000 -0.006 0.002 0.007 0.009 0.005",
    },
}


def equivalent_sizes() -> pd.DataFrame:
    rows = [
        (str(prompt), strategy, size)
        for strategy, sizes in _EQUIVALENT_SIZES.items()
        for prompt, size in zip(PROMPTS, sizes, strict=True)
    ]
    return pd.DataFrame(rows, columns=["dataset", "strategy", "paper_size"]).astype({"paper_size": "Int64"})


def differences() -> pd.DataFrame:
    rows = [
        (dataset, strategy, size, float(cell.rstrip("*")), "*" * cell.count("*"))
        for dataset, table in _DIFFERENCES.items()
        for strategy, cells in table.items()
        for size, cell in zip(SIZES, cells.split(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["dataset", "strategy", "size", "paper_difference", "paper_stars"])
