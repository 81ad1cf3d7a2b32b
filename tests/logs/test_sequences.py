"""Sessions behave as a pandas user would guess."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm

LISTS = [["a", "b"], ["c"], ["b", None, "a"], ["c", "c"]]


@pytest.fixture(scope="module")
def sessions():
    grades = pd.DataFrame({"Grade": [9, 4, 8]}, ["Ada", "Bo", "Cy"])
    return lm.sequences(LISTS, learners=["Ada", "Ada", "Bo", "Cy"], attributes=grades)


@given(st.lists(st.booleans(), min_size=4, max_size=4), st.sampled_from([bool, int, float, "Int64", object]))
def test_any_kind_of_mask_selects_the_same(sessions, mask, kind):
    series = pd.Series(mask).astype(kind)
    for chosen in (series, series[::-1], series.to_numpy(), series.tolist()):
        assert list(sessions.select(chosen)) == [one for one, kept in zip(LISTS, mask, strict=True) if kept]


def test_a_mask_may_be_indexed_by_learner(sessions):
    strong = sessions.log.learners["Grade"] > 7
    assert list(sessions.select(strong[::-1])) == list(sessions[strong]) == [*LISTS[:2], LISTS[3]]
    assert list(sessions.select(strong[["Cy"]])) == LISTS[3:]


@pytest.mark.parametrize("chosen", [[0, 1, 2, 3], [0, 1], True, [1, 0, None, 1], list("abcd"), [0.5] * 4])
def test_what_is_no_mask_is_refused(sessions, chosen):
    with pytest.raises(lm.LearnmapError, match="for each of the 4 sequences"):
        sessions.select(chosen)


def test_sessions_index_as_a_list_does(sessions):
    assert [sessions[place] for place in range(-4, 4)] == LISTS * 2
    assert (list(sessions[1:3]), list(sessions[[0, -1]]), list(sessions[[]])) == (LISTS[1:3], LISTS[::3], [])
    with pytest.raises(IndexError):
        sessions[4]
    for key in ([1, 0, 1, 0], slice(None, None, -1), "action", 1.5):
        with pytest.raises(lm.LearnmapError):
            sessions[key]


def test_the_frame_has_a_row_for_each_event(sessions):
    frame = sessions.to_frame()
    assert frame.groupby("sequence")["action"].count().tolist() == [2, 1, 2, 2]
    assert frame.loc[2, ["learner", "session", "step", "action"]].tolist() == ["Ada", 2, 1, "c"]
    assert sessions[2:].to_frame().index.tolist() == [3, 4, 5, 6, 7]
    assert sessions[:0].to_frame().columns.equals(frame.columns)


@pytest.mark.parametrize("gap", [pd.Timedelta("15min"), timedelta(seconds=900), np.timedelta64(15, "m")])
def test_a_gap_may_be_a_timedelta(gap):
    times = pd.Timestamp("2025-01-06") + pd.to_timedelta([0, 15, 31, 32], "min")
    log = lm.read_log(pd.DataFrame({"user": "Ada", "action": list("abab"), "time": times}))
    cut = log.sessions(gap=gap)
    assert (cut.lengths.tolist(), cut.cut.gap) == ([2, 2], "15min")
    assert lm.read_log(log.events[["learner", "action", "time"]], gap=gap).recipe.gap == "15min"
    for wrong in (gap * 0, -gap, 15):
        with pytest.raises(lm.LearnmapError, match="not a session gap"):
            log.sessions(gap=wrong)
