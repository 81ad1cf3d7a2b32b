"""Counts of clicks for each learner and day, as Canvas New Analytics and the OULAD data set give them."""

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.report import BAD_COUNT
from learnmap.pipelines.logs.sources.source import ITEM, Source, cells, has, told_apart_by, with_columns
from learnmap.pipelines.logs.times.column import to_numbers
from learnmap.pipelines.logs.values import blank, coalesce, constant, distinct, matches, recode, spread, where
from learnmap.pipelines.text.names import first_column

NAME = "totals"
CLICKS = "Clicks that day"
COUNTS = ("pageview_count", "Times Viewed", "sum_click")
PLAIN_COUNTS = ("clicks", "click count", "views", "page views", "view count")
PARTICIPATIONS = ("participation_count", "Times Participated")
DAY = ("access_date", "Start Date", "date", "day")
LEARNER = ("user_id", "Student Id", "id_student", "Student Name", "user", "student", "learner", "learner id")
KIND = ("content_type", "activity_type", "type")
TITLE = ("content_name", "item", "resource", "page")
ITEM_ID = ("content_id", "id_site")
WORK = "assign|quiz"  # the kinds in which taking part is handing in
INDEX = r"^course\.\w+$"  # Canvas's lists, such as course.modules; an item is a course.pages.page
DAY_NUMBER = r"[-−]?\d{1,4}([.,]0+)?"
GROUPED = r"[1-9]\d{0,2}([,. '’]\d{3})+"
# OULAD names a presentation by its year and a letter for the month in which it starts: 2013J is October.
PRESENTATION = r"^(\d{4})([A-L])$"


def _recognise(table: pd.DataFrame) -> bool:
    has_times = has(("time", "timestamp", "datetime"))(table)
    return has(COUNTS)(table) or (has(PLAIN_COUNTS, DAY[2:], LEARNER)(table) and not has_times)


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    if not has(DAY)(table) and not recipe.time:
        raise LearnmapError(
            "Name the column of days (--time): these totals do not say which day each is for."
        )
    kind = recode(cells(table, *KIND), lambda kinds: kinds.str.split(".").str[-1].str.replace("_", " "))
    took_part = numbers_in(cells(table, *PARTICIPATIONS)) > 0
    counts = cells(table, *COUNTS, *PLAIN_COUNTS)
    clicks = np.where(counts.notna(), numbers_in(counts), 0)
    clicks = np.where(took_part, np.fmax(clicks, 1), clicks)
    handed_in = spread(np.where(took_part & matches(kind, WORK), 0, -1), pd.Series(["Submission"]))
    ids = cells(table, *ITEM_ID)
    codes, amounts = pd.factorize(clicks)
    derived = {
        "Kind": coalesce(handed_in, kind, constant("Visit", len(table))),
        ITEM: blank(
            coalesce(told_apart_by(cells(table, *TITLE), ids), ids), matches(cells(table, *KIND), INDEX)
        ),
        CLICKS: spread(codes, pd.Series(amounts).map("{:.10g}".format)),
        "Day of the totals": _days(table, recipe),
    }
    return with_columns(table, derived)


def numbers_in(column: pd.Series) -> np.ndarray:
    """Returns counts, or NaN. They are whole, so any mark before three digits groups thousands."""
    codes, values = distinct(column)
    text = values.astype("str").str.normalize("NFKC")
    text = text.mask(text.str.fullmatch(GROUPED), text.str.replace(r"\D", "", regex=True))
    return np.append(to_numbers(text), np.nan)[codes]


def _days(table: pd.DataFrame, recipe: Recipe) -> pd.Series:
    """Days that are numbered from the start of the course get dates, with day 0 on a Monday."""
    days = table[found] if (found := first_column(table.columns, *DAY)) else cells(table)
    if where(days, lambda values: values.astype("str").str.fullmatch(DAY_NUMBER)).mean() < 0.9:
        return days
    named = pd.Series(cells(table, "code_presentation").dropna().unique(), dtype="str").str.extract(
        PRESENTATION
    )
    year, letter = max(named.dropna().itertuples(index=False), default=(recipe.year or 2001, "A"))
    start = np.busday_offset(f"{year}-{ord(letter) - ord('A') + 1:02}-01", 0, "forward", "Mon")

    def dates(values: pd.Series) -> pd.Series:
        whole = values.where(values.astype("str").str.fullmatch(DAY_NUMBER))
        numbers = pd.Series(to_numbers(whole.str.replace("−", "-")))
        return (start + pd.to_timedelta(numbers, "D")).dt.strftime("%Y-%m-%d").fillna(values)

    return recode(days, dates)


SOURCE = Source(
    name=NAME,
    title="daily totals",
    recognise=_recognise,
    derive=_derive,
    learner=LEARNER,
    levels={"component": "Kind", "resource": ITEM},
    time=("Day of the totals",),
    exclude={
        "a sum of the other rows": lambda table: matches(table.iloc[:, 0], "^(grand )?(totals?|sum):?$"),
        BAD_COUNT: lambda table: cells(table, CLICKS).isna().to_numpy(),
        "no clicks are counted": lambda table: numbers_in(cells(table, CLICKS)) <= 0,
    },
    identities=("Student Name", "Sortable Name"),
    has_attributes=True,
    fixed_columns=(CLICKS, *COUNTS, *PLAIN_COUNTS, *PARTICIPATIONS, *DAY),
    holds_totals=True,
)
