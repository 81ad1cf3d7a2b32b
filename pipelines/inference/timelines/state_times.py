"""What a hidden Markov model says of each event, and how much time that puts in each state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.inference.timelines.learner_tables import event_table, state_columns
from learnmap.pipelines.inference.timelines.row_order import attribute_groups
from learnmap.pipelines.inference.timelines.rows import (
    UNITS,
    Floats,
    Positions,
    event_spans,
    learner_rows,
    steps_of,
)
from learnmap.pipelines.inference.timelines.state_names import checked_names, state_names
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.model import Scored

MOST_PERIODS = 40
MINUTE = np.timedelta64(1, "m")
PERIODS = (1, 2, 5, 15, 60, 6 * 60, 24 * 60, 7 * 24 * 60, 28 * 24 * 60, 364 * 24 * 60)  # in minutes
A_MONDAY = np.datetime64("1970-01-05", "us")


@dataclass(frozen=True, eq=False, kw_only=True)
class StateTimes:
    """This holds each event's hidden state, and the time that learners spent in each state.

    Time is in minutes or, in a log with only steps, in events. Each event's time is shared among
    the states by their probabilities, so an unsure event does not count as a sure one.
    """

    sequences: Sequences
    names: tuple[str, ...]
    path: NDArray[np.int32]  # (events,) the most probable path, as positions in `names`
    certainty: NDArray[np.float32]  # (events,) the probability of that state
    time_by_learner: pd.DataFrame
    time_by_period: pd.DataFrame

    @property
    def unit(self) -> str:
        return "events" if self.sequences.log.clock == "steps" else "minutes"

    def named(self, names: Sequence[str]) -> Self:
        labels = checked_names(names, len(self.names))
        return replace(
            self,
            names=labels,
            time_by_learner=self.time_by_learner.set_axis(labels, axis="columns"),
            time_by_period=self.time_by_period.set_axis(labels, axis="columns"),
        )

    @property
    def shares_by_learner(self) -> pd.DataFrame:
        return self.time_by_learner.div(self.time_by_learner.sum(axis="columns"), axis="index")

    def shares_by_group(self, attribute: str | None = None) -> pd.DataFrame:
        """Return the mean of the learners' shares, so that the busiest count no more than the rest.

        The index holds each group's name and its number of learners. No attribute gives the class.
        """
        group, names = np.zeros(len(self.sequences), np.int64), ["Everyone"]
        if attribute is not None:
            group, names = attribute_groups(self.sequences, attribute)
        groups = self.shares_by_learner.groupby(group[np.unique(self.sequences.learner, True)[1]])
        sizes = groups.size()
        index = [[names[place] for place in sizes.index], sizes.to_numpy()]
        return groups.mean().set_axis(pd.MultiIndex.from_arrays(index, names=["Group", "Learners"]))

    def events(self) -> pd.DataFrame:
        """Return a row for each event, with its state."""
        return event_table(self.sequences, state_columns(self.names, self.path, self.certainty))


def state_times(fitted: Scored) -> StateTimes:
    """Decode a fit's hidden states. In a mixture, each path stays in its sequence's most probable cluster."""
    model, sequences = fitted.model, fitted.sequences
    names = [
        f"{cluster}: {name}" if model.clusters[1:] else name
        for cluster in model.clusters
        for name in state_names(model, cluster)
    ]
    path, probabilities = fitted.paths(within_cluster=True).codes, fitted.state_probabilities().to_numpy()
    certainty = probabilities[np.arange(len(path)), path].astype(np.float32)
    times = probabilities * _durations(sequences)[:, None]
    rows, (period, starts) = learner_rows(sequences), _periods(sequences)
    return StateTimes(
        sequences=sequences,
        names=tuple(names),
        path=path,
        certainty=certainty,
        time_by_learner=pd.DataFrame(
            np.add.reduceat(times, rows.offsets[:-1]), pd.Index(rows.names, name="Learner"), names
        ),
        time_by_period=pd.DataFrame(
            np.transpose([np.bincount(period, column, len(starts)) for column in times.T]), starts, names
        ),
    )


def _durations(sequences: Sequences) -> Floats:
    if sequences.log.clock == "steps":
        return np.ones(len(sequences.codes))
    starts, ends = event_spans(sequences)
    return (ends - starts) * (UNITS[sequences.log.clock] / MINUTE)


def _periods(sequences: Sequences) -> tuple[Positions, pd.Index]:
    """Return the period of each event, and where each period starts."""
    if sequences.log.clock == "steps":
        steps = steps_of(learner_rows(sequences).offsets)
        width = ceil((steps.max() + 1) / MOST_PERIODS)
        return steps // width, pd.Index(np.arange(0, steps.max() + 1, width) + 1, name="From step")
    origin = A_MONDAY if sequences.log.clock == "calendar" else np.datetime64(0, "us")
    minutes = (sequences.times - origin) // MINUTE
    span = int(np.ptp(minutes))
    width = next((one for one in PERIODS if span / one < MOST_PERIODS), ceil(span / MOST_PERIODS))
    period = minutes // width
    starts = np.arange(period.min(), period.max() + 1) * width
    if sequences.log.clock == "elapsed":
        return period - period.min(), pd.Index(starts, name="From minute")
    return period - period.min(), pd.Index(origin + starts * MINUTE, name="From")
