"""What the kernels are given: the shape of a model, the data, and room to work in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.models.kernels.lanes import Floats, Integers, allocate

# Where covariates act on the moves, an event holds its situation above its row of the alphabet.
SITUATION_SHIFT = 11
ALPHABET_MASK = (1 << SITUATION_SHIFT) - 1


class Shape(NamedTuple):
    """Where each parameter sits in one flat vector.

    First come each cluster's moves: a row of initial probabilities, then a row for each state.
    Then each channel's emissions, a row for each state of every cluster. Last come the coefficients,
    a row for each cluster, of which the first is zero. The states of a chain are its symbols, so it
    has no emissions. If covariates act on the moves, each move's slopes follow the coefficients.
    """

    states: Integers  # (clusters,)
    first_state: Integers  # (clusters + 1,)
    moves_at: Integers  # (clusters + 1,)
    symbols: Integers  # (emitting channels,)
    emissions_at: Integers  # (emitting channels + 1,)
    rows_at: Integers  # (rows + 1,) each row of probabilities sums to 1
    allowed: Floats  # (probabilities,) 0 where the user fixed a zero, otherwise 1
    terms: int  # columns of the covariates' design
    slopes: int = 0  # of each move: the columns of `Units.situations`

    @property
    def size(self) -> int:
        return len(self.allowed) + len(self.states) * self.terms + int(self.moves_at[-1]) * self.slopes


class Units(NamedTuple):
    """The data. A unit is what belongs to one cluster: a sequence, or all the sequences of a learner.

    Moves between known states need only be counted. The rest are segments, which go through the
    forward-backward recursion: whole sequences in a hidden model, and the gaps in a chain.
    """

    cells_at: Integers  # (units + 1,)
    cells: NDArray[np.int32]  # (counted,) positions in a cluster's moves
    counts: Floats  # (counted,)
    segments_at: Integers  # (units + 1,)
    entry: Integers  # (segments,) the row of moves that leads into the segment
    events_at: Integers  # (segments + 1,)
    events: NDArray[np.int32]  # (events,) rows of `alphabet`
    alphabet: Integers  # (combinations, channels) the symbols seen together; negative is missing
    profile: Integers  # (units,) rows of `design`
    design: Floats  # (profiles, terms) the distinct values of the covariates
    longest: int  # the most events in one unit's segments
    # (phrases, 2) the halves of each. They are numbered on from the alphabet, and `events` may hold them.
    phrases: Integers = np.empty((0, 2), np.int64)
    # (situations, slopes) the distinct covariates of moves, after a column of ones. Each has its own moves.
    situations: Floats = np.empty((0, 0))
    openings: int = 0  # the first so many situations are those of first events


class Scratch(NamedTuple):
    """Arrays of lanes. None grows with the number of starts."""

    counts: Floats  # expected uses of each probability
    members: Floats  # (profiles * clusters) expected units
    logs: Floats  # of the moves
    gradient: Floats  # of the segments' log-likelihood in the moves
    emits: Floats  # (combinations * states) the probability of each combination in each state
    emitted: Floats  # (combinations * states) and its expected count
    log_prior: Floats  # (profiles * clusters)
    joint: Floats  # (clusters) of one unit
    posterior: Floats  # (clusters) of one unit
    trellis: Floats  # (longest * (states + clusters))
    held: Floats  # (2 * states) of two neighbouring events
    newton: Floats  # a Hessian and two vectors
    matrices: Floats  # ((combinations + phrases) * states * states) if there are phrases
    slopes: Floats  # of the log-likelihood in those matrices
    situated: Floats  # (situations * moves) the probabilities in each situation
    moved: Floats  # and their expected uses


def scratch_for(shape: Shape, units: Units) -> Scratch:
    clusters, states, moves = len(shape.states), shape.first_state[-1], shape.moves_at[-1]
    memberships, emissions = len(units.design) * clusters, len(units.alphabet) * states
    outcomes = states if shape.slopes else clusters  # of a regression
    coefficients = (outcomes - 1) * (shape.slopes or shape.terms)
    matrices = (len(units.alphabet) + len(units.phrases)) * states**2 if len(units.phrases) else 0
    return Scratch(
        counts=allocate(len(shape.allowed)),
        members=allocate(memberships),
        logs=allocate(moves),
        gradient=allocate(moves),
        emits=allocate(emissions),
        emitted=allocate(emissions),
        log_prior=allocate(memberships),
        joint=allocate(outcomes),
        posterior=allocate(outcomes),
        trellis=allocate(units.longest * (states + clusters)),
        held=allocate(2 * states),
        newton=allocate(coefficients * (coefficients + 2)),
        matrices=allocate(matrices),
        slopes=allocate(matrices),
        situated=allocate(len(units.situations) * moves),
        moved=allocate(len(units.situations) * moves),
    )
