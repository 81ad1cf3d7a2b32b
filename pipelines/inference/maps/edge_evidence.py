"""The learners and the raw events behind one edge of a map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import Frozen
from learnmap.pipelines.text.names import quoted


@dataclass(frozen=True, eq=False)
class EdgeEvidence(Frozen):
    """`learners`, busiest first: `learner`, `transitions`, the learner's own `probability` of this step,
    and `median_seconds` if the log has times.

    `events` has two rows for each transition: its number as `transition`, `step` ("from" or "to"),
    and the log's own columns. `transitions` counts them all, also when `events` was cut short.
    """

    learners: pd.DataFrame
    events: pd.DataFrame
    transitions: int

    def __repr__(self) -> str:
        return f"<{self.transitions:,} transitions by {len(self.learners):,} learners>"


def edge_evidence(
    sequences: Sequences, source: str, target: str, *, limit: int | None = None
) -> EdgeEvidence:
    """`limit` is the most transitions to list events for."""
    actions, log = sequences.actions, sequences.log
    for name in (source, target):
        if name not in actions:
            raise LearnmapError(f"There is no action “{name}”. Choose from {quoted(actions)}.")
    exits = sequences.transitions[sequences.codes[sequences.transitions] == actions.index(source)]
    found = exits[sequences.codes[exits + 1] == actions.index(target)]

    owners, counts = np.unique(sequences.event_learner[found], return_counts=True)
    learners = pd.DataFrame(
        {
            "learner": log.learners.index[owners],
            "transitions": counts,
            "probability": counts / np.bincount(sequences.event_learner[exits])[owners],
        }
    )
    timed = log.clock != "steps"
    if timed:
        seconds = pd.Series((sequences.times[found + 1] - sequences.times[found]) / np.timedelta64(1, "s"))
        learners["median_seconds"] = seconds.groupby(sequences.event_learner[found]).median().to_numpy()

    listed = found[:limit]
    events = log.events.iloc[sequences.rows[np.column_stack([listed, listed + 1]).ravel()]]
    events = events.drop(columns=["case", "row"] if timed else ["case", "row", "time"]).reset_index(drop=True)
    steps = pd.DataFrame(
        {"transition": np.arange(1, len(listed) + 1).repeat(2), "step": np.tile(["from", "to"], len(listed))}
    )
    return EdgeEvidence(
        learners=learners.sort_values("transitions", ascending=False, kind="stable", ignore_index=True),
        events=steps.join(events.rename(columns={name: f"{name} (in the log)" for name in steps})),
        transitions=len(found),
    )
