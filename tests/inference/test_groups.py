from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.logs.from_lists import sequences_from_codes


def graded(values):
    return lm.sequences([["a", "b"]] * len(values), attributes=pd.DataFrame({"grade": values}))


def dated(*sessions):
    learners, days = zip(*sessions, strict=True)
    times = np.repeat(np.array(days, "datetime64[us]"), 2)
    codes, lengths = np.tile([0, 1], len(days)), np.full(len(days), 2)
    return sequences_from_codes(codes, lengths, ["a", "b"], learners=learners, times=times)


def sizes(grouping):
    return [(group.name, group.size) for group in grouping.groups]


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        (None, [("grade 5 or above", 4), ("grade below 5", 4)]),
        ("25%", [("grade 7 or above", 2), ("grade below 3", 2)]),
        (2.5, [("grade 2.5 or above", 6), ("grade below 2.5", 2)]),
        (
            "quartiles",
            [
                ("grade 7 or above", 2),
                ("grade from 5 to below 7", 2),
                ("grade from 3 to below 5", 2),
                ("grade below 3", 2),
            ],
        ),
    ],
)
def test_a_number_is_cut_and_the_highest_group_comes_first(split, expected):
    grouping = lm.groups(graded([1, 2, 3, 4, 5, 6, 7, 8, None]), "grade", split=split)
    assert sizes(grouping) == expected
    assert grouping.without_value == ("8",)
    assert len(grouping.left_out) == 8 - sum(size for _, size in expected)


@given(
    st.lists(st.sampled_from([0, 1e-9, 1 / 3, 0.3334, 7.971, 7.972, 1e6]), min_size=2).filter(
        lambda x: len(set(x)) > 1
    ),
    st.sampled_from(["median", "quartiles", "10%", "50%"]),
)
def test_ties_stay_together_and_names_are_true(values, split):
    grouping = lm.groups(graded(values), "grade", split=split)
    assert pd.Series(grouping.group).groupby(values).nunique().max() == 1
    for group in grouping.groups:
        own, words = grouping.values[group.learners], group.name.split()
        assert len(own)
        if "below" in words:
            assert own.max() < float(words[-1])
        if words[1] != "below":
            assert own.min() >= float(words[2] if words[1] == "from" else words[1])


def test_levels_can_be_chosen_and_ordered():
    sessions = graded(["b", "a", "c", "a", None])
    assert sizes(lm.groups(sessions, "grade")) == [("grade a", 2), ("grade b", 1), ("grade c", 1)]
    chosen = lm.groups(sessions, "grade", levels=["c", "a"])
    assert (sizes(chosen), chosen.left_out) == ([("grade c", 1), ("grade a", 2)], ("0",))
    assert lm.groups(graded([0.0, 1.0, 1.0]), "grade").names == ("grade 1", "grade 0")


def test_learners_without_a_sequence_do_not_move_the_cut():
    sessions = graded([1, 2, 3, 4, 90, 91, 92, 93]).select(np.arange(8) < 4)
    assert sizes(lm.groups(sessions, "grade")) == [("grade 3 or above", 2), ("grade below 3", 2)]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 1], {}, "only one value"),
        ([None, None], {}, "no value"),
        ([1, 2, 3], {"split": "thirds"}, "not a split"),
        ([1, 2, 3], {"split": "60%"}, "up to 50%"),
        ([1, 2, 3], {"split": 1}, "one group empty"),
        ([1, 2, 3], {"split": "nan"}, "one group empty"),
        (["a", "b"], {"split": "median"}, "not a number"),
        (["a", "b"], {"levels": ["a", "z"]}, "No learner has “z”"),
        (list("abcdefghijklm"), {}, "at most 12"),
        ([1, 2], {"periods": "2020-01-01"}, "no dates"),
        ([1, 2], {"weight": "sessions"}, "not a weighting"),
        ([1, 2], {"draws": 5}, "draws"),
    ],
)
def test_mistakes_are_explained(values, options, message):
    with pytest.raises(lm.LearnmapError, match=message):
        lm.compare(graded(values), "grade", **options)


def test_periods_hold_only_learners_active_in_both():
    sessions = dated(("x", "2024-03-01"), ("x", "2024-03-10T23:00"), ("y", "2024-03-02"))
    grouping = lm.groups(sessions, periods="2024-03-10")
    assert sizes(grouping) == [("From 2024-03-10", 1), ("Before 2024-03-10", 1)]
    assert grouping.left_out == ("y",)
    ranges = [("2024-03-01", "2024-03-05"), (date(2024, 3, 6), date(2024, 3, 10))]
    assert lm.groups(sessions, periods=ranges).group.tolist() == [0, 1, -1]
    with pytest.raises(lm.LearnmapError, match="overlap"):
        lm.groups(sessions, periods=[ranges[0], ranges[0]])
    with pytest.raises(lm.LearnmapError, match="both periods"):
        lm.groups(sessions, periods="2025-01-01")


def test_weeks_start_on_monday_and_share_out_every_session():
    weeks = lm.weekly(
        dated(("x", "2024-03-03T23:59"), ("x", "2024-03-04"), ("y", "2024-03-10"), ("y", "2024-03-20"))
    )
    assert [(week.number, str(week.start), week.model.counts.loc["a", "b"]) for week in weeks] == [
        (1, "2024-02-26", 1),
        (2, "2024-03-04", 2),
        (4, "2024-03-18", 1),
    ]
    with pytest.raises(lm.LearnmapError, match="no weeks"):
        lm.weekly(graded([1]))
