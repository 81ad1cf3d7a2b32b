"""Turning a column into actions: rules, then renames, then drops."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.limits import MAX_ACTIONS
from learnmap.pipelines.logs.recipe import Coding, Rule
from learnmap.pipelines.logs.values import coalesce, recode, spread, where
from learnmap.pipelines.text.names import find_column, quoted


def code_actions(actions: pd.Series, table: pd.DataFrame, coding: Coding) -> pd.Series:
    if any(
        not name.strip()
        for name in [*(rule.action for rule in coding.rules), *(one.new for one in coding.rename)]
    ):
        raise LearnmapError(
            "Every rule and every renamed action needs a name. Type one, or remove the entry."
        )
    if coding.rules:
        first_match = np.full(len(table), -1, np.int32)
        for number, rule in reversed(list(enumerate(coding.rules))):
            first_match[_passing(table, rule)] = number
        actions = coalesce(
            spread(first_match, pd.Series([rule.action.strip() for rule in coding.rules])), actions
        )
    if coding.rename:
        new_names = {one.old: one.new.strip() for one in coding.rename}
        actions = recode(actions, lambda names: names.map(lambda name: new_names.get(name, name)))
    return actions


def _passing(table: pd.DataFrame, rule: Rule) -> NDArray[np.bool_]:
    text = rule.text.strip().lower()

    def test(values: pd.Series) -> pd.Series:
        values = values.astype("str").str.lower()
        if rule.test == "contains":
            return values.str.contains(text, regex=False)
        return values.str.startswith(text) if rule.test == "starts with" else values == text

    return where(table[find_column(table.columns, rule.column)], test)


def check_action_count(count: int, column: str, table: pd.DataFrame, taken: set[str | None]) -> None:
    if count <= MAX_ACTIONS:
        return
    coarser = [name for name in table if name not in taken and 1 < table[name].nunique() <= 50]
    advice = (
        f"Choose a column with fewer, such as {quoted(coarser[:5])} (--action), or group"
        if coarser
        else "Group"
    )
    raise LearnmapError(
        f"{advice} the values with coding rules. “{column}” has {count:,} different values, too many to be "
        f"actions: the limit is {MAX_ACTIONS}, and a map reads best with fewer than 30."
    )
