"""Learners and their events as tables, and one learner in a sentence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from learnmap.pipelines.inference.timelines.rows import learner_rows, steps_of
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted


def learner_table(sequences: Sequences) -> pd.DataFrame:
    """Return how active each learner with a session was, then their attributes and their other names."""
    log, rows = sequences.log, learner_rows(sequences)
    present, sessions = np.unique(sequences.learner, return_counts=True)
    table = pd.DataFrame({"Learner": rows.names, "Sessions": sessions, "Events": np.diff(rows.offsets)})
    if log.clock == "calendar":
        days = sequences.times.astype("datetime64[D]")
        new_day = np.append(True, days[1:] != days[:-1])
        new_day[rows.offsets[:-1]] = True
        table["Active days"] = np.add.reduceat(new_day, rows.offsets[:-1])
        table["Last active"] = np.datetime_as_string(np.fmax.reduceat(days, rows.offsets[:-1]))
    names = log.identities.reindex(log.learners.index)
    # An anonymised log has a dash for every name, and a learner's own name is in the first column already.
    adds_nothing = names.isna() | names.eq("-") | names.eq(names.index.to_series(), axis="index")
    about = pd.concat([log.learners, names.loc[:, ~adds_nothing.all()]], axis="columns")
    return _joined(table, about.iloc[present], "gradebook")


def matching(table: pd.DataFrame, query: str) -> pd.DataFrame:
    """Return the rows in whose text each word of the query occurs."""
    texts = [values.astype("str") for _, values in table.select_dtypes(exclude="number").items()]
    found = np.ones(len(table), bool)
    for word in query.split():
        found &= np.any([one.str.contains(word, case=False, regex=False, na=False) for one in texts], axis=0)
    return table[found]


def event_table(
    sequences: Sequences, states: pd.DataFrame | None = None, *, details: bool = False
) -> pd.DataFrame:
    """Return who did what and when, with each learner's sessions numbered from 1.

    `states` comes from `state_columns`. `details` adds the log's other columns that hold something.
    """
    log = sequences.log
    table = pd.DataFrame(
        {
            "Learner": log.learners.index[sequences.event_learner],
            "Session": np.repeat(sequences.numbers, sequences.lengths),
            "Step": steps_of(sequences.offsets) + 1,
        }
    )
    if log.clock == "calendar":
        table["Time"] = sequences.times
    elif log.clock == "elapsed":
        table["Seconds"] = (sequences.times - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    table["Action"] = pd.Categorical.from_codes(sequences.codes, sequences.actions)
    if states is not None:
        table = table.join(states)
    if not details:
        return table
    others = log.events.iloc[sequences.rows].drop(columns=["learner", "time", "action", "case", "row"])
    return _joined(table, others.loc[:, ~(others.isna() | (others == "-")).all()], "log")


def state_columns(names: Sequence[str], path: ArrayLike, certainty: ArrayLike | None) -> pd.DataFrame:
    """Return each event's hidden state, and that state's probability."""
    probability = np.asarray(certainty, float).round(4)
    return pd.DataFrame({"Hidden state": pd.Categorical.from_codes(path, names), "Probability": probability})


def about_learner(own: Sequences, everyone: Sequences) -> str:
    typical = np.median(np.unique(everyone.learner, return_counts=True)[1])
    sentence = (
        f"{counted(len(own), 'session')} and {counted(len(own.codes), 'event')}; "
        f"the class’s median is {typical:,.10g} session{'' if typical == 1 else 's'}."
    )
    actions = own.codes[own.codes != MISSING]
    if len(np.unique(actions)) < 2:
        return sentence
    top = int(np.bincount(actions).argmax())
    usual = np.mean(everyone.codes[everyone.codes != MISSING] == top)
    return (
        f"{sentence} Their commonest action is “{own.actions[top]}”: "
        f"{np.mean(actions == top):.0%} of their events, against {usual:.0%} of the class’s."
    )


def _joined(table: pd.DataFrame, others: pd.DataFrame, origin: str) -> pd.DataFrame:
    others = others.loc[:, ~others.columns.duplicated()].reset_index(drop=True)
    return table.join(others.rename(columns={name: f"{name} (in the {origin})" for name in table}))
