"""One spelling for each learner and each action."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.values import distinct, natural_order, spread, without_unused


def unify(column: pd.Series, *, are_ids: bool) -> tuple[pd.Series, list[str]]:
    """Give values that differ only in case, spacing, typography or a full stop their most common spelling.

    Also returns the spellings that were replaced.
    """
    codes, values = distinct(column)
    values = values.astype("str")
    keys = (
        values.str.normalize("NFC")
        .str.replace(r"\s+", " ", regex=True)
        .str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    )
    lower = folded_case(keys).str.replace(r"(\w)\.$", r"\1", regex=True)
    if are_ids:
        # Generated ids such as "aB3x" and "Ab3X" are different people; nobody types a name that way.
        typed = (
            (keys == keys.str.lower())
            | (keys == keys.str.upper())
            | (keys == keys.str.title())
            | (keys == keys.str.capitalize())
        )
        folded = lower.where(typed | keys.str.contains("[ @]"), keys)
    else:
        folded = lower.where(keys.str.len() > 1, keys)  # one-letter codes use both cases
    uses = pd.Series(np.bincount(codes[codes >= 0], minlength=len(values)))
    ranked = pd.DataFrame({"uses": -uses, "spelling": keys}).sort_values(["uses", "spelling"])
    usual = ranked["spelling"].groupby(folded).transform("first").sort_index()
    return spread(codes, usual), values[(usual != keys) & (uses > 0)].tolist()


def folded_case(text: pd.Series) -> pd.Series:
    """In lower case, and with the apostrophes and dashes of a word processor as they are typed."""
    text = text.str.normalize("NFKC").str.lower()
    return text.str.replace("[‘’]", "'", regex=True).str.replace("[‐–—]", "-", regex=True)


def in_natural_order(column: pd.Series) -> pd.Series:
    """Only the categories in use, sorted."""
    used = without_unused(column)
    return used.cat.reorder_categories(pd.Index(natural_order(used.cat.categories.tolist()), dtype="str"))
