"""A trained network with its clusters and their names. It labels any log that has the same actions.

Its JSON form holds action names and numbers, and no learner's name or events.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
import orjson
import pandas as pd
from pydantic import TypeAdapter

from learnmap.pipelines.disk import opening, write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.limits import MAX_ACTIONS, MEGABYTE
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.patterns.clustering import nearest, unit
from learnmap.pipelines.patterns.describing import LONGEST_NAME
from learnmap.pipelines.patterns.inputs import Pace, Singles
from learnmap.pipelines.patterns.settings import Settings, require_extra
from learnmap.pipelines.patterns.stretches import Stretches
from learnmap.pipelines.patterns.trace import Trace, Windows, trace_of
from learnmap.pipelines.privacy.derived import pattern_names, seal
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.text.names import quoted

MOST_UNKNOWN = 0.1  # of a new log's actions
MOST_BYTES = 50 * MEGABYTE  # twice what the largest network takes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternModel:
    """A pattern model is a trained network with its patterns, ready to label other logs."""

    actions: tuple[str, ...]
    window: int
    idle: float
    merge_repeats: bool
    pace: Pace
    weights: Singles
    centre: Singles  # (dimensions,) the mean window, from which embeddings are measured
    centroids: Singles  # (clusters, dimensions)
    names: tuple[str, ...]  # (clusters,) those with one name are one pattern
    log: EventLog | None = None  # that it was learnt from, by which its labels are masked
    masked_for: str | None = None  # the seal of that log, in a model that was saved with masked actions

    @property
    def dimensions(self) -> int:
        return len(self.centre)

    def renamed(self, names: Mapping[str, str]) -> "PatternModel":
        """New names for some patterns. Giving one the name of another merges the two."""
        if unknown := [name for name in names if name not in self.names]:
            raise LearnmapError(f"There is no pattern “{unknown[0]}”. Choose from {quoted(self.names[:6])}.")
        # Names that differ only in their letter case would be one action on a map.
        spelling = {name.casefold(): name for name in self.names if name not in names}
        new = [" ".join(names.get(name, name).split()) for name in self.names]
        if not all(0 < len(name) <= LONGEST_NAME for name in new):
            raise LearnmapError(f"A pattern needs a name of 1 to {LONGEST_NAME} characters. Type one.")
        return replace(self, names=tuple(spelling.setdefault(name.casefold(), name) for name in new))

    def label(self, sessions: Sequences) -> Stretches:
        """Cut the sessions into stretches, and give each its nearest pattern."""
        if sessions.log.recipe.coding.collapse_repeats and not self.merge_repeats:
            raise LearnmapError("These patterns were learnt with repeats kept. Keep them in this log too.")
        trace = trace_of(sessions, idle=self.idle, merge_repeats=self.merge_repeats)
        windows = trace.stretches(self.window)
        cluster = np.concatenate([nearest(part, self.centroids) for part in self.embed(trace, windows)])
        return Stretches(trace=trace, windows=windows, cluster=cluster, names=self.names)

    def embed(self, trace: Trace, windows: Windows) -> Iterator[Singles]:
        """Part by part, so that a large log's embeddings are never all in memory."""
        require_extra()
        from learnmap.pipelines.patterns.network import from_weights, mean_states

        actions = pd.Index(trace.sequences.actions)
        known = pd.Index(self.actions).get_indexer(self._as_saved(trace.sequences.log)).astype(np.int32)
        codes = known[trace.sequences.codes]
        if (unknown := np.mean(codes == MISSING)) > MOST_UNKNOWN:
            raise LearnmapError(
                f"{unknown:.0%} of this log's actions are new to these patterns, such as "
                f"{quoted(actions[known == MISSING][:3])}. Code its actions as "
                "in the log that they were learnt from."
            )
        network = from_weights(self.weights, len(self.actions), self.dimensions)
        for states in mean_states(network, codes, self.pace.of(codes, trace.seconds), windows):
            yield unit(states - self.centre)

    def _as_saved(self, log: EventLog) -> pd.Index:
        """The log's actions, masked if this model's were masked for that very log."""
        mask = Mask(log)
        is_same_log = self.masked_for and self.masked_for == seal(mask, mask.actions)
        return pd.Index(list(mask.actions.values() if is_same_log else log.actions))

    def masked(self) -> "PatternModel":
        """Return the model as `save` writes it, with nobody's name in its actions or its patterns' names."""
        if self.log is None:
            return self
        mask = Mask(self.log)
        actions, names = tuple(mask.actions[one] for one in self.actions), pattern_names(mask, self.names)
        sealed = None if actions == self.actions else seal(mask, mask.actions)
        return replace(
            self,
            actions=actions,
            names=tuple(map(names.__getitem__, self.names)),
            log=None,
            masked_for=sealed,
        )

    def to_json(self) -> str:
        """Return the model as JSON, with the labels that it has."""
        saved = {
            "format": "learnmap patterns 1",
            **{name: value for name, value in vars(self).items() if name != "log" and value is not None},
            "pace": self.pace.usual,
            "spread": self.pace.spread,
        }
        return orjson.dumps(saved, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def save(self, path: str | PathLike[str], *, names: bool = False) -> None:
        """Write the model as JSON. Labels that could point to a person are masked, unless `names`."""
        write_file(path, (self if names else self.masked()).to_json().encode())

    def __repr__(self) -> str:
        return f"<PatternModel: {len(set(self.names))} patterns in windows of {self.window} actions>"


@dataclass(frozen=True)
class _Saved:
    format: Literal["learnmap patterns 1"]
    actions: tuple[str, ...]
    window: int
    idle: float
    merge_repeats: bool
    pace: list[float]
    spread: float
    weights: list[float]
    centre: list[float]
    centroids: list[list[float]]
    names: tuple[str, ...]
    masked_for: str | None = None


def load_patterns(path: str | PathLike[str]) -> PatternModel:
    """Read the `PatternModel` that `Patterns.model.save` wrote."""
    with opening(), Path(path).open("rb") as file:
        return model_from_json(file.read(MOST_BYTES))


def model_from_json(text: str | bytes) -> PatternModel:
    problem = LearnmapError(
        "This is not a file of saved patterns, or it is damaged. Save the patterns again."
    )
    try:
        saved = TypeAdapter(_Saved).validate_json(text)
        Settings(
            window=saved.window, dimensions=len(saved.centre), clusters=len(saved.names), idle=saved.idle
        )
        weights, centre, centroids = (
            np.array(one, np.float32) for one in (saved.weights, saved.centre, saved.centroids)
        )
    except ValueError as error:
        raise problem from error
    if not (
        0 < len(set(saved.actions)) == len(saved.actions) == len(saved.pace) <= MAX_ACTIONS
        and centroids.shape == (len(saved.names), len(centre))
        and all(np.isfinite(one).all() for one in (weights, centre, centroids, saved.pace, saved.spread))
    ):
        raise problem
    return PatternModel(
        actions=saved.actions,
        window=saved.window,
        idle=saved.idle,
        merge_repeats=saved.merge_repeats,
        pace=Pace(np.array(saved.pace), saved.spread),
        weights=weights,
        centre=centre,
        centroids=centroids,
        names=saved.names,
        masked_for=saved.masked_for,
    ).renamed({})
