"""Letter grades, which stay letters but have an order."""

import re

import pandas as pd

LETTER = re.compile(r"([A-GU])([*+\-−–]?)")
STEPS = {"*": 2, "+": 1, "": 0}  # and a minus, however it is typed, is -1


def letter_rank(text: str) -> int | None:
    """Returns a number that is higher for a better grade, or nothing for what is no letter grade."""
    found = LETTER.fullmatch(text)
    return 4 * "UGFEDCBA".index(found[1]) + STEPS.get(found[2], -1) if found else None


def letter_ranks(values: pd.Series) -> pd.Series | None:
    """Returns each learner's rank, 1 for the lowest letter that occurs, if all values are letter grades."""
    if pd.api.types.is_numeric_dtype(values):
        return None
    ranks = {text: letter_rank(str(text)) for text in values.dropna().unique()}
    if not ranks or None in ranks.values():
        return None
    return values.astype(object).map(ranks).astype(float).rank(method="dense")
