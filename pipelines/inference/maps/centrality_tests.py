"""Whether centralities can be trusted: their stability, and their differences between actions and groups."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.pairing import Pairing, fewest_to_test
from learnmap.pipelines.inference.comparison.permutation import ALPHA, benjamini_hochberg
from learnmap.pipelines.inference.intervals import UPPER
from learnmap.pipelines.inference.maps.centralities import MEASURES, EdgeMaps
from learnmap.pipelines.inference.maps.reliability import resampled_edges
from learnmap.pipelines.inference.resampling import FEWEST_DRAWS, Drawer, draws_for
from learnmap.pipelines.inference.tallies import Floats, Tally, Weight, edge_tally, require_sequences
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import InSentences, Result

MOST_ACTIONS = 40  # the work grows with their cube
STEPS_FOR_DRAWS, MOST_BY_DEFAULT = 1e6, 500
DROPPED = np.arange(1, 10) / 10
THRESHOLD, CERTAINTY = 0.7, 0.95
USABLE, GOOD = 0.25, 0.5  # Epskamp, Borsboom and Fried's limits for the coefficient


@dataclass(frozen=True, eq=False, repr=False)
class CentralityStability(Result, InSentences):
    """This result says whether the ranking of actions by centrality would hold among other learners.

    A measure's coefficient is the largest share of the learners that can be dropped while 95% of the draws
    still correlate 0.7 with the whole class's values.
    """

    dropping: pd.DataFrame  # the `mean` correlation, that `reached` by 95%, and the share that `holds` 0.7
    differences: pd.DataFrame  # measure, first, second, difference, low, high, p, q, significant
    draws: int
    seed: int

    @property
    def coefficients(self) -> pd.Series:
        """Return the correlation-stability coefficient of each measure."""
        holding = self.dropping[self.dropping["holds"] >= CERTAINTY].groupby("measure")["dropped"].max()
        return holding.reindex(MEASURES, fill_value=0.0).rename("coefficient")

    def sentence(self, measure: str) -> str:
        """Say how far one measure's ranking of the actions can be trusted."""
        value = self.coefficients[measure]
        pairs = self.differences[self.differences["measure"] == measure]
        verdict = "stable" if value >= GOOD else "fairly stable" if value >= USABLE else "not stable"
        return (
            f"The ranking by {measure.replace('_', '-')} is {verdict} when learners are dropped (coefficient "
            f"{value:.1f}), and {int(pairs['significant'].sum()):,} of {len(pairs):,} pairs of actions "
            "differ reliably."
        )

    @property
    def sentences(self) -> list[str]:
        """Say that of in-strength, out-strength and betweenness."""
        return [self.sentence(measure) for measure in MEASURES[:3]]


@dataclass(frozen=True, eq=False, repr=False)
class CentralityComparison(Result, InSentences):
    """This comparison says which actions are more central in one group's map than in another's."""

    table: pd.DataFrame  # a row for each pair of groups, measure and action
    draws: int
    seed: int

    def of(self, measure: str) -> pd.DataFrame:
        """Return the rows of one measure."""
        if measure not in MEASURES:
            raise LearnmapError(f"There is no measure “{measure}”. Choose from {', '.join(MEASURES)}.")
        return self.table[self.table["measure"] == measure]

    @property
    def sentences(self) -> list[str]:
        """Say how many centralities differ, and which does most clearly."""
        found, tested = self.table[self.table["significant"]], int(self.table["p"].notna().sum())
        sentences = [f"Of {tested:,} tested centralities, {len(found) or 'none'} differ reliably."]
        for row in found.nsmallest(1, "p").to_dict("records"):
            sentences.append(
                f"The {row['measure'].replace('_', '-')} of “{row['action']}” is {row['first']:.3g} for "
                f"“{row['first_group']}” and {row['second']:.3g} for “{row['second_group']}”."
            )
        return sentences


def centrality_stability(
    sequences: Sequences, *, weight: Weight = "events", draws: int | None = None, seed: int = 0
) -> CentralityStability:
    """Measure centralities with 10% to 90% of the learners dropped, and test every two actions' difference.

    `draws` is 500 for each share, falling to 100 for large maps.
    """
    actions = _used_actions(require_sequences(sequences))
    tally, draws = resampled_edges(sequences, weight), _draws(draws, len(actions))
    maps = EdgeMaps(_among(tally, sequences, actions), actions)
    drawer = Drawer(draws, len(tally.whole), np.random.default_rng(seed))
    value = maps.centralities(tally.shares()[:, None])
    rows: list[tuple[str, float, float, float, float]] = []
    for share in DROPPED:
        if dropped := int(tally.learners * share + 1e-9):
            drawn = _correlations(value, maps.drawn(drawer.shuffles(np.arange(tally.learners) >= dropped)))
            summary = drawn.mean(axis=1), np.sort(drawn)[:, int(draws * (1 - CERTAINTY) + 1e-9)]
            rows += zip(
                MEASURES, [share] * len(MEASURES), *summary, (drawn >= THRESHOLD).mean(axis=1), strict=True
            )
    dropping = pd.DataFrame(rows, columns=["measure", "dropped", "mean", "reached", "holds"])

    first, second = np.triu_indices(len(actions), 1)
    drawn = maps.drawn(drawer.resamples(tally.learners), imagine=drawer.rng)
    difference, apart = value[:, first, 0] - value[:, second, 0], drawn[:, first] - drawn[:, second]
    labels = {"first": np.array(actions, object)[first], "second": np.array(actions, object)[second]}
    table = _tested(labels, difference, _squared_error(apart, difference), maps.effective_learners)
    return CentralityStability(dropping, table, draws, seed)


def compare_centralities(
    groups: Grouping, *, weight: Weight = "events", draws: int | None = None, seed: int = 0
) -> CentralityComparison:
    """Test each action's centralities between every two groups.

    `p` is the larger of a permutation test's and a bootstrap's, both of learners.
    """
    if not isinstance(groups, Grouping):
        raise LearnmapError("This compares groups. Pass lm.groups(sessions, by=...).")
    if groups.is_regression:
        raise LearnmapError(
            "Centralities are compared between plain groups or periods of learners: not with a unit, strata "
            "or covariates, and not as a trend or a change."
        )
    sequences = groups.owned.sequences
    actions = _used_actions(sequences)
    tally = _among(edge_tally(groups.owned, weight), sequences, actions)
    drawer = Drawer(_draws(draws, len(actions), 2), len(tally.whole), np.random.default_rng(seed))
    pairings = (Pairing(groups, *pair) for pair in combinations(range(len(groups.names)), 2))
    tables = [
        _between(tally, actions, one, drawer) for one in pairings if len(tally.whole) and not one.is_small
    ]
    if not tables:
        raise LearnmapError(f"A test needs two groups of {fewest_to_test(groups)} learners with transitions.")
    return CentralityComparison(_corrected(pd.concat(tables, ignore_index=True)), drawer.draws, seed)


def _between(tally: Tally, actions: list[str], pairing: Pairing, drawer: Drawer) -> pd.DataFrame:
    groups, columns = pairing.grouping, pairing.sides
    sides, size = [EdgeMaps(tally.of(one), actions) for one in columns], len(columns[0])
    values = [one.centralities(np.nan_to_num(one.tally.shares())[:, None])[..., 0] for one in sides]
    for value, side in zip(values, sides, strict=True):
        value[1, side.tally.totals.sum(axis=1) == 0] = np.nan  # no exits is no data
    difference = values[0] - values[1]

    resamples = drawer.resamples(size)
    others = resamples if groups.paired else drawer.resamples(len(columns[1]))
    apart = sides[0].drawn(resamples, drawer.rng) - sides[1].drawn(others, drawer.rng)
    learners = sum(side.effective_learners for side in sides) / 2
    table = _tested({"action": np.array(actions)}, difference, _squared_error(apart, difference), learners)

    both = EdgeMaps(tally.of(np.concatenate(columns)), actions)
    dealt = drawer.swaps(size) if groups.paired else drawer.shuffles(np.arange(both.tally.learners) < size)
    chance = np.abs(both.drawn(dealt) - both.drawn(replace(dealt, weights=1 - dealt.weights)))
    as_large = (chance >= np.abs(difference)[..., None] - 1e-12).sum(axis=-1)
    permuted = (as_large + 1) / (np.isfinite(chance).sum(axis=-1) + 1)
    table = table.assign(p=np.maximum(table["p"], permuted.ravel()))
    table.insert(2, "first", values[0].ravel())
    table.insert(3, "second", values[1].ravel())
    return table.assign(first_group=groups.names[pairing.one], second_group=groups.names[pairing.other])


def _used_actions(sequences: Sequences) -> list[str]:
    used = np.flatnonzero(np.bincount(sequences.codes + 1)[1:])
    if len(used) > MOST_ACTIONS:
        raise LearnmapError(
            f"Tests of centralities take at most {MOST_ACTIONS} actions, not {len(used):,}. "
            "Choose a coarser level of actions."
        )
    if len(used) < 3:
        raise LearnmapError("Tests of centralities need at least 3 actions.")
    return [sequences.actions[code] for code in used]


def _among(tally: Tally, sequences: Sequences, actions: list[str]) -> Tally:
    """Return a tally of edges whose wholes are only these actions, which are all that occur."""
    used = pd.Index(sequences.actions).get_indexer(pd.Index(actions))
    return replace(tally, totals=tally.totals[used], whole=np.searchsorted(used, tally.whole))


def _draws(draws: int | None, actions: int, times: int = 1) -> int:
    usual = int(np.clip(times * STEPS_FOR_DRAWS / actions**3, times * FEWEST_DRAWS, times * MOST_BY_DEFAULT))
    return draws_for(usual if draws is None else draws, 1)


def _correlations(value: Floats, drawn: Floats) -> Floats:
    """Return (MEASURES, draws) over the actions that both have. Values that do not vary correlate 0."""
    known = np.isfinite(value) & np.isfinite(drawn)
    count = np.maximum(known.sum(axis=1, keepdims=True), 1)
    one, other = (np.where(known, side, 0) for side in (value, drawn))
    one, other = ((side - side.sum(axis=1, keepdims=True) / count) * known for side in (one, other))
    spread = (one**2).sum(axis=1) * (other**2).sum(axis=1)
    return (one * other).sum(axis=1) / np.sqrt(np.where(spread > 1e-30, spread, np.inf))


def _squared_error(drawn: Floats, value: Floats) -> Floats:
    """This is taken around the observed value, so it includes the bias of shortest paths in a sample."""
    errors = (drawn - value[..., None]) ** 2
    known = np.isfinite(errors).sum(axis=-1)
    return np.nansum(errors, axis=-1) / np.where(known > 1, known, np.nan)


def _tested(
    labels: dict[str, np.ndarray], difference: Floats, error: Floats, learners: float
) -> pd.DataFrame:
    """Return a row for each measure and label, with a t-test on the bootstrap's error."""
    error, difference = np.sqrt(error.ravel() * learners / (learners - 1)) + 1e-9, difference.ravel()
    margin = special.stdtrit(learners - 1, UPPER) * error
    table = {
        "measure": np.repeat(MEASURES, len(difference) // len(MEASURES)),
        **{name: np.tile(values, len(MEASURES)) for name, values in labels.items()},
        "difference": difference,
        "low": difference - margin,
        "high": difference + margin,
        "p": 2 * special.stdtr(learners - 1, -np.abs(difference) / error),
    }
    return _corrected(pd.DataFrame(table))


def _corrected(table: pd.DataFrame) -> pd.DataFrame:
    """Correct for all the tests of the table at once."""
    q, tested = np.full(len(table), np.nan), table["p"].notna().to_numpy()
    q[tested] = benjamini_hochberg(table["p"].to_numpy()[tested])
    return table.assign(q=q, significant=q <= ALPHA)
