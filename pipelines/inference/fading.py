"""Whose activity has fallen off, beyond the class's own trend and the usual ups and downs."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.permutation import ALPHA, benjamini_hochberg
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tallies import Floats, Positions, require_sequences
from learnmap.pipelines.inference.term.visits import visits_in
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import Result

RECENT_SHARE = 0.25  # of the class's sessions
FEWEST_RECENT_DAYS, FEWEST_EARLIER_WEEKS = 7, 3
LEFT_EARLY = 1 / 3  # of the class's sessions
MOST_KEPT = 0.5  # of the expected sessions


@dataclass(frozen=True, eq=False, repr=False)
class Fading(Result):
    """This result says whose activity has fallen off `since` a day.

    `table` has a row for each learner with an `earlier` session: their `recent` sessions, the number
    `expected`, their `last seen` day, `p`, `q` and whether they have `fallen off`. The surest come first.
    """

    since: date
    table: pd.DataFrame

    @property
    def learners(self) -> pd.DataFrame:
        """Return the rows of `table` for the learners who have fallen off."""
        return self.table[self.table["fallen off"]].drop(columns="fallen off")

    def __repr__(self) -> str:
        return f"<{len(self.learners):,} of {len(self.table):,} learners have fallen off since {self.since}>"


def fading(sequences: Sequences) -> Fading:
    """Test each learner's share of sessions in the recent part of the log against the class's share.

    Sessions come in bursts, so the test is beta-binomial, with the spread of the earlier weeks. Someone
    who missed the last two thirds of the class's sessions has too little past for a test, and needs none.
    Only the latest cohort is looked at. To learn whom to talk to, use `attention`.
    """
    from scipy.stats import betabinom

    if require_sequences(sequences).log.clock != "calendar":
        raise LearnmapError("This log has no dates, so it cannot show whose activity has fallen off.")
    sequences = sequences.select(np.isin(sequences.learner, visits_in(sequences.log).cohorts[-1].members))
    days = sequences.times[sequences.offsets[:-1]].astype("datetime64[D]").astype(np.int64)
    since = int(
        min(np.quantile(days, 1 - RECENT_SHARE, method="higher"), days.max() - FEWEST_RECENT_DAYS + 1)
    )
    learners, owner = np.unique(sequences.learner, return_inverse=True)
    before = days < since
    weeks, week = np.unique((since - 1 - days[before]) // 7, return_inverse=True)
    earlier = np.bincount(owner[before], minlength=len(learners))
    tested = earlier > 0
    if len(weeks) < FEWEST_EARLIER_WEEKS or tested.sum() < FEWEST_LEARNERS:
        raise LearnmapError(
            f"It takes {FEWEST_LEARNERS} learners and {FEWEST_EARLIER_WEEKS + 1} weeks of sessions "
            "to tell whose activity has fallen off."
        )
    spread = _dispersion(np.unique(owner[before], return_inverse=True)[1], week)
    earlier, total = earlier[tested], np.bincount(owner)[tested]
    recent = total - earlier
    share = max(recent.sum(), 0.5) / total.sum()
    weight = total / (spread - 1)
    # scipy's own cdf takes the learners one at a time.
    who = np.repeat(np.arange(len(recent)), recent + 1)
    as_few = np.arange(len(who)) - who.searchsorted(who)
    chances = betabinom.pmf(as_few, total[who], share * weight[who], (1 - share) * weight[who])
    last = days[np.flatnonzero(np.diff(owner, append=-1))][tested]
    left_early = np.sort(days).searchsorted(last, "right") <= LEFT_EARLY * len(days)
    p = np.minimum(np.bincount(who, chances), 1)
    q, expected = benjamini_hochberg(p), earlier * share / (1 - share)
    names = sequences.log.learners.index[learners[tested]].rename("learner")
    table = pd.DataFrame(
        {
            "earlier": earlier,
            "recent": recent,
            "expected": expected,
            "last seen": last.astype("datetime64[D]"),
            "p": p,
            "q": q,
            "fallen off": ((q <= ALPHA) & (recent <= MOST_KEPT * expected)) | left_early,
        },
        names,
    )
    return Fading(np.datetime64(since, "D").item(), table.sort_values("p", kind="stable"))


def _dispersion(owner: Positions, week: Positions) -> Floats:
    """How many times a Poisson's variance each learner's weeks have: their own or the class's, if larger.

    Weeks count backwards. A learner's own stop at their last active one, or leaving would excuse itself.
    """
    per_learner, per_week = np.bincount(owner), np.bincount(week) / len(owner)
    cells, counts = np.unique(owner * np.int64(len(per_week)) + week, return_counts=True)
    who, when = np.divmod(cells, len(per_week))
    # Pearson's sums without their empty cells, of which a long log has many.
    squares = np.bincount(who, counts**2 / (per_learner[who] * per_week[when]))
    pooled = np.average(squares - per_learner, weights=per_learner) / (len(per_week) - 1)
    latest = when[np.flatnonzero(np.diff(who, prepend=-1))]
    until_then = per_week[::-1].cumsum()[::-1][latest]
    own = (squares * until_then - per_learner) / np.maximum(len(per_week) - latest - 1, 1)
    return np.maximum(own, max(pooled * len(own) / (len(own) - 1), 1.001))
