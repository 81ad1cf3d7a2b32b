"""What kind of time a column holds, and its values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import DateOrder, Recipe
from learnmap.pipelines.logs.report import Clock
from learnmap.pipelines.logs.times.written import MICROSECONDS, read_written
from learnmap.pipelines.logs.values import distinct, sample
from learnmap.pipelines.text.names import squash

STEP_NAME = (
    r"(event|action|time)?(step|order|seq|sequence|position|pos|turn|index|wave|week)(no|nr|number|num|id|index)?|"
    r"(event|action)(no|nr|number|num)"
)
NUMBER = r"[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?"
NOT_A_TIME = ("-", "NA", "N/A", "NULL", "NaN", "NaT", "None", "#N/A")
EPOCH_UNITS = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
SPREADSHEET_DAY_OF_1970 = 25_569
DAY = 86_400


@dataclass(frozen=True)
class Times:
    """Steps are stored like seconds, so that every clock sorts in the same way."""

    values: NDArray[np.datetime64]  # (rows,) microseconds; missing where unreadable
    clock: Clock
    description: str
    whole_days: bool = False


def read_times(column: pd.Series, name: str, recipe: Recipe, usual_formats: Sequence[str] = ()) -> Times:
    """`usual_formats` are the strftime patterns that the file's producer is known to write."""
    if pd.api.types.is_datetime64_any_dtype(column):
        values = column.to_numpy()
        whole_days = bool((values.astype("datetime64[D]") == values)[~np.isnat(values)].all())
        return Times(values, "calendar", "dates stored as dates", whole_days)
    examples = sample(column)
    examples = examples[~examples.isin(NOT_A_TIME)]
    if examples.empty:
        raise LearnmapError(f"Choose the column that holds the time (--time). The column “{name}” is empty.")
    codes, text = distinct(column) if isinstance(column.dtype, pd.CategoricalDtype) else (None, column)
    if examples.str.fullmatch(NUMBER).mean() > 0.5 and not _compact_dates(examples):
        times = _from_numbers(to_numbers(text), name)
    else:
        if _compact_dates(examples):
            text = text.str.replace(r"^(\d{8})(\d\d)(\d\d)(\d\d)$", r"\1 \2:\3:\4", regex=True)
        usual = _usual_order(examples, usual_formats)
        written = read_written(text, order=recipe.date_order, usual_order=usual, year=recipe.year)
        clock: Clock = "calendar" if written.has_date else "elapsed"
        times = Times(written.values, clock, written.description, not written.has_clock)
    if codes is not None:
        times = replace(times, values=np.append(times.values, np.datetime64("NaT"))[codes])
    return replace(times, description=f"{times.description}, such as “{examples.iloc[0]}”")


def check_readable(column: pd.Series, unreadable: NDArray[np.bool_], name: str, description: str) -> None:
    """A few bad times are left out and reported. Many mean that the column was misread."""
    bad = column[unreadable].dropna().astype("str")
    bad = bad[~bad.isin(NOT_A_TIME)]
    if len(bad) > max(3, 0.05 * len(column)) or len(bad) == column.count():
        raise LearnmapError(
            "Write all times in one format (a spreadsheet may have converted only some), or choose another "
            f"time column (--time). {len(bad):,} of the {len(column):,} values in “{name}”, such as "
            f"“{bad.iloc[0][:60]}”, cannot be read as "
            f"times{'' if len(bad) == column.count() else f' like the others ({description})'}."
        )


def to_numbers(column: pd.Series) -> NDArray[np.float64]:
    """Missing where a value is no number. A comma is a decimal mark."""
    codes, text = distinct(column) if isinstance(column.dtype, pd.CategoricalDtype) else (slice(-1), column)
    text = text.astype("str").str.normalize("NFKC")
    numbers = text.where(text.str.fullmatch(NUMBER)).str.replace(",", ".").astype("float64[pyarrow]")
    return np.append(numbers.to_numpy(np.float64, na_value=np.nan), np.nan)[codes]


def _compact_dates(examples: pd.Series) -> bool:
    return bool(examples.str.fullmatch(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6})?").all())


def _from_numbers(numbers: NDArray[np.float64], name: str) -> Times:
    known = numbers[np.isfinite(numbers)]
    if re.fullmatch(STEP_NAME, squash(name)):
        return Times(_stamps(numbers), "steps", "step numbers")
    typical = np.median(known)
    for unit, per_second in EPOCH_UNITS.items():
        if 5e8 < typical / per_second < 7e9:
            seconds = numbers / per_second
            # Programs write 0 for "never".
            return Times(
                _stamps(np.where(seconds > 0, seconds, np.nan)), "calendar", f"{unit} since 1970, in UTC"
            )
    whole = bool((known == known.round()).all())
    if known.min() > 35_000 and known.max() < 60_000 and re.search("date|time|day", squash(name)):
        seconds = ((numbers - SPREADSHEET_DAY_OF_1970) * DAY).round(3)
        return Times(_stamps(seconds), "calendar", "a spreadsheet's day numbers", whole)
    units = {
        r"ms$|milli": ("milliseconds", 1e-3),
        r"min(ute)?s?$": ("minutes", 60),
        r"^days?$|^date$": ("days", DAY),
    }
    unit, seconds_each = next(
        (one for key, one in units.items() if re.search(key, squash(name))), ("seconds", 1)
    )
    return Times(
        _stamps(numbers * seconds_each), "elapsed", f"{unit} from the start", unit == "days" and whole
    )


def _stamps(seconds: NDArray[np.float64]) -> NDArray[np.datetime64]:
    usable = np.abs(seconds) < 9e9
    stamps = (np.where(usable, seconds, 0) * MICROSECONDS).round().astype(np.int64).view("datetime64[us]")
    stamps[~usable] = np.datetime64("NaT")
    return stamps


def _usual_order(examples: pd.Series, formats: Sequence[str]) -> DateOrder | None:
    """The order of the producer's formats, if the column is spelt exactly as they would spell it."""
    orders: set[DateOrder] = set()
    for spelling in formats:
        pattern = re.escape(" ".join(spelling.split())).replace("%d", r"\d\d?").replace("%Y", r"\d{4}")
        pattern = re.sub("%[myHMS]", r"\\d\\d", pattern).replace("\\ ", " +")
        if examples.str.fullmatch(pattern).mean() > 0.9:
            orders.add("day-first" if spelling.startswith("%d") else "year-first")
    return orders.pop() if len(orders) == 1 else None
