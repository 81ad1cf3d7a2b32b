"""The pages, in the order of the menu. The app opens on the first."""

from learnmap.dashboard.pages import (
    activity,
    clusters,
    compare,
    course,
    data,
    export,
    learners,
    map,
    overview,
    patterns,
    states,
)

_WEEKS = states.PAGE.part("Weeks", "calendar", "")
_STATISTICS = map.PAGE.part(
    "Map statistics", "grid", "matrix", "certainty", "key-actions", "long-run", "memory"
)

FOR_RESEARCHERS = (clusters.PAGE, states.PAGE.without(_WEEKS), _STATISTICS, patterns.PAGE)
PAGES = (
    overview.PAGE,
    activity.PAGE,
    course.PAGE,
    map.PAGE.without(_STATISTICS),
    compare.PAGE,
    _WEEKS,
    learners.PAGE,
    export.PAGE,
    data.PAGE,
    *FOR_RESEARCHERS,
)
