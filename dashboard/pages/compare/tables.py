"""A pair's differences as a table to sort and download."""

from typing import Any

import pandas as pd

from learnmap.dashboard.components.parts import folded, hint
from learnmap.dashboard.components.table import table
from learnmap.pipelines.figures.charts.forest_plot import row_labels
from learnmap.pipelines.inference.comparison.differences import Pair
from learnmap.pipelines.inference.comparison.sentences import largest_first

GLOSSARY = (
    "Low and high are the ends of the 95% interval. p is the chance of so large a difference if the groups "
    "were alike, and q allows for the number of rows tested. A row is reliable when q and the overall p "
    "are both 0.05 or less. Empty cells have too little data."
)


def numbers(pair: Pair, rows: pd.DataFrame, noun: str, name: str, verdict: str | None = None) -> Any:
    """`noun` says what a row is, and `name` names the download. `verdict` gives the overall p."""
    rows = largest_first(rows)
    titles = {
        "first": pair.first.name,
        "second": pair.second.name,
        "difference": "Difference",
        "low": "Low",
        "high": "High",
        "p": "p",
        "q": "q",
        "significant": "Reliable",
    }
    shown = rows[list(titles)].rename(columns=titles)
    shown.insert(0, noun, row_labels(rows), allow_duplicates=True)
    return folded("All the numbers", table(shown, name, digits=4), hint(f"{verdict or ''} {GLOSSARY}"))
