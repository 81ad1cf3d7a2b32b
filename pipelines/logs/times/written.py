"""Dates and times written as text.

A text is cut at its first colon. Millions of times then have only thousands of distinct left parts
(date and hour) and right parts (minutes, seconds, zone), which are cheap to read one by one.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import DateOrder
from learnmap.pipelines.logs.times.dates import read_dates
from learnmap.pipelines.logs.times.months import half_day_marks, words_in
from learnmap.pipelines.logs.values import distinct

MICROSECONDS = 1_000_000
_HOUR = re.compile(r"(.*?)(?<!\d)(\d\d?)", re.DOTALL)
_AFTER_HOUR = re.compile(
    r"(?P<minute>[0-5]?\d)(?::(?P<second>[0-6]?\d)(?:[.,:](?P<fraction>\d+))?)?(?!\d|:)\s*"
    r"(?P<half>(?:[ap]\.? ?m|[πμ]\.?μ|[صم])\b\.?)?\s*"
    r"(?P<zone>(?:(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?|Z|UTC|GMT)(?![\w/.]))?(?P<rest>.*)",
    re.DOTALL | re.IGNORECASE,
)
_DOTTED_CLOCK = r"([ ,])(\d\d?)[.h](\d\d)(?:\.(\d\d))?$"


@dataclass(frozen=True)
class WrittenTimes:
    values: NDArray[np.datetime64]
    description: str
    has_date: bool = True
    has_clock: bool = True


def read_written(
    text: pd.Series, *, order: DateOrder | None, usual_order: DateOrder | None, year: int | None
) -> WrittenTimes:
    cells = pa.array(text)
    if (quick := _iso(cells)) is not None:
        return quick
    if not pc.any(pc.match_substring(cells, ":")).as_py():
        cells = pc.replace_substring_regex(cells, _DOTTED_CLOCK, r"\1\2:\3:\4")
        cells = pc.utf8_rtrim(cells, ":")
    has_clock = np.asarray(pc.fill_null(pc.match_substring(cells, ":"), False))
    if not has_clock.all():  # midnight is often written as the date alone
        midnight, nothing = pa.scalar(" 0:00", cells.type), pa.scalar("", cells.type)
        cells = pc.binary_join_element_wise(
            pc.fill_null(cells, ""), pc.if_else(has_clock, nothing, midnight), nothing
        )
    halves = pc.split_pattern(cells, ":", max_splits=1)
    left_codes, lefts = distinct(pc.list_element(halves, 0).to_pandas())
    right_codes, rights = distinct(pc.list_element(halves, 1).to_pandas())
    del cells, halves

    left = pd.DataFrame(map(_date_and_hour, lefts.tolist()), columns=["date", "hour", "half"])
    right = pd.DataFrame(map(_after_hour, rights.tolist()), columns=["micros", "zoned", "half", "rest"])
    hour = left["hour"].to_numpy(np.int16)[left_codes]
    half = left["half"].to_numpy(np.int8)[left_codes] | right["half"].to_numpy(np.int8)[right_codes]
    hour = np.where((half > 0) & (hour >= 0) & (hour <= 12), hour % 12 + 12 * (half == 2), hour)
    clock = right["micros"].to_numpy("timedelta64[us]")[right_codes] + hour.astype("timedelta64[h]")
    clock[hour < 0] = np.timedelta64("NaT")

    # The date may stand on both sides of the clock: "Tue Mar 2 14:12:33 2021".
    (date_codes, dates), (rest_codes, rests) = pd.factorize(left["date"]), pd.factorize(right["rest"])
    codes, pairs = pd.factorize(date_codes[left_codes] * len(rests) + rest_codes[right_codes])
    texts = (dates[pairs // len(rests)] + " " + rests[pairs % len(rests)]).tolist()
    counts = np.bincount(codes)
    dated = np.array([any(map(str.isdigit, one)) for one in texts])
    if has_clock[~dated[codes]].sum() > counts[dated].sum():
        elapsed = np.where(has_clock & ~dated[codes], clock, np.timedelta64("NaT"))
        return WrittenTimes(
            np.datetime64(0, "us") + elapsed, "hours and minutes, with no date", has_date=False
        )

    days, description = read_dates(texts, counts, order=order, usual_order=usual_order, year=year)
    values = days[codes] + clock
    values[hour > 24] = np.datetime64("NaT")
    zoned, readable = right["zoned"].to_numpy(bool)[right_codes], ~np.isnat(values)
    in_utc = zoned[readable].sum() * 2 > readable.sum()
    odd = readable & (zoned != in_utc)
    if odd.sum() > max(min(3, readable.sum() / 4), 0.05 * readable.sum()):
        raise LearnmapError(
            "Write all times in the same way. Some name their time zone and others do not, so their order "
            "is unknown."
        )
    values[odd] = np.datetime64("NaT")
    return WrittenTimes(values, description + ", in UTC" * bool(in_utc), has_clock=bool(has_clock.any()))


def _iso(cells: pa.Array | pa.ChunkedArray) -> WrittenTimes | None:
    for zone, description in ((None, "year-first dates"), ("UTC", "year-first dates, in UTC")):
        try:
            pc.cast(cells[:100], pa.timestamp("us", zone))  # a cast fails only once it has tried every row
            values = pc.cast(cells, pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            continue
        has_clock = any(pc.any(pc.match_substring(part, ":")).as_py() for part in (cells[:100], cells))
        return WrittenTimes(values.to_numpy(zero_copy_only=False), description, has_clock=has_clock)
    return None


def _half(mark: str) -> int:
    """0 on a 24-hour clock, 1 before noon, 2 after."""
    return ("", "am", "pm").index(half_day_marks().get(mark, "")) if mark else 0


def _date_and_hour(text: str) -> tuple[str, int, int]:
    found = _HOUR.fullmatch(text[:80])
    if not found:
        return "", -1, 0
    before = re.search(r"([^\W\d]{2,})\s*$", found[1])
    return found[1].removesuffix("T"), int(found[2]), _half(before[1].casefold() if before else "")


def _after_hour(text: str) -> tuple[np.timedelta64, bool, int, str]:
    found = _AFTER_HOUR.fullmatch(text[:80])
    if not found:
        return np.timedelta64("NaT", "us"), False, 0, ""
    seconds = int(found["minute"]) * 60 + int(found["second"] or 0)
    if found["sign"]:
        seconds -= int(found["sign"] + "1") * (int(found["hours"]) * 3600 + int(found["minutes"] or 0) * 60)
    micros = seconds * MICROSECONDS + int((found["fraction"] or "")[:6].ljust(6, "0"))
    half = _half("".join(words_in(found["half"] or "")))
    return np.timedelta64(micros, "us"), bool(found["zone"]), half, found["rest"]
