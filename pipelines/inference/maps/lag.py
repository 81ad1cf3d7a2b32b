"""Lag sequential analysis: which action follows which more often than chance would have it.

The classical test takes every transition as independent evidence. It therefore finds an order where
learners merely prefer different actions, so each transition is also tested against learners' own shuffles.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.permutation import ALPHA, benjamini_hochberg
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tallies import Floats, Owned, Positions, require_sequences
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import InSentences, MappedResult

MOST_ACTIONS, MOST_LAG = 200, 10
FEWEST_TO_TEST = 5  # transitions, seen or expected
FEWEST_SHUFFLES, MOST_SHUFFLES, EVENTS_SHUFFLED = 5, 40, 2_000_000
FIRST_SWEEPS, MOST_SCALINGS = 4, 2_000
ABOVE, BELOW = "above", "below"


@dataclass(frozen=True, eq=False, repr=False)
class LagAnalysis(MappedResult, InSentences):
    """This result says which transitions are more or less common than chance.

    `table` has a row for every transition that could occur. docs/api.md lists its columns.
    """

    sequences: Sequences  # with each run of one action as one event, unless `repeats`
    table: pd.DataFrame
    lag: int
    repeats: bool
    shuffles: int
    seed: int

    @property
    def above_chance(self) -> pd.DataFrame:
        """Return the transitions that both tests put above chance, the largest residual first."""
        return self.table[self.table["by_learner"] == ABOVE].sort_values("z", ascending=False)

    def matrix(self, column: str = "z") -> pd.DataFrame:
        """Return a column of `table` as a square table, with rows "from" and columns "to"."""
        if column not in (columns := list(self.table)[2:]):
            raise LearnmapError(f"There is no column “{column}”. Choose from {', '.join(columns)}.")
        square = self.table.pivot(index="from", columns="to", values=column)
        return square.reindex(index=self.sequences.actions, columns=self.sequences.actions)

    @property
    def sentences(self) -> list[str]:
        """Say how many transitions are above chance, and which stands out most."""
        above, classical = self.above_chance, int((self.table["classical"] == ABOVE).sum())
        usual = f"The classical test, which takes no account of learners, finds {classical or 'none'}."
        if self.table["p"].isna().all():
            return [f"A test by learner needs {FEWEST_LEARNERS} learners who make the same step.", usual]
        if above.empty:
            return ["No step is reliably more common than in learners' own actions, shuffled.", usual]
        top = above.iloc[0]
        later = "follows" if self.lag == 1 else f"comes {self.lag} steps after"
        return [
            f"{counted(len(above), 'step')} {'is' if len(above) == 1 else 'are'} reliably more common than "
            "in learners' own actions, shuffled.",
            f"“{top['to']}” {later} “{top['from']}” {counted(top['count'], 'time')}, where shuffling gives "
            f"{top['shuffled']:,.0f}.",
            usual,
        ]


def lag_analysis(sequences: Sequences, *, lag: int = 1, repeats: bool = True, seed: int = 0) -> LagAnalysis:
    """Test which actions come `lag` steps after which others more often than by chance.

    Without `repeats`, a run of one action counts as one event, and no action is expected to follow itself.

    >>> import learnmap as lm
    >>> found = lm.lag_analysis(lm.sequences(["abcabcabcabc"] * 12))
    >>> found.above_chance[["from", "to"]].agg("".join, axis="columns").sort_values().tolist()
    ['ab', 'bc', 'ca']
    """
    size = len(require_sequences(sequences).actions)
    if size > MOST_ACTIONS:
        raise LearnmapError(
            f"Lag sequential analysis takes at most {MOST_ACTIONS} actions, not {size:,}. "
            "Choose a coarser level of actions."
        )
    if not isinstance(lag, int | np.integer) or not 1 <= lag <= MOST_LAG:
        raise LearnmapError(f"The lag is a whole number of steps from 1 to {MOST_LAG}, not “{lag}”.")
    repeats = repeats and not sequences.log.recipe.coding.collapse_repeats
    sequences = sequences if repeats else sequences.without_repeats()
    pairs = _pairs(sequences, lag)
    if not len(pairs):
        raise LearnmapError(f"No session has {lag + 1} actions in a row. Lengthen the session gap.")

    cells = sequences.codes[pairs] * size + sequences.codes[pairs + lag]
    counts = np.bincount(cells, minlength=size * size).reshape(size, size).astype(float)
    possible = np.outer(counts.sum(axis=1), counts.sum(axis=0)) > 0
    if lag == 1 and not repeats:
        np.fill_diagonal(possible, False)
    expected = _expected(counts, possible)
    z = _adjusted_residuals(counts, expected)
    shuffles = int(np.clip(EVENTS_SHUFFLED // len(sequences.codes), FEWEST_SHUFFLES, MOST_SHUFFLES))
    shuffled, p = _by_learner(sequences, pairs, lag, repeats, shuffles, np.random.default_rng(seed))

    source, target = np.nonzero(possible)
    actions, z, p = pd.Index(sequences.actions), z[possible], p[possible.ravel()]
    q, excess = np.full_like(p, np.nan), counts[possible] - shuffled[possible.ravel()]
    q[np.isfinite(p)] = benjamini_hochberg(p[np.isfinite(p)])
    classical_p, side = 2 * special.ndtr(-np.abs(z)), np.where(z > 0, ABOVE, BELOW)
    table = {
        "from": actions[source],
        "to": actions[target],
        "count": counts[possible].astype(int),
        "expected": expected[possible],
        "z": z,
        "yules_q": _yules_q(counts, expected)[possible],
        "classical_p": classical_p,
        "classical": np.where(classical_p <= ALPHA, side, ""),
        "shuffled": shuffled[possible.ravel()],
        "p": p,
        "q": q,
        "by_learner": np.where((q <= ALPHA) & (excess * z > 0) & (classical_p <= ALPHA), side, ""),
    }
    return LagAnalysis(sequences, pd.DataFrame(table), int(lag), repeats, shuffles, seed)


def _pairs(sequences: Sequences, lag: int) -> Positions:
    """Return each event that has an observed one `lag` steps later in its sequence."""
    last = np.repeat(sequences.offsets[1:], sequences.lengths) - 1
    first = np.flatnonzero((np.arange(len(last)) + lag <= last) & (sequences.codes != MISSING))
    return first[sequences.codes[first + lag] != MISSING]


def _expected(counts: Floats, possible: np.ndarray) -> Floats:
    """Scale the possible cells to the table's margins. If all are possible, that is independence."""
    rows, columns, expected = counts.sum(axis=1), counts.sum(axis=0), possible.astype(float)
    for _ in range(MOST_SCALINGS):
        expected *= (rows / np.maximum(expected.sum(axis=1), 1e-300))[:, None]
        expected *= columns / np.maximum(expected.sum(axis=0), 1e-300)
        if np.abs(expected.sum(axis=1) - rows).max() < 1e-11 * rows.max():
            break
    return expected


def _adjusted_residuals(counts: Floats, expected: Floats) -> Floats:
    """Return Haberman's residuals, which are missing where the margins leave a cell no freedom."""
    size = len(counts)
    margins = np.diag(expected.sum(axis=1)), np.diag(expected.sum(axis=0))
    inverse = np.linalg.pinv(np.block([[margins[0], expected], [expected.T, margins[1]]]), 1e-12, True)
    own = np.diag(inverse)
    free = 1 - expected * (own[:size, None] + own[size:] + 2 * inverse[:size, size:])
    variance = np.where((free > 1e-6) & (expected > 0), expected * free, np.nan)
    return (counts - expected) / np.sqrt(variance)


def _yules_q(counts: Floats, expected: Floats) -> Floats:
    """Return Yule's Q against the expected table's odds ratio, which is 1 if all cells are possible."""

    def products(table: Floats) -> tuple[Floats, Floats]:
        row, column = table.sum(axis=1, keepdims=True) - table, table.sum(axis=0) - table
        return table * np.maximum(table.sum() - table - row - column, 0), row * column

    (agree, differ), (chance_agree, chance_differ) = products(counts), products(expected)
    agree, differ = agree * chance_differ, differ * chance_agree
    return (agree - differ) / np.where(agree + differ > 0, agree + differ, np.nan)


def _by_learner(
    sequences: Sequences, pairs: Positions, lag: int, repeats: bool, shuffles: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return each cell's mean count in shuffles, and p from a t-test of the learners' own excess."""
    from learnmap.pipelines.inference.maps.shuffling import shuffle

    owned, size, codes = Owned.by_learner(sequences), len(sequences.actions), sequences.codes.copy()
    joined = np.zeros(len(codes), bool)
    joined[sequences.transitions] = True
    # A session keeps its first action. Its last one is swapped only with other last ones.
    places = sequences.transitions + 1
    sets = 2 * owned.event_owner[places] + joined[places]
    places, ends = places[np.argsort(sets, kind="stable")], np.cumsum(np.bincount(sets))

    def counts_after(sweeps: int) -> sparse.csr_array:
        for seed in rng.integers(2**32, size=sweeps):
            shuffle(codes, places, ends, joined, repeats, seed)
        return owned.by_owner(codes[pairs] * size + codes[pairs + lag], pairs, size * size)

    real = counts_after(0)
    total = counts_after(FIRST_SWEEPS)
    squares = total.power(2).sum(axis=0)
    for _ in range(shuffles - 1):
        drawn = counts_after(1)
        total, squares = total + drawn, squares + drawn.power(2).sum(axis=0)
    mean = total / shuffles
    excess, learners = real - mean, ((real + total) > 0).sum(axis=0)
    summed, freedom = excess.sum(axis=0), np.maximum(learners - 1, 1)
    between = (learners * excess.power(2).sum(axis=0) - summed**2) / freedom
    # Learners who all lack a rare step agree closely, so the variance is at least that of the shuffles.
    within = (squares - shuffles * mean.power(2).sum(axis=0)) / (shuffles - 1) * (1 + 1 / shuffles)
    variance, shuffled = np.maximum(between, within), mean.sum(axis=0)
    enough = (learners >= FEWEST_LEARNERS) & (np.maximum(real.sum(axis=0), shuffled) >= FEWEST_TO_TEST)
    t = np.abs(summed) / np.sqrt(np.where(enough & (variance > 1e-9), variance, np.nan))
    return shuffled, 2 * special.stdtr(freedom, -t)
