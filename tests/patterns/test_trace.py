import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.logs.from_lists import sequences_from_codes
from learnmap.pipelines.patterns.inputs import Pace, pack
from learnmap.pipelines.patterns.trace import trace_of

LISTS = st.lists(st.lists(st.sampled_from("abc"), min_size=2, max_size=50), min_size=1, max_size=6)


def keystrokes(**coding):
    seconds = [0, 2, 4, 604, 610, 615, 5_000, 5_007, 5_009]
    frame = pd.DataFrame(
        {
            "learner": "Ann",
            "time": pd.Timestamp("2025-01-06 09:00") + pd.to_timedelta(seconds, "s"),
            "action": ["key", "key", "key", "key", "scroll", "scroll", "click", "key", "key"],
        }
    )
    return lm.read_log(frame, coding=coding).sessions()


def plain(lists):
    return trace_of(lm.sequences(lists, actions=list("abc")), idle=300, merge_repeats=False)


@pytest.mark.parametrize(("coding", "merge"), [({"collapse_repeats": True}, None), ({}, True)])
def test_repeats_merge_with_idle_time_capped_and_the_last_duration_unknown(coding, merge):
    trace = trace_of(keystrokes(**coding), idle=60, merge_repeats=merge)
    assert trace.sequences.to_lists() == [["key", "scroll"], ["click", "key"]]
    np.testing.assert_array_equal(trace.seconds, [2 + 2 + 60 + 6, np.nan, 7, np.nan])


def test_repeats_merge_unasked_only_in_a_raw_trace():
    def merged(actions):
        return trace_of(lm.sequences([list(actions)]), idle=60, merge_repeats=None).sequences.to_lists()

    assert merged("aaaaaaabbbbbb") == [list("ab")]
    assert merged("aabba") == [list("aabba")]


def test_a_missing_action_ends_a_sequence_and_steps_have_no_durations():
    trace = plain([["a", "b", None, "c", "a"]])
    assert trace.sequences.to_lists() == [["a", "b"], ["c", "a"]]
    assert np.isnan(trace.seconds).all()


def test_an_unknown_duration_is_not_taken_for_a_short_one():
    pace = Pace.learnt(np.zeros(3, int), np.array([10.0, 100, np.nan]), 1)
    unknown, instant, long = pace.of(np.zeros(3, int), np.array([np.nan, 0, 100]))
    assert instant < unknown == 0 < long


@given(LISTS, st.integers(2, 9))
def test_stretches_hold_each_action_once_and_no_window_crosses_a_session(lists, window):
    trace = plain(lists)
    session = np.repeat(np.arange(len(lists)), trace.sequences.lengths)
    stretches, sliding = trace.stretches(window), trace.sliding(window, 1_000, np.random.default_rng(0))
    position, inside = stretches.grid()
    assert position[inside].tolist() == list(range(len(session)))
    assert stretches.length.max() < 1.5 * window
    assert len(sliding) == sum(max(len(one) - window + 1, 0) for one in lists)
    for windows in (stretches, sliding):
        assert (session[windows.start] == session[windows.start + windows.length - 1]).all()


@given(LISTS, st.integers(1, 5))
def test_packing_predicts_every_step_of_every_sequence_once(lists, lanes):
    trace = plain(lists)
    runs, _ = pack(trace, np.zeros(len(trace.seconds), np.float32), np.arange(len(lists)), lanes)
    action, _, opens, target = (np.concatenate(part).T.ravel() for part in zip(*runs, strict=True))
    read = []
    for now, first, following in zip(action, opens, target, strict=True):
        if first:
            read.append(["abc"[now]])
        if following >= 0:
            assert read[-1][-1] == "abc"[now]
            read[-1].append("abc"[following])
    assert read == lists


@given(st.integers(1, 39), st.integers(0, 1_000))
def test_no_input_holds_the_identity_or_the_duration_of_the_action_being_predicted(predicted, seed):
    rng = np.random.default_rng(seed)
    codes, pauses = rng.integers(3, size=40), rng.integers(1, 90, 40)
    other_codes, other_pauses = codes.copy(), pauses.copy()
    other_codes[predicted:] = (codes[predicted:] + 1) % 3
    other_pauses[predicted:] += 100

    def steps(codes, pauses):
        times = np.datetime64("2025-01-06", "us") + (pauses.cumsum() - pauses).astype("m8[s]")
        sessions = sequences_from_codes(codes, np.array([40]), list("abc"), times=times)
        trace = trace_of(sessions, idle=300, merge_repeats=False)
        runs, _ = pack(trace, Pace(np.full(3, 3.0), 1.0).of(codes, trace.seconds), np.array([0]), 1)
        return [np.concatenate(part)[:predicted, 0] for part in zip(*runs, strict=True)]

    (*inputs, target), (*other_inputs, other_target) = steps(codes, pauses), steps(other_codes, other_pauses)
    assert (target[-1], other_target[-1]) == (codes[predicted], other_codes[predicted])
    np.testing.assert_array_equal(inputs, other_inputs)


def test_only_very_long_sequences_are_cut_for_training():
    pieces = plain(["ab" * 700, "abc" * 1_100, "ca"]).in_pieces().sequences
    assert pieces.lengths.tolist() == [1_400, 1_000, 1_000, 1_300, 2]
    assert pieces.learner.tolist() == [0, 1, 1, 1, 2]
