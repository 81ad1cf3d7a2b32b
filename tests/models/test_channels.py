import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.logs.pace import pace_codes


@pytest.fixture
def timed():
    seconds = np.cumsum([0, 59, 60, 300, 301, 5, 5])
    return sequences_from_codes(
        np.array([0, 1, 0, 1, 0, 1, -1]),
        np.array([5, 2]),
        ["read", "run"],
        times=np.datetime64("2024-01-01", "us") + seconds.astype("timedelta64[s]"),
        columns=pd.DataFrame({"Tool": ["pen", "pen", None, "app", "app", "pen", "pen"]}),
    )


def test_pace(timed):
    assert pace_codes(timed).tolist() == [-1, 0, 1, 1, 2, -1, 0]
    assert pace_codes(timed, ("5s", "1min")).tolist() == [-1, 1, 1, 2, 2, -1, 1]


def test_separate_channels(timed):
    fit = lm.fit(timed, states=1, channels=["action", "pace", "tool"])
    assert fit.model.emissions(channel="pace").iloc[0].to_dict() == pytest.approx(
        {"Fast": 0.4, "Regular": 0.4, "Long": 0.2}
    )
    assert fit.n == pytest.approx((6 + 5 + 6) / 3)


def test_combining_keeps_first_actions(timed):
    fit = lm.fit(timed, channels=["action", "pace"], combine=True)
    assert fit.n == 6
    assert fit.model.initial().round(6).loc[lambda chance: chance > 0].to_dict() == {
        "read + First": 0.5,
        "run + First": 0.5,
    }


@pytest.mark.parametrize("options", [{"states": 2}, {"clusters": 2, "combine": True}])
def test_simulated_channels_can_be_scored(timed, options):
    model = lm.fit(timed, channels=["action", "pace", "tool"], **options).model
    scored = lm.model_from_json(model.to_json()).score(model.simulate([6] * 5))
    assert scored.n == 30
    assert scored.loglik > -200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"channels": ["action", "pace"]}, "combine"),
        ({"states": 2, "channels": "learner"}, "no column “learner”"),
        ({"states": 2, "channels": ["action", "Action"]}, "only once"),
        ({"states": 2, "channels": "pace", "pace": ("5min", "1min")}, "two limits"),
    ],
)
def test_mistakes_are_explained(timed, options, message):
    with pytest.raises(lm.LearnmapError, match=message):
        lm.fit(timed, **options)


def test_a_log_without_times_has_no_pace():
    with pytest.raises(lm.LearnmapError, match="no times"):
        lm.fit(lm.sequences(["ab"]), states=2, channels="pace")


def test_a_column_of_names_is_no_channel(timed):
    timed.log.events["Full name"] = ["Ada"] * 5 + ["Bo"] * 2
    with pytest.raises(lm.LearnmapError, match="tells learners apart"):
        lm.fit(timed, states=2, channels=["action", "Full name"])
