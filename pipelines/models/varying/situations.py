"""The covariates of every event, from the learner, the step, the week or a column of the log."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.data.channels import ACTION, NOT_CHANNELS, Channel
from learnmap.pipelines.models.data.covariates import Design, design_for
from learnmap.pipelines.models.data.packing import as_counts, as_segments, distinct_rows, without_repeats
from learnmap.pipelines.models.kernels.arrays import ALPHABET_MASK, SITUATION_SHIFT, Shape, Units
from learnmap.pipelines.models.kernels.lanes import Floats, Integers
from learnmap.pipelines.text.names import first_column

STEP, WEEK = "step", "week"
MOST_CELLS = 2_000_000  # situations times moves, at 128 bytes each
MOST_SITUATIONS = 2 ** (30 - SITUATION_SHIFT)
MOST_SLOPES = 150  # of one row of moves


@dataclass(frozen=True, eq=False)
class Regressors:
    """A formula's columns, centred and made uncorrelated, for the events that it applies to."""

    design: Design
    profiles: pd.DataFrame  # the distinct values of its covariates
    profile: Integers  # (events,) the row of each
    centre: Floats
    turn: Floats  # (terms, independent terms)

    @classmethod
    def of(cls, formula: str | None, table: pd.DataFrame) -> "Regressors":
        design = design_for(formula, table)
        values = design.table(table)
        profile, first = distinct_rows(values.assign(_same=0).to_numpy(object))
        matrix, sizes = design.matrix(values.iloc[first]), np.bincount(profile)
        centre = np.average(matrix, axis=0, weights=sizes)
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-300)
        centred = (matrix - centre) / scale * np.sqrt(sizes / sizes.sum())[:, None]
        # A triangle with a positive diagonal is unique, so a stored fit means the same under any LAPACK.
        padded = np.vstack([centred, np.zeros((len(scale),) * 2)])
        moving = np.flatnonzero(np.abs(centred).max(axis=0) > 1e-9)
        kept = moving[np.abs(np.linalg.qr(padded[:, moving])[1].diagonal()) > 1e-9]
        if formula and not len(kept):
            raise LearnmapError(f"“{formula}” is the same for all these events, so it can explain nothing.")
        triangle, turn = np.linalg.qr(padded[:, kept])[1], np.zeros((len(scale), len(kept)))
        turn[kept] = np.linalg.inv(triangle) * np.sign(triangle.diagonal()) / scale[kept, None]
        return cls(design, values.iloc[first].reset_index(drop=True), profile, centre, turn)

    @property
    def width(self) -> int:
        return 1 + self.turn.shape[1]

    @cached_property
    def sizes(self) -> Integers:
        """Return the number of events of each profile."""
        return np.bincount(self.profile)

    def rows(self, profiles: pd.DataFrame, width: int) -> Floats:
        """Return a one and the regressors for each profile, padded with zeros to `width`."""
        rows = np.zeros((len(profiles), width))
        rows[:, 0], rows[:, 1 : self.width] = 1, (self.design.matrix(profiles) - self.centre) @ self.turn
        return rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Situations:
    """Sequences with the covariates of each event. A step's covariates belong to the move into it."""

    sequences: Sequences  # without those that lack a covariate
    left_out: int  # sequences
    codes: NDArray[np.int32]  # (events, channels)
    opens: NDArray[np.bool_]  # (events,)
    initial: Regressors
    transitions: Regressors

    @property
    def width(self) -> int:
        return max(self.initial.width, self.transitions.width)

    @cached_property
    def rows(self) -> Floats:
        """Return the regressors of every situation, first those of first events."""
        return np.vstack([one.rows(one.profiles, self.width) for one in (self.initial, self.transitions)])

    @cached_property
    def situation(self) -> Integers:
        """Return each event's row of `rows`."""
        found = np.empty(len(self.opens), np.int64)
        found[self.opens] = self.initial.profile
        found[~self.opens] = len(self.initial.profiles) + self.transitions.profile
        return found

    def check_size(self, states: int) -> None:
        count = len(self.rows)
        if count * states * (states + 1) > MOST_CELLS or count > MOST_SITUATIONS:
            most = min(MOST_CELLS // (states * (states + 1)), MOST_SITUATIONS)
            raise LearnmapError(
                f"The covariates take {count:,} different values, and this model can hold {most:,}. "
                "Round or group their values, or use fewer states or actions."
            )
        if (states - 1) * self.width > MOST_SLOPES:
            raise LearnmapError(
                f"{states} states or actions with {self.width} terms are too many: their product may be "
                f"{MOST_SLOPES}. Use a shorter formula, or group the actions."
            )

    def units(self, shape: Shape, first: int = 0, stop: int | None = None) -> tuple[Units, Floats]:
        """Return the distinct units of a run of sequences, with only their situations, and their weights."""
        offsets = self.sequences.offsets[first : None if stop is None else stop + 1]
        events, count = slice(offsets[0], offsets[-1]), len(offsets) - 1
        units = as_segments(
            self.codes[events], offsets - offsets[0], np.arange(count + 1), np.ones((count, 1))
        )
        if len(units.alphabet) > ALPHABET_MASK:
            raise LearnmapError(f"The channels combine in over {ALPHABET_MASK:,} ways. Use fewer channels.")
        used, situation = np.unique(self.situation[events], return_inverse=True)
        units = units._replace(
            events=(situation << SITUATION_SHIFT | units.events).astype(np.int32),
            situations=np.ascontiguousarray(self.rows[used]),
            openings=int(used.searchsorted(len(self.initial.profiles))),
        )
        distinct, kind = without_repeats(units)
        weights = np.bincount(kind).astype(float)
        return distinct if len(shape.symbols) else as_counts(distinct, int(shape.states[0])), weights


def situations_of(
    sequences: Sequences, channels: tuple[Channel, ...], initial_by: str | None, transitions_by: str | None
) -> Situations:
    """A sequence is left out whole if a covariate is missing where it is needed."""
    table, opens = _offered(sequences, f"{initial_by} {transitions_by}"), _opens(sequences)
    if opens.all():
        raise LearnmapError("No sequence has two events, so there are no transitions. Lengthen the gap.")
    lacks = np.zeros(len(opens), bool)
    for formula, needed in ((initial_by, opens), (transitions_by, ~opens)):
        lacks[needed] = design_for(formula, table[needed]).table(table[needed]).isna().any(axis="columns")
    whole = ~np.logical_or.reduceat(lacks, sequences.offsets[:-1])
    if not (sequences.lengths[whole] > 1).any():
        raise LearnmapError("No sequence has every covariate at every step. Check for missing values.")
    kept, table = sequences.select(whole), table[np.repeat(whole, sequences.lengths)]
    opens = _opens(kept)
    return Situations(
        sequences=kept,
        left_out=int((~whole).sum()),
        codes=np.column_stack([channel.codes(kept) for channel in channels]),
        opens=opens,
        initial=Regressors.of(initial_by, table[opens]),
        transitions=Regressors.of(transitions_by, table[~opens]),
    )


def covariate_names(sequences: Sequences) -> list[str]:
    """Return what a formula may name. A learner's attribute wins over a column of the log with its name."""
    log = sequences.log
    columns = [name for name in log.events if name not in (ACTION, *NOT_CHANNELS)]
    names = [*log.learners.columns, STEP, *([WEEK] if log.clock == "calendar" else []), *columns]
    return [name for place, name in enumerate(names) if not first_column(names[:place], name)]


def _opens(sequences: Sequences) -> NDArray[np.bool_]:
    opens = np.zeros(len(sequences.codes), bool)
    opens[sequences.offsets[:-1]] = True
    return opens


def _offered(sequences: Sequences, formulas: str) -> pd.DataFrame:
    """Return a row for each event. Columns that no formula mentions are empty, since they may be large."""
    log, count, mentioned = sequences.log, len(sequences.codes), re.sub(r"[\W_]", "", formulas.casefold())

    def column(name: str) -> object:
        if re.sub(r"[\W_]", "", name.casefold()) not in mentioned:
            return np.zeros(count, np.int8)
        if name in log.learners:
            return log.learners[name].array.take(sequences.event_learner)
        if name == STEP:
            return np.arange(count) - np.repeat(sequences.offsets[:-1], sequences.lengths) + 1
        if name == WEEK:
            return log.calendar.week_numbers(sequences.times.astype("datetime64[D]").astype(np.int64))
        return _as_numbers(log.events[name].iloc[sequences.rows]).array

    return pd.DataFrame({name: column(name) for name in covariate_names(sequences)})


def _as_numbers(values: pd.Series) -> pd.Series:
    """A log's other columns are read as text."""
    values = values.astype(object).where(values != "")
    numbers = pd.to_numeric(values, errors="coerce")
    return numbers if numbers.count() == values.count() else values
