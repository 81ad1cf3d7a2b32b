"""Groups from an attribute of the learners: its levels, or cuts of a number."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.design import StudyDesign, plain_design
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.logs.learners.letters import letter_rank, letter_ranks
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.text.names import find_column

RANKS = ("very high", "high", "medium", "middle", "mid", "average", "low", "very low")
MOST_GROUPS = 12
NO_SPLIT = "none"
QUANTILES = {"median": (0.5,), "quartiles": (0.25, 0.5, 0.75)}


def split_learners(
    sequences: Sequences,
    by: str | pd.Series,
    split: str | float | None,
    levels: Sequence[object] | None,
    design: StudyDesign | None = None,
) -> Grouping:
    present, owner = np.unique(sequences.learner, return_inverse=True)
    values, design = attribute(sequences.log.learners, by).iloc[present], design or plain_design(sequences)
    is_trend, trend = asks_for_trend(split), None
    group, names, cuts = split_values(values, "median" if is_trend else split, levels)
    by_rank = is_trend or split is None or split in QUANTILES or str(split).endswith("%")
    numbers = _numbers(values)
    if numbers is not None and by_rank and (is_trend or (cuts and design.within)):
        # Cohorts may be graded on different scales, so each has its own median.
        by_stratum = numbers.where(design.known[present]).groupby(design.strata[present])
        ranks = (by_stratum.rank() - 0.5) / by_stratum.transform("count")
        if ranks.nunique() > 1:
            group, bands, _ = _by_number(ranks, "median" if is_trend or split is None else split)
            names, cuts = _band_names(str(values.name), len(bands), design.within), ()
        if is_trend:
            trend = np.full(len(design.strata), np.nan)
            trend[present] = numbers - by_stratum.transform("mean")
    return Grouping(
        sequences=sequences,
        group=group[owner],
        names=tuple(names),
        design=design,
        values=values,
        cuts=cuts,
        trend=trend,
    )


def split_values(
    values: pd.Series, split: str | float | None, levels: Sequence[object] | None
) -> tuple[Positions, list[str], tuple[float, ...]]:
    """Return each value's group or -1, the groups' names, and the cuts of a number."""
    if values.nunique() < 2:
        found = "no value" if values.isna().all() else "only one value"
        raise LearnmapError(f"“{values.name}” has {found} among these learners. Choose another attribute.")
    if levels is not None and split not in (None, "levels"):
        raise LearnmapError("Give either levels or a split, not both.")
    cuts: tuple[float, ...] = ()
    ranks = letter_ranks(values) if levels is None and split != "levels" else None
    if ranks is not None and (split is not None or values.nunique() > MOST_GROUPS):
        group, names = _by_letter(values, ranks, "median" if split is None else split)
    elif levels is not None or split == "levels" or (split is None and not is_cut_by_default(values)):
        group, names = _by_level(values, levels)
    elif pd.api.types.is_any_real_numeric_dtype(values):
        group, names, cuts = _by_number(values, "median" if split is None else split)
    else:
        raise LearnmapError(
            f"“{values.name}” is not a number, so it has no cut or trend. Leave the split out."
        )
    return group, names, cuts


def asks_for_trend(split: str | float | None) -> bool:
    return isinstance(split, str) and split.strip().lower() == NO_SPLIT


def _numbers(values: pd.Series) -> pd.Series | None:
    return values.astype(float) if pd.api.types.is_any_real_numeric_dtype(values) else letter_ranks(values)


def _band_names(column: str, count: int, within: str | None) -> list[str]:
    """From the highest, for bands whose limits differ between strata or do not matter."""
    words = {2: ["higher", "lower"], 3: ["highest", "middle", "lowest"]}
    bands = words.get(count, ["highest", "higher", "lower", "lowest"])
    where = f" in their {within}" if within else ""
    return [f"{column} ({band}{where})" for band in bands]


def is_cut_by_default(values: pd.Series) -> bool:
    return pd.api.types.is_any_real_numeric_dtype(values) and values.nunique() > 2


def level_names(values: pd.Series) -> list[str]:
    """In the order of their groups: numbers, ranks and letters from the highest, anything else sorted."""
    names = [_text(level) for level in pd.factorize(values, sort=True)[1]]
    if all(name.casefold() in RANKS for name in names):
        return sorted(names, key=lambda name: RANKS.index(name.casefold()))
    if all(letter_rank(name) is not None for name in names):
        return sorted(names, key=lambda name: -(letter_rank(name) or 0))
    return names[::-1] if pd.api.types.is_any_real_numeric_dtype(values) else names


def attribute(learners: pd.DataFrame, by: str | pd.Series) -> pd.Series:
    if isinstance(by, pd.Series):
        values = by.set_axis(by.index.astype("str")).rename(by.name or "Group")
        if values.index.has_duplicates:
            raise LearnmapError("A learner has two values to be grouped by. Give one for each learner.")
        values = values.reindex(learners.index)
    elif learners.columns.empty:
        raise LearnmapError(
            f"The learners have no attributes, so no “{by}”. Add a table of them with --learners "
            "(in Python, learners=...)."
        )
    else:
        values = learners[find_column(learners.columns, by, "the learners' attributes")]
    return values.mask(values.isin([np.inf, -np.inf])) if pd.api.types.is_float_dtype(values) else values


def _by_level(values: pd.Series, levels: Sequence[object] | None) -> tuple[Positions, list[str]]:
    codes, distinct = pd.factorize(values, sort=True)
    found = [_text(level) for level in distinct]
    chosen = level_names(values) if levels is None else [_text(level) for level in levels]
    if len(chosen) > MOST_GROUPS:
        raise LearnmapError(
            f"“{values.name}” makes {len(chosen):,} groups, and at most {MOST_GROUPS} can be compared. "
            "Choose some with --group (in Python, levels=...), or another attribute."
        )
    if unknown := [level for level in chosen if level not in found]:
        raise LearnmapError(
            f"No learner has “{unknown[0]}” for “{values.name}”. "
            f"Choose from {', '.join(found[:MOST_GROUPS])}."
        )
    if len(chosen) < 2 or len(set(chosen)) < len(chosen):
        raise LearnmapError("Choose two or more levels, each once.")
    position = np.append(pd.Index(chosen).get_indexer(found), -1)
    return position[codes], [f"{values.name} {level}" for level in chosen]


def _by_number(values: pd.Series, split: str | float) -> tuple[Positions, list[str], tuple[float, ...]]:
    numbers = values.to_numpy(float, na_value=np.nan)
    known = numbers[~np.isnan(numbers)]
    text = str(split).strip().lower()
    extremes = text.endswith("%")
    if text in QUANTILES:
        cuts = _cuts(known, QUANTILES[text])
    elif extremes:
        share = _number(text[:-1], split) / 100
        if not 0 < share <= 0.5:
            raise LearnmapError(
                f"The top and bottom {split} cannot be compared. Choose above 0% and up to 50%."
            )
        cuts = _cuts(known, (share, 1 - share))
    else:
        cuts = (_number(text, split),)
        if not known.min() < cuts[0] <= known.max():
            raise LearnmapError(
                f"A cut at {split} leaves one group empty: “{values.name}” runs from {_text(known.min())} "
                f"to {_text(known.max())}. Cut above the first and no higher than the second."
            )
    bands = [
        f"below {_text(cuts[0])}",
        *(f"from {_text(low)} to below {_text(high)}" for low, high in pairwise(cuts)),
        f"{_text(cuts[-1])} or above",
    ]
    kept = [len(cuts), 0] if extremes else list(range(len(cuts), -1, -1))
    band = np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers, side="right"))
    return pd.Index(kept).get_indexer(band), [f"{values.name} {bands[one]}" for one in kept], cuts


def _by_letter(values: pd.Series, ranks: pd.Series, split: str | float) -> tuple[Positions, list[str]]:
    """Cuts letter grades as their ranks would be cut, or at a letter, and names each group by its letters."""
    text = str(split).strip()
    if (lowest := letter_rank(text.upper())) is not None:
        better = ranks[[(letter_rank(str(one)) or 0) >= lowest for one in values]].dropna()
        if len(better) in (0, ranks.count()):
            raise LearnmapError(f"A cut at {text} leaves one group of “{values.name}” empty. Choose another.")
        split = better.min()
    elif text.lower() not in QUANTILES and not text.endswith("%"):
        raise LearnmapError(
            f"“{values.name}” holds letter grades. Cut at a letter, or choose median, quartiles or levels."
        )
    group, bands, _ = _by_number(ranks, split)
    letters = [level_names(values[group == at]) for at in range(len(bands))]
    spans = [" to ".join(dict.fromkeys([*some[:1], *some[-1:]])) for some in letters]
    return group, [f"{values.name} {span}" for span in spans]


def _cuts(numbers: Floats, shares: tuple[float, ...]) -> tuple[float, ...]:
    """The cuts between distinct values that come nearest to leaving these shares below them."""
    distinct, counts = np.unique(numbers, return_counts=True)
    below = np.cumsum(counts)[:-1]
    gaps = {int(np.argmin(np.abs(below - share * len(numbers)).round(6))) for share in shares}
    return tuple(_plain_between(distinct[gap], distinct[gap + 1]) for gap in sorted(gaps))


def _plain_between(low: float, high: float) -> float:
    """A short number above `low` and no higher than `high`, so that a group's name is exactly true."""
    candidates = (
        round(float(value), digits) for digits in range(2, 16) for value in (high, (low + high) / 2)
    )
    return next((one for one in candidates if low < one <= high), float(high))


def _number(text: str, split: str | float) -> float:
    try:
        return float(text)
    except ValueError:
        raise LearnmapError(
            f"“{split}” is not a split. Choose median, quartiles, levels, none, a share such as 25%, "
            "or a number."
        ) from None


def _text(value: object) -> str:
    return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)
