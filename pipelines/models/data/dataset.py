"""Sequences as a model sees them: coded, weighted and gathered into units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Design
from learnmap.pipelines.models.data.packing import as_counts, as_segments, without_repeats
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.models.kernels.lanes import WIDTH, Floats, Integers
from learnmap.pipelines.text.names import find_column, quoted

Per = Literal["sequence", "learner"]
Weights = ArrayLike | str | None
MOST_BYTES = 2 * 2**30


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    sequences: Sequences  # without those of `left_out`
    left_out: tuple[str, ...]  # learners who lack a covariate
    covariates: pd.DataFrame  # one row per unit
    learner: NDArray[np.int32]  # (units,)
    weights: Floats  # (units,)
    n: float
    in_order: Units  # every unit, for decoding
    distinct: Units  # for fitting
    kind: Integers  # (units,) which distinct unit each is

    @property
    def learners_covariates(self) -> pd.DataFrame:
        """Return the covariates with one row for each learner, however many sequences they have."""
        return self.covariates.iloc[np.unique(self.learner, return_index=True)[1]]

    @cached_property
    def _counted(self) -> dict[int, Units]:
        return {}

    def units_for(self, shape: Shape) -> Units:
        if len(shape.symbols):
            return affordable(shape, self.distinct)
        size = int(shape.states[0])
        if size not in self._counted:
            self._counted[size] = as_counts(self.distinct, size)
        return affordable(shape, self._counted[size])

    def pooled_weights(self, chosen: NDArray[np.bool_] | bool = True) -> Floats:
        """Return the weight of each distinct unit, counting only the chosen units."""
        return np.bincount(self.kind, self.weights * chosen).astype(float)


def affordable(shape: Shape, units: Units) -> Units:
    states = int(shape.first_state[-1])
    if (units.longest + 2 * len(units.alphabet)) * (states + len(shape.states)) * WIDTH * 8 > MOST_BYTES:
        raise LearnmapError(
            f"A run of {units.longest:,} events with {states:,} states needs over {MOST_BYTES >> 30} GB. "
            "Cut the log into sessions, or use fewer states, clusters or channels."
        )
    return units


def learners_of(sequences: Sequences) -> pd.DataFrame:
    """The attributes of those learners who have a sequence."""
    if not isinstance(sequences, Sequences):
        raise LearnmapError("A model takes sequences. Pass log.sessions(), or lm.sequences(lists).")
    if len(sequences) == 0:
        raise LearnmapError("There are no sequences. Loosen the filters.")
    return sequences.log.learners.iloc[np.unique(sequences.learner)]


def dataset_for(
    sequences: Sequences, *, channels: tuple[Channel, ...], design: Design, per: Per, weights: Weights
) -> Dataset:
    if per not in ("sequence", "learner"):
        raise LearnmapError(
            f"A cluster belongs to a sequence or to a learner, not to “{per}”. Set per to either."
        )
    table = design.table(learners_of(sequences))
    row = np.unique(sequences.learner, return_inverse=True)[1]
    complete = table.notna().all(axis="columns").to_numpy()
    if not complete.any():
        raise LearnmapError(
            f"No learner has a value for all of {quoted(table)}. Check the table of learners."
        )
    kept = complete[row]
    sequence_weights, row = _weights(sequences, weights)[kept], row[kept]
    if not kept.all():
        sequences = sequences.select(kept)

    first = np.flatnonzero(np.diff(row, prepend=-1)) if per == "learner" else np.arange(len(row))
    segments_at = np.append(first, len(row))
    if (np.repeat(sequence_weights[first], np.diff(segments_at)) != sequence_weights).any():
        raise LearnmapError("When clusters belong to learners, give all of a learner's sequences one weight.")
    codes = np.column_stack([channel.codes(sequences) for channel in channels])
    observed = np.add.reduceat((codes != MISSING).sum(axis=1), sequences.offsets[:-1])
    n = float(observed @ sequence_weights) / len(channels)
    if n == 0:
        raise LearnmapError(
            f"Every event is missing to a model of {quoted(channels[0].symbols)}. "
            "Check the channels and the coding of actions."
        )
    in_order = as_segments(codes, sequences.offsets, segments_at, design.matrix(table)[row[first]])
    distinct, kind = without_repeats(in_order)
    return Dataset(
        sequences=sequences,
        left_out=tuple(table.index[~complete]),
        covariates=table.iloc[row[first]],
        learner=sequences.learner[first],
        weights=sequence_weights[first],
        n=int(n) if n.is_integer() else n,
        in_order=in_order,
        distinct=distinct,
        kind=kind,
    )


def _weights(sequences: Sequences, weights: Weights) -> Floats:
    if weights is None:
        return np.ones(len(sequences))
    if isinstance(weights, str):
        learners = sequences.log.learners
        weights = learners[find_column(learners, weights, "the table of learners")].to_numpy()[
            sequences.learner
        ]
    numbers = pd.to_numeric(pd.Series(np.ravel(weights)), errors="coerce").to_numpy(float)
    if len(numbers) != len(sequences) or not (np.isfinite(numbers) & (numbers > 0)).all():
        raise LearnmapError(
            f"Weights must be {len(sequences):,} positive numbers, one for each sequence, "
            "or the name of a column of such numbers in the table of learners."
        )
    return numbers
