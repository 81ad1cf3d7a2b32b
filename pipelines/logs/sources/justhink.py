"""The JUSThink robot logs, where a team of two children is the learner."""

import pandas as pd

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import Source, cells, has, with_columns
from learnmap.pipelines.logs.values import combine

ROBOT = "R"


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """What the robot does is part of the team's story, but must not pass for the children's doing."""
    action = combine(
        cells(table, "subject"),
        cells(table, "verb"),
        lambda who, verb: verb.mask(who == ROBOT, "robot " + verb),
    )
    return with_columns(table, {"Action": action})


SOURCE = Source(
    name="justhink",
    title="JUSThink robot logs",
    recognise=has("team_no", "time", "subject", "verb"),
    derive=_derive,
    learner=("team_no",),
    levels={"event": "Action"},
    time=("time",),
    tiebreak=("event_no",),
    may_have_staff=False,
)
