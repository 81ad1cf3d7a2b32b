"""The JUSThink robot logs, where a team of two children is the learner."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import Source, cells, has, with_columns
from learnmap.pipelines.logs.times.column import to_numbers
from learnmap.pipelines.logs.values import combine, spread

ROBOT = "R"
COSTS = r"^cost=(?P<cost>\d+) \(opt_cost=(?P<best>\d+)"


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """What the robot does is part of the team's story, but must not pass for the children's doing."""
    action = combine(
        cells(table, "subject"),
        cells(table, "verb"),
        lambda who, verb: verb.mask(who == ROBOT, "robot " + verb),
    )
    return with_columns(table, {"Action": action, "Outcome": _outcomes(table)})


def _outcomes(table: pd.DataFrame) -> pd.Series:
    """The cheapest network is correct. One that beats the team's earlier ones is progress, not a failure."""
    costs = cells(table, "object").astype("str").str.extract(COSTS).astype(float)
    team = cells(table, "team_no")
    in_time = costs["cost"].iloc[np.argsort(to_numbers(cells(table, "time")), kind="stable")].dropna()
    best_before = in_time.groupby(team, observed=True).cummin().groupby(team, observed=True).shift()
    closer = costs["cost"] < best_before.reindex(costs.index)
    codes = np.select([costs["cost"] <= costs["best"], costs["cost"].notna() & ~closer], [0, 1], -1)
    return spread(codes, pd.Series(["correct", "incorrect"]))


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
