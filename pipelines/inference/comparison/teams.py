"""Finding the teams or classes within which a compared column is constant."""

import re

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.learners.attributes import is_grade_name

FEWEST_UNITS = 4  # in each group: three against three can be dealt in too few ways to reach p = 0.05
BY_CHANCE = 0.01
TEAM_NAME = re.compile(
    r"(?i)team|gro[eu]p|grup|class|klas|section|school|cohort|course|pair|dyad|room|table|tutor|teacher"
    r"|[eé]quip|squad|unit|site|seminar"
)
OUTCOME_NAME = re.compile(r"(?i)achiev|band|level|rank|quartile|decile|percent")


def nesting_column(learners: pd.DataFrame, compared: pd.Series) -> str | None:
    """Return the attribute that divides the learners more finely than `compared`, and never across it.

    Of several, it is the coarsest that leaves enough units for a test.
    """
    compared = compared.dropna()
    compared = compared[compared.index.isin(learners.index)]
    table, value = learners.loc[compared.index], pd.factorize(compared)[0]
    counts = {}
    for name, column in table.items():
        if name != compared.name and _are_teams(column, value):
            counts[str(name)] = column.nunique()
    testable = {name: count for name, count in counts.items() if count >= 2 * FEWEST_UNITS} or counts
    return min(testable, key=testable.__getitem__, default=None)


def _are_teams(column: pd.Series, value: np.ndarray) -> bool:
    team, labels = pd.factorize(column, sort=True)
    if len(labels) < 3 or 2 * (team >= 0).sum() < len(team):
        return False
    shares = np.bincount(value) / len(value)
    team, value = team[team >= 0], value[team >= 0]
    of_team = np.empty(len(labels), int)
    of_team[team] = value
    if (of_team[team] != value).any():
        return False
    # A column that is nearly a name, such as a place of birth, is constant within its values by luck.
    sizes, teams = np.unique(np.bincount(team), return_counts=True)
    if np.prod((shares ** sizes[:, None]).sum(axis=1) ** teams) > BY_CHANCE:
        return False
    return not _is_score(column, of_team, sizes)


def _is_score(column: pd.Series, of_team: np.ndarray, sizes: np.ndarray) -> bool:
    """A pass is constant within each mark, yet those who share a mark are no team."""
    name = str(column.name)
    if is_grade_name(name) or OUTCOME_NAME.search(name):
        return True
    if TEAM_NAME.search(name):
        return False
    values = len(np.unique(of_team))
    if values == len(of_team):  # the compared column itself, in other words
        return True
    if not pd.api.types.is_any_real_numeric_dtype(column):
        return False
    is_cut = np.count_nonzero(np.diff(of_team)) < values
    return bool((column.dropna() % 1).any() or (is_cut and np.ptp(sizes) > 1))
