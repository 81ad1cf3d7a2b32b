"""Navigation is what learners pass through on the way to something else, such as a course's front page."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.text.names import squash

# Whole names, squashed: "Forum viewed" and "Homework" are no navigation.
_NAVIGATION = re.compile(
    r"(view(ed)?)?"
    r"(courses?(home|main|front)?(page)?|course(section|outline)|(home|main|front|start)page|home"
    r"|dashboard|(main)?menu|(context)?modules|navigat(e|ed|edto|ion))"
    r"(view(ed)?|index|show)?"
)


def navigation_actions(events: Sequences | EventLog) -> tuple[str, ...]:
    """Return the actions that only lead elsewhere, or none if the log holds nothing else.

    They are known by their names, or by the category that the source gives most of their events, so
    that renaming one or choosing another level of action coding changes nothing.
    """
    log = events.log if isinstance(events, Sequences) else events
    if log.labelling:  # a tactic or a state may be named after such an action
        return ()
    found = np.array([_names_navigation(action) for action in log.actions], bool)
    if column := log.report.levels.get("category"):
        actions = log.events["action"].cat.codes.to_numpy()
        if column in log.events:
            category = log.events[column].astype("category").cat
            leads_on = np.array([*map(_names_navigation, category.categories), False])
            coded = actions != MISSING
            votes = np.where(leads_on[category.codes.to_numpy()[coded]], 1, -1)
            found |= np.bincount(actions[coded], votes, len(found)) > 0
    return () if found.all() else tuple(action for action, one in zip(log.actions, found, strict=True) if one)


def is_navigation(sessions: Sequences) -> NDArray[np.bool_]:
    """Return, for each event of the sessions, whether it is navigation."""
    actions = navigation_actions(sessions)
    return np.array([*(action in actions for action in sessions.actions), False])[sessions.codes]


def look_ins(sessions: Sequences) -> NDArray[np.bool_]:
    """Return, for each session, whether it holds nothing but navigation."""
    return np.logical_and.reduceat(is_navigation(sessions), sessions.offsets[:-1])


def through_navigation(sessions: Sequences) -> Sequences:
    """Return the sessions without their navigation, so that Quiz, Course page, Forum is Quiz, Forum.

    Sessions keep their bounds, and look-ins are left out.
    """
    kept = ~is_navigation(sessions)
    lengths = np.add.reduceat(kept, sessions.offsets[:-1], dtype=np.int64)
    return replace(
        sessions,
        codes=sessions.codes[kept],
        offsets=np.append(0, lengths[lengths > 0].cumsum()),
        learner=sessions.learner[lengths > 0],
        rows=sessions.rows[kept],
    )


def _names_navigation(name: object) -> bool:
    return bool(_NAVIGATION.fullmatch(squash(str(name))))
