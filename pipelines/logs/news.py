"""What a later export added to a log, in sentences for its teacher."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.items import find_items
from learnmap.pipelines.logs.times.typed import written_day
from learnmap.pipelines.logs.wording import counted

MOST_NAMED = 5
SHORTEST_SILENCE = pd.Timedelta(days=5)


def about_growth(before: EventLog, after: EventLog) -> str:
    """Say by how many events, and up to which day, the log has grown."""
    grown = len(after.events) - len(before.events)
    sentence = f"The log goes from {len(before.events):,} to {counted(len(after.events), 'event')}"
    sentence = sentence if grown else f"The log still has {counted(len(after.events), 'event')}"
    if before.last and after.last and after.last.date() > before.last.date():
        return f"{sentence}, and ends on {written_day(after.last)} instead of {written_day(before.last)}."
    return f"{sentence}."


def about_people(before: EventLog, after: EventLog, renamed: Mapping[str, str]) -> Iterator[str]:
    """Say who is new and, if the class went on, who has been silent since the earlier export."""
    known = [renamed.get(name, name) for name in before.learners.index]
    if joined := list(after.learners.index.difference(known, sort=False)):
        yield f"{counted(len(joined), 'new learner')}: {_some(joined)}."
    if staff := [one.person for one in after.report.staff if one.person in known]:
        yield f"Now taken for staff, which the Data page can change: {_some(staff)}."
    if before.last is None or after.last is None or after.last - before.last < SHORTEST_SILENCE:
        return
    latest = after.events.groupby("learner", observed=True)["time"].max().reindex(known).dropna()
    silent, day = list(latest.index[latest <= before.last]), written_day(before.last)
    if not silent:
        yield f"Everyone has been back since {day}."
    elif 2 * len(silent) <= len(latest):  # or else their course is over
        yield f"{counted(len(silent), 'learner')} not seen since {day}: {_some(silent)}."


def about_content(before: EventLog, after: EventLog) -> Iterator[str]:
    """Say which items and actions the earlier export did not have."""
    items = find_items(before).names, find_items(after).names
    for noun, (old, new) in (("new item", items), ("new action", (before.actions, after.actions))):
        if added := list(pd.Index(new).difference(old, sort=False)):
            yield f"{counted(len(added), noun)}: {_some([f'“{name}”' for name in added])}."


def _some(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
