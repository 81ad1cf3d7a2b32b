"""A table with one row per sequence and one column per step."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import NotALogError
from learnmap.pipelines.logs.files.table import stack
from learnmap.pipelines.logs.importing.columns import ACTION_NAMES, LEARNER_NAMES, TIME_NAMES, named
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import FILE, Source, with_columns
from learnmap.pipelines.logs.times.column import NUMBER
from learnmap.pipelines.logs.times.month_order import in_calendar_order
from learnmap.pipelines.logs.times.months import months_of, words_in
from learnmap.pipelines.logs.values import distinct, recode, some_rows, spread
from learnmap.pipelines.text.names import find_column

PADDING = "%"
BLANKS = ("*", "NA", "<NA>", "NaN", "#N/A")
MARKS = r"q|question|quiz|cw|hw|homework|test|exam|item|grade|mark|score|assignment|task|lab|points"
MOST_NUMBERED_STATES = 20
FEWEST_UNNUMBERED_STEPS = 4
FEWEST_PERIODS = 3
MOST_STEMS = 100  # different words in the header, among which months are looked for
PERIODS = (
    "spring|summer|autumn|fall|winter|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
)


def step_columns(table: pd.DataFrame) -> list[str]:
    """The columns of steps, numbered ones in order; none if this is another kind of table."""
    if _is_our_export(table):
        return [name for name in table.columns[2:] if name != FILE]
    # Periods come first: in Jan.21, Feb.21, ... Jan.22 the Januaries alone would pass for numbered steps.
    return _periods(table) or _numbered(table) or _sharing_states(table)


def _is_our_export(table: pd.DataFrame) -> bool:
    """Whether this is what `wide_sequences` writes, in which every cell that is not empty is an action."""
    names = [name for name in table if name != FILE]
    return len(names) > 2 and names == ["learner", "session", *(f"T{at}" for at in range(1, len(names) - 1))]


def _states(table: pd.DataFrame, name: str) -> set[str]:
    return {str(one) for one in some_rows(table[name]).unique().tolist() if pd.notna(one)} - {
        PADDING,
        *BLANKS,
    }


def _periods(table: pd.DataFrame) -> list[str]:
    """Returns the columns that are named after months or terms, unless they hold marks."""
    words = {name: words_in(name) for name in table}
    # Looking through all languages is slow, so it is done only for names with a year or another number.
    stems: set[tuple[str, ...]] = {
        one for name, one in words.items() if len(one) == 1 and re.search(r"\d\d", name)
    }
    months = months_of(stems) if FEWEST_PERIODS <= len(stems) <= MOST_STEMS else {}
    named = [name for name, one in words.items() if one in months or re.fullmatch(PERIODS, " ".join(one))]
    several = len(named) >= FEWEST_PERIODS and len({words[name] for name in named}) > 1
    return named if several and _hold_states(table, named, "") else []


def _hold_states(table: pd.DataFrame, steps: list[str], stem: str) -> bool:
    """Whether the cells are words, or a few whole numbers that are not called marks."""
    states = set().union(*(_states(table, name) for name in steps))
    if not all(re.fullmatch(NUMBER, state) or state == "-" for state in states):
        return stem != "column"  # without a header every column is numbered, so the numbers say nothing
    coded = 0 < len(states) <= MOST_NUMBERED_STATES and all(
        re.fullmatch(r"\d+(\.0+)?", one) for one in states
    )
    return coded and not re.fullmatch(MARKS, stem)


def _numbered(table: pd.DataFrame) -> list[str]:
    """T1, T2, ... or 1, 2, ..., unless they are marks."""
    runs: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for name in table:
        if found := re.fullmatch(r"(\D*?)[\W_]*(\d+)", name):
            runs[found[1].casefold()][int(found[2])] = name
    stem = max(runs, key=lambda one: len(runs[one]), default="")
    steps = [name for _, name in sorted(runs[stem].items())]
    return steps if len(steps) > 1 and _hold_states(table, steps, stem) else []


def _sharing_states(table: pd.DataFrame) -> list[str]:
    """The longest run of neighbouring columns that draw on the same words, such as Sep, Oct, Nov."""
    best: list[str] = []
    run: list[str] = []
    seen: set[str] = set()
    for name in table:
        states = _states(table, name)
        if any(re.fullmatch(NUMBER, state) for state in states) or name == FILE:
            run, seen = [], set()
        elif len(states & seen) * 2 >= min(len(states), len(seen)) and (run or states):
            run, seen = [*run, name], seen | states
        else:
            run, seen = [name], states
        best = max(best, run, key=len)
    return best if len(best) >= FEWEST_UNNUMBERED_STEPS else []


def _recognise(table: pd.DataFrame) -> bool:
    is_long = named(table, ACTION_NAMES) and named(table, TIME_NAMES)
    return not is_long and bool(step_columns(table))


def _to_events(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    steps = step_columns(table)
    if not steps:
        raise NotALogError("Name the columns of steps with numbers, such as T1, T2, T3: none were found.")
    steps = in_calendar_order(steps)
    codes, states = distinct(stack([table[name] for name in steps]))
    states, others = states.astype("str"), table.drop(columns=steps)
    marks = states.isin([PADDING, *BLANKS])
    if _is_our_export(table):
        states, marks = _unescaped(states), marks & False
        others = others.assign(learner=recode(others["learner"], _unescaped))
    grid = codes.reshape(len(steps), len(table)).T
    padding = np.append(marks & (states == PADDING), False)[grid]
    observed = np.append(~marks, False)[grid]
    # A blank is a missing action only before the row's last action; after it, the sequence is over.
    inside = np.logical_or.accumulate(observed[:, ::-1], axis=1)[:, ::-1] & ~padding
    empty = ~observed.any(axis=1)
    inside[empty, 0] = True  # so that the report can show the row
    rows, positions = np.nonzero(inside)

    numbers = pd.Series(np.arange(1, len(table) + 1)).astype("str")
    learner = _learner_column(others, recipe)
    return with_columns(
        others.iloc[rows].reset_index(drop=True),
        {
            "Learner": spread(rows, others[learner] if learner else numbers),
            "Row": spread(rows, numbers),
            "Step": spread(np.where(empty[rows], -1, positions), pd.Series(range(1, len(steps) + 1))),
            "State": spread(np.where(observed, grid, -1)[rows, positions], states),
        },
    )


def _unescaped(text: pd.Series) -> pd.Series:
    """Our CSV files put an apostrophe before text that a spreadsheet would take for a formula."""
    return text.str.replace(r"^'([=+@-])", r"\1", regex=True)


def _learner_column(others: pd.DataFrame, recipe: Recipe) -> str | None:
    if recipe.learner:
        return find_column(others.columns, recipe.learner)
    # Teams and groups gather rows that belong to different people.
    people = [tier for tier in LEARNER_NAMES if not re.fullmatch(tier, "group")]
    return next(iter(named(others, people)), None)


SOURCE = Source(
    name="wide",
    title="a wide table of sequences",
    recognise=_recognise,
    derive=_to_events,
    learner=("Learner",),
    levels={"event": "State"},
    time=("Step",),
    session=("Row",),
    gap="none",
    exclude={"no action in the whole row": lambda table: table["Step"].isna().to_numpy()},
    has_attributes=True,
    fixed_columns=("session",),
    is_wide=True,
    may_have_staff=False,
)
