"""The actions of a log as they were called before its coding renamed or merged them."""

from dataclasses import replace

import pandas as pd

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.importing.coding import code_actions
from learnmap.pipelines.logs.importing.labels import in_natural_order, unify


def actions_before_renaming(log: EventLog) -> pd.Series:
    """Returns each event's action after the coding's rules, but before its renames."""
    coding, table = log.recipe.coding, log.report.table
    if not coding.rename:
        return log.events["action"]
    labels = unify(table[log.report.columns["action"]], are_ids=False)[0]
    actions = code_actions(labels, table, replace(coding, rename=()))
    return in_natural_order(actions.iloc[log.events["row"]]).set_axis(log.events.index)
