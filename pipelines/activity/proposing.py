"""Guessing which of the nine robot actions an unknown log's actions are, from their names."""

import re

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.runs import EXERCISE_COLUMNS, ITEM_COLUMNS, verdicts, words_of
from learnmap.pipelines.logs.values import distinct
from learnmap.pipelines.text.names import first_column

GENERAL_SOURCES = ("table", "xapi")  # the others are known not to be, or have a mapping that ships
_CODE = "block|code|script|program|sensor|robot|sprite|command|instruction"
_VIDEO = "video|movie|tutorial"


def _verb(stems: str) -> re.Pattern[str]:
    """A verb opens a word, or follows its noun in a name such as `blockadded`."""
    return re.compile(rf"(\b|{_CODE}|{_VIDEO})(re)?({stems})")


RUNS = _verb(
    r"run|ran\b|exec|submi(t|ssion)|compil|green ?flag|test|simulat|deploy|attempt|check|evaluat"
    rf"|(start|play|upload|launch)\w* ?({_CODE})|(?<=code |gram |ript |obot )(start|play|upload)|play$"
)
ENDS = _verb(r"stop|end(ed)?\b|finish|pause|complet|close|abort")
TALKS = _verb(r"dialog|say|said|speak|speech|talk|chat|messag|hint|help|ask|utter")
REMOVES = _verb(r"remov|delet|destroy|detach|disconnect|unplug|trash|eras|undo|clear")
ADDS = _verb(r"add(?!res)|creat|insert|(?<!re)place|new|attach|connect|plug|past|duplicat|drop|snap(?!shot)")
UPDATES = _verb(r"updat|chang|edit(?!or)|modif|mov|drag|replac|renam|redo|set (field|value|param|var)")
ELSEWHERE = re.compile(r"\b(go ?to|navigat|view|open|log ?(in|out)|sign|save|load)|project|account|session")
PROGRAMMING = re.compile(rf"{_CODE}|\b(run|exec|compil)")


def code_suggested(action: str) -> str | None:
    """Returns the code that an action's name suggests, such as BA for `blockCreated`."""
    words = words_of(action)
    if re.search(_VIDEO, words):
        return "VE" if ENDS.search(words) else "VS"
    if (ENDS.search(words) or ELSEWHERE.search(words)) and not re.match("run|exec|test", words):
        return None
    if TALKS.search(words):
        return "D"
    is_sensor = "sensor" in words
    for verb, code in ((REMOVES, "SR" if is_sensor else "BR"), (ADDS, "SA" if is_sensor else "BA")):
        if verb.search(words):
            return code
    return "BU" if UPDATES.search(words) else "CR" if RUNS.search(words) else None


def judged_actions(log: EventLog, actions: pd.Series) -> list[str]:
    """Returns the actions of which at least half passed or failed."""
    codes, names = distinct(actions)
    judged = np.bincount(codes + 1, verdicts(log.events, actions) > 0, len(names) + 1)[1:]
    return names[(judged > 0) & (2 * judged >= np.bincount(codes + 1, minlength=len(names) + 1)[1:])].tolist()


def evident_runs(log: EventLog, actions: pd.Series) -> list[str]:
    """Returns the actions that need no confirming: they are called runs, and they pass or fail.

    A log with a row for each run may have no column of actions, so its exercises or verdicts stand in.
    """
    if log.report.source not in GENERAL_SOURCES:
        return []
    judged, columns = judged_actions(log, actions), log.events.columns
    exercise = first_column(columns, *EXERCISE_COLUMNS, *ITEM_COLUMNS)
    if exercise and len(judged) == actions.nunique() and log.report.source == "table":
        return judged
    return [name for name in judged if RUNS.search(words_of(name))]


def suggestions(log: EventLog, actions: pd.Series) -> dict[str, str]:
    """Returns the likely code of each action that has one, or nothing if this is no programming log."""
    if log.report.source not in GENERAL_SOURCES:
        return {}
    names = distinct(actions)[1].tolist()
    found = {name: code for name in names if (code := code_suggested(name))}
    judged = judged_actions(log, actions) if "CR" not in found.values() else []
    edits = {"BA", "BU", "BR"} & set(found.values())
    is_programming = judged or len(edits) > 1 or any(PROGRAMMING.search(words_of(name)) for name in found)
    return dict.fromkeys(judged, "CR") | found if is_programming else {}
