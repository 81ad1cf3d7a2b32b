"""Whether each run of a learner's code passed, and which exercise it was for, in any log that says so."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.times.column import to_numbers
from learnmap.pipelines.logs.values import blank, constant, distinct
from learnmap.pipelines.text.names import first_column, squash

UNJUDGED, PASSED, FAILED = 0, 1, 2
OUTCOMES = (None, "correct", "incorrect")  # those three in words
VERDICT, EXERCISE = "Verdict of the run", "Exercise of the run"  # of a log that has been mapped or masked

_OF_RUNS = "(run|test|tests|submission|attempt)?"
# Patterns for squashed names of columns, the most telling first, with the number that means a pass there.
VERDICT_COLUMNS = {
    f"(is|was|result|{_OF_RUNS})(success(ful)?|succeeded|correct|pass(ed)?|solved|ok)": 1,
    f"{_OF_RUNS}(outcome|result|verdict)": 1,
    f"{_OF_RUNS}status": None,
    f"(is|has|{_OF_RUNS})(failed|errors?)|exit(code|status)|returncode": 0,
}
SCORES = ("score", "result.score.scaled")
FULL_MARKS = (1, 100)
EXERCISE_COLUMNS = tuple(
    name + ending
    for name in ("exercise", "problem", "task", "challenge", "puzzle", "level", "question", "assignment")
    for ending in ("", " id", " name", " no")
)
# In a log of edits these may name a block, so they count only where there is a verdict.
ITEM_COLUMNS = ("item", "item id", "item name", "resource", "activity", "activity id", "lesson")
MOSTLY = 0.8

_PASSES = "pass(ed|es)?|success(ful)?|succeeded|correct|solved|accepted|ok"
_FAILS = "fail(ed|s|ure)?|incorrect|wrong|error|unsuccessful|unsolved|rejected|crash(ed)?|timeout"
_PASSING_VALUE = re.compile(f"(all)?(tests?)?({_PASSES})|right|ac|won|win|completed?")
_FAILING_VALUE = re.compile(
    f"(tests?)?({_FAILS})(answer)?|.*(error|exceeded)|not({_PASSES})|partial.*|incomplete|wa|tle|mle|re|ce|lost"
)
_TRUTHS = {"true": 1, "yes": 1, "t": 1, "y": 1, "false": 0, "no": 0, "f": 0, "n": 0}


def words_of(action: str) -> str:
    """Returns “run code” for `runCode`, `Run.Code` and `RUN_CODE`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", action))).lower()


def verdict_of(value: object, passing: int | None = 1) -> int:
    """Returns what a cell says of a run. `passing` is the number or truth that means a pass."""
    text = squash(re.sub(r"[.,]0+$", "", str(value)))
    number = _TRUTHS.get(text, int(text) if re.fullmatch("[0-9]{1,3}", text) else None)
    if number is None:
        return FAILED if _FAILING_VALUE.fullmatch(text) else PASSED if _PASSING_VALUE.fullmatch(text) else 0
    if passing is None or (passing == 1 and number > 1):
        return UNJUDGED
    return PASSED if number == passing else FAILED


@lru_cache(maxsize=2_000)
def verdict_for(action: str, stated: int = UNJUDGED) -> int:
    """Returns the stated verdict, or else the one in the action's name, as in “Submit (incorrect)”."""
    words = words_of(action)
    fails, passes = (re.search(rf"\b({one})\b", words) for one in (f"{_FAILS}|not ({_PASSES})", _PASSES))
    verdict = stated or (FAILED if fails else PASSED if passes else UNJUDGED)
    # Code that compiles has not solved anything yet.
    return UNJUDGED if verdict == PASSED and words.startswith(("compil", "build")) else verdict


def verdicts(events: pd.DataFrame, actions: pd.Series | None = None) -> NDArray[np.int8]:
    """Returns UNJUDGED, PASSED or FAILED for each event. `actions` are their names as they were logged."""
    if VERDICT in events and events[VERDICT].dtype == np.int8:
        return events[VERDICT].to_numpy()
    codes, names = distinct(events["action"] if actions is None else actions)
    table = [[verdict_for(name, stated) for stated in (UNJUDGED, PASSED, FAILED)] for name in [*names, ""]]
    return np.array(table, np.int8)[codes, _stated(events)]


def exercises(events: pd.DataFrame, judged: NDArray[np.int8]) -> pd.Series:
    """Returns each event's exercise, which is missing where the log does not say."""
    if name := first_column(events.columns, EXERCISE, *EXERCISE_COLUMNS):
        return events[name]
    if name := first_column(events.columns, *ITEM_COLUMNS):
        return blank(events[name], judged == UNJUDGED).set_axis(events.index)
    return constant(None, len(events)).set_axis(events.index)


def with_runs(events: pd.DataFrame, actions: pd.Series) -> pd.DataFrame:
    """Returns the events with columns that keep their verdicts and exercises when their names change."""
    judged = verdicts(events, actions)
    return events.assign(**{VERDICT: judged, EXERCISE: exercises(events, judged)})


def _stated(events: pd.DataFrame) -> NDArray[np.int8]:
    """Returns the verdicts of the first column whose values are mostly such."""
    for pattern, passing in VERDICT_COLUMNS.items():
        for name in (name for name in events if re.fullmatch(pattern, squash(name))):
            codes, values = distinct(events[name])
            found = np.array([*(verdict_of(value, passing) for value in values), UNJUDGED], np.int8)[codes]
            if np.count_nonzero(found) > MOSTLY * np.count_nonzero(codes >= 0):
                return found
    if name := first_column(events.columns, *SCORES):
        scores = to_numbers(events[name])
        if (best := np.nanmax(scores, initial=0)) in FULL_MARKS:
            return np.select([scores == best, scores < best], [PASSED, FAILED], UNJUDGED).astype(np.int8)
    return np.zeros(len(events), np.int8)
