from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import learnmap as lm
from learnmap.pipelines.inference.outcomes.measures import measures_of
from learnmap.pipelines.inference.outcomes.outcome import outcome_in
from learnmap.pipelines.inference.outcomes.outcomes import outcomes_of


@pytest.fixture(scope="module")
def dublin(shared):
    folder = shared / "data/courses"
    return lm.read_log(
        folder / "dublin_log.csv.gz", learners=folder / "dublin_grades.csv", year=2018
    ).sessions()


def with_columns(sessions, **columns):
    return replace(sessions, log=replace(sessions.log, learners=sessions.log.learners.assign(**columns)))


def test_measures_and_correlations_equal_plain_counts_and_scipy(dublin):
    found, events = outcomes_of(dublin, None), dublin.log.events
    days = events["time"].dt.normalize().groupby(events["learner"], observed=True)
    assert found.table["Active days"].tolist() == days.nunique().tolist()
    assert found.table["Clicks"].tolist() == days.size().tolist()
    for name, row in found.measures.iterrows():
        expected = stats.spearmanr(*found.pairs(name).round(10).to_numpy().T)
        assert (row["rho"], row["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert found.measures["q"].to_numpy() == pytest.approx(stats.false_discovery_control(found.measures["p"]))
    assert found.measures.loc["Active days", "rho"] == pytest.approx(0.54, abs=0.005)
    assert found.sentences[0].startswith("“Overall” rises most with work handed in (correlation 0.77).")
    assert found.order.amount > 0.4 and found.order.low < 0


def test_an_adjusted_correlation_is_the_partial_one(dublin):
    found = outcomes_of(dublin, "Overall", adjust=["activity"])
    assert "Clicks" not in found.measures.index
    pairs, held = found.pairs("Active days").rank(), found.table["Clicks"].rank()
    r = np.corrcoef([pairs["value"], pairs["outcome"], held])
    partial = (r[0, 1] - r[0, 2] * r[1, 2]) / np.sqrt((1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2))
    assert found.measures.loc["Active days", "rho"] == pytest.approx(partial)


def simulated(rng, *, by_order):
    """All use three actions equally often, some clockwise and some the other way round."""
    rows, turn, amount = [], rng.uniform(0.1, 0.9, 80), rng.integers(30, 120, 80)
    for learner in range(80):
        steps = np.where(rng.random(amount[learner]) < turn[learner], 1, 2).cumsum() % 3
        rows += [(f"L{learner:02}", "abc"[code], step) for step, code in enumerate(steps)]
    grade = stats.zscore(amount) + by_order * stats.zscore(turn) + rng.normal(0, 0.5, 80)
    events = pd.DataFrame(rows, columns=["learner", "action", "step"])
    return with_columns(lm.read_log(events).sessions(), Grade=grade)


def test_order_adds_only_where_it_was_planted():
    rng = np.random.default_rng(0)
    assert outcomes_of(simulated(rng, by_order=1), "Grade").order.low > 0.15
    without = outcomes_of(simulated(rng, by_order=0), "Grade")
    assert without.order.amount > 0.6 and without.order.low < 0
    assert without.measures["kind"].iloc[0] == "amount"


def test_cohorts_are_ranked_apart_and_chance_is_not_a_finding():
    rng = np.random.default_rng(1)
    sessions = simulated(rng, by_order=0)
    busy = sessions.lengths > np.median(sessions.lengths)
    sessions = with_columns(sessions, Year=np.where(busy, "x", "y"), Grade=3 * busy + rng.normal(size=80))
    assert outcomes_of(sessions, "Grade").strength > 0.5
    assert outcomes_of(sessions, "Grade", within="Year").headline.startswith("None of")
    with pytest.raises(lm.LearnmapError, match="It takes 8 values of “Year”"):
        outcomes_of(sessions, "Grade", unit="Year")


@pytest.mark.parametrize(
    "levels",
    [("Fail", "PASS"), ("Withdrawn", "Fail", "Pass", "Distinction"), ("Low", "High"), ("F", "C", "B+", "A")],
)
def test_words_are_ranked_from_worst_to_best(levels):
    outcome = outcome_in(pd.DataFrame({"Final result": [*levels[::-1], None, *levels]}), None)
    assert outcome.levels == levels
    assert outcome.values.tolist()[-len(levels) :] == list(range(len(levels)))
    with pytest.raises(lm.LearnmapError, match="have no order"):
        outcome_in(pd.DataFrame({"Room": ["x", "y", "z"]}), "Room")


def test_the_command_holds_every_kind_of_measure(cli_json, shared):
    folder = shared / "data/courses"
    files = [folder / "dublin_log.csv.gz", "--learners", folder / "dublin_grades.csv", "--year", 2018]
    found = cli_json("outcomes", *files, "--by", "overall")
    assert len({one["kind"] for one in found["measures"]}) == 8
    assert all(one["low"] <= one["rho"] <= one["high"] and one["q"] >= one["p"] for one in found["measures"])
    assert len(found["learners"]) == 113


@pytest.mark.parametrize(("zone", "when"), [("", "in the morning"), ("+10:00", "from 23:00 to 6:00, UTC")])
def test_a_time_in_utc_is_not_taken_for_the_learners_own(zone, when):
    rows = [
        (f"s{one}", f"2025-03-{day:02d}T09:{minute:02d}:00{zone}", "ab"[minute])
        for one in range(10)
        for day in range(3, 5 + one)
        for minute in range(2)
    ]
    log = lm.read_log(pd.DataFrame(rows, columns=["student", "time", "action"]))
    found = {one.name: one.values for one in measures_of(log.sessions(), None)}
    assert found[f"Share of visits {when}"].tolist() == [1] * 10
    assert ("Share of visits at night" in found) == (not zone)
