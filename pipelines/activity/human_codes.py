"""Stretches of a log that people have coded, and how far the coders agree."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, NaiveDatetime

from learnmap.pipelines.activity.agreement import krippendorff_alpha
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.settings_files import Title
from learnmap.pipelines.checking import Written, checked
from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.limits import MEGABYTE
from learnmap.pipelines.logs.sequences import MISSING, Sequences

MOST_CODES, MOST_CODERS = 20_000, 12
MOST_BYTES = 5 * MEGABYTE
RULES = "the rules"

Time = Annotated[NaiveDatetime | None, BeforeValidator(lambda time: time or None)]
Row = Annotated[int, Field(ge=0, lt=2**62)]


class HumanCode(Written):
    """This is a coder's state for a stretch of one learner's events, both ends included.

    An end is a time and a row of the file. The row only tells apart events that share a time, so a
    code keeps its place under any filter, session gap or mapping.
    """

    coder: Title
    learner: Annotated[str, Field(max_length=1000)]
    state: Title
    from_time: Time
    from_row: Row
    to_time: Time
    to_row: Row


def human_code(labels: Labels, first: int, last: int, *, coder: str, state: str) -> HumanCode:
    """Return a code for the rows `first` to `last` of `labels.events`."""
    sessions = labels.sessions
    if not 0 <= first <= last < len(sessions.codes) or np.ptp(sessions.event_learner[[first, last]]):
        raise LearnmapError("A code covers a stretch of one learner's events, the earlier end first.")
    plain = {"coder": coder, "state": state, "learner": labels.events["learner"].iloc[first]}
    for end, event in (("from", first), ("to", last)):
        plain[f"{end}_time"] = sessions.times[event].astype("datetime64[us]").item()
        plain[f"{end}_row"] = int(sessions.log.events["row"].iloc[sessions.rows[event]])
    return checked(HumanCode, plain, "code")


def merged(*lists: Iterable[HumanCode]) -> tuple[HumanCode, ...]:
    """In order, each once. Where a coder's codes overlap, the later one counts."""
    codes = tuple(dict.fromkeys([code for one in lists for code in one][::-1]))[::-1]
    if len(codes) > MOST_CODES or len({code.coder for code in codes}) > MOST_CODERS:
        raise LearnmapError(f"A log holds at most {MOST_CODES:,} codes by {MOST_CODERS} coders. Remove some.")
    return codes


def stretches(sessions: Sequences, codes: Sequence[HumanCode]) -> list[slice]:
    """The events that each code covers. It covers none if they are not in these sessions."""
    rows = sessions.log.events["row"].to_numpy()[sessions.rows]
    order = -1 if sessions.log.report.row_order == "newest-first" else 1
    places = pd.Index(rows)
    left_out = pd.Index(np.concatenate([rows[:0], *sessions.report.left_out.values()]))
    timeless = sessions.log.clock == "steps"

    def place(low: int, high: int, time: datetime | None, row: int, *, closing: bool) -> int:
        moment = np.datetime64(time or "NaT", "us")
        exact = places.get_loc(row) if row in places else -1
        if low <= exact < high and (timeless or sessions.times[exact] == moment):
            return exact + closing
        times = sessions.times[low:high]
        first, past = low + times.searchsorted(moment), low + times.searchsorted(moment, "right")
        if row not in left_out and not timeless:  # the rows have moved, so only the time is left
            return int(past if closing else first)
        return int(first + np.searchsorted(rows[first:past] * order, row * order))

    found = []
    learners = sessions.log.learners.index.get_indexer([code.learner for code in codes])
    bounds = sessions.offsets[np.searchsorted(sessions.learner, [learners, learners + 1])].T.tolist()
    for code, (low, high) in zip(codes, bounds, strict=True):
        if timeless != (code.from_time is None) or timeless != (code.to_time is None):
            high = low
        start = place(low, high, code.from_time, code.from_row, closing=False)
        found.append(slice(start, max(start, place(low, high, code.to_time, code.to_row, closing=True))))
    return found


def ratings(labels: Labels, codes: Sequence[HumanCode]) -> tuple[dict[str, NDArray[np.int32]], list[str]]:
    """Each coder's state for each event, or MISSING; and the states, those of the rules first."""
    codes = merged(codes)
    states = pd.Index(dict.fromkeys([*labels.states, *(code.state for code in codes)]))
    coders = dict.fromkeys(code.coder for code in codes)
    rated = {coder: np.full(len(labels.codes), MISSING, np.int32) for coder in coders}
    for code, events in zip(codes, stretches(labels.sessions, codes), strict=True):
        rated[code.coder][events] = states.get_loc(code.state)
    return rated, list(states)


def coder_agreement(labels: Labels, codes: Sequence[HumanCode]) -> pd.DataFrame:
    """Return Krippendorff's alpha among all coders, for each pair, and for each coder with the rules.

    The unit is the event, and `events` counts those that two or more of a row's raters coded.
    """
    rated = ratings(labels, codes)[0]
    coded = np.flatnonzero(sum((one != MISSING for one in rated.values()), np.zeros(len(labels.codes), int)))
    coders = [(name, one[coded]) for name, one in rated.items()]
    rules = (RULES, labels.codes[coded])
    groups = [("All coders", coders)] if len(coders) > 2 else []
    pairs = [*combinations(coders, 2), *((coder, rules) for coder in coders)]
    groups += [(f"{one[0]} and {other[0]}", [one, other]) for one, other in pairs]
    if len(coders) > 1:
        groups.append((f"All coders and {RULES}", [*coders, rules]))
    table = []
    for title, raters in groups:
        stacked = np.array([one for _, one in raters])
        table.append((title, int(((stacked >= 0).sum(axis=0) >= 2).sum()), krippendorff_alpha(stacked)))
    return pd.DataFrame(table, columns=["between", "events", "alpha"])


def codes_table(codes: Iterable[HumanCode]) -> pd.DataFrame:
    return pd.DataFrame(
        [code.model_dump(mode="json") for code in codes], columns=list(HumanCode.model_fields)
    )


def parse_codes(content: bytes) -> tuple[HumanCode, ...]:
    if len(content) > MOST_BYTES:
        raise LearnmapError(f"A file of codes may have at most {MOST_BYTES // MEGABYTE} MB. Split it.")
    columns = list(HumanCode.model_fields)
    problem = LearnmapError(f"A file of codes is a CSV in UTF-8 with the columns {', '.join(columns)}.")
    try:
        reader = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), restval="")
        if not set(columns) <= set(reader.fieldnames or ()):
            raise problem
        # An export puts an apostrophe before text that a spreadsheet would take for a formula.
        rows = [{name: re.sub(r"^'(?=[-=+@\t\r])", "", row[name]) for name in columns} for row in reader]
    except (UnicodeDecodeError, csv.Error) as error:
        raise problem from error
    return merged(checked(HumanCode, row, f"code on line {line}") for line, row in enumerate(rows, start=2))


def read_codes(*paths: str | PathLike[str]) -> tuple[HumanCode, ...]:
    """Return the codes in files that the Activity page or `save_codes` wrote."""
    with opening():
        return merged(*(parse_codes(Path(path).read_bytes()) for path in paths))
