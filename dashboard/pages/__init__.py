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

PAGES = (
    overview.PAGE,
    course.PAGE,
    map.PAGE,
    compare.PAGE,
    clusters.PAGE,
    states.PAGE,
    learners.PAGE,
    activity.PAGE,
    patterns.PAGE,
    export.PAGE,
    data.PAGE,
)
