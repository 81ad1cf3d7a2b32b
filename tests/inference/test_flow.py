from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.figures.maps.markov_map import duration_text, flow_scene, markov_scene
from learnmap.pipelines.figures.maps.picture import picture_of
from learnmap.pipelines.inference.maps import replay
from learnmap.pipelines.inference.maps.flow import flow_of

HOME = "Course page"


@pytest.fixture(scope="module")
def dublin(shared):
    return lm.read_log(shared / "data/courses/dublin_log.csv.gz", year=2018).sessions()


@given(st.lists(st.lists(st.sampled_from([HOME, "Quiz", "Forum"]), min_size=1, max_size=6), max_size=8))
def test_looking_through_navigation_equals_striking_it_out(lists):
    lists = [*lists, [HOME, "Quiz"]]
    flow = flow_of(lm.sequences(lists), "through")
    rest = [kept for one in lists if (kept := [action for action in one if action != HOME])]
    model = flow.model
    assert flow.look_ins == len(lists) - len(rest)
    counts = model.counts.stack(future_stack=True)
    assert counts[counts > 0].to_dict() == Counter(step for one in rest for step in pairwise(one))
    assert model.end_counts[model.end_counts > 0].to_dict() == Counter(one[-1] for one in rest)
    assert (model.counts.sum(axis=1).to_numpy() + model.end_counts == model.frequencies).all()


def test_the_map_opens_on_the_view_that_says_most():
    star = [[HOME, "Quiz", HOME, "Forum"]] * 30 + [[HOME]] * 10
    assert flow_of(lm.sequences(star), "auto").sentence == (
        "25% of sessions open nothing but “Course page”. The others most often start with “Quiz” (100%)."
    )
    assert not flow_of(lm.sequences(star), "shown").through
    assert not flow_of(lm.sequences([[HOME, "Quiz"]] * 50), "auto").through  # nothing lies behind it
    assert not flow_of(lm.sequences([[HOME, *["Quiz", "Forum"] * 9]] * 9), "auto").through


def test_a_real_map_is_bold_where_learners_go_and_exact_as_its_clock(dublin):
    flow = flow_of(dublin, "auto")
    assert "After “Materials”, 49% leave." in flow.sentence
    assert flow.model.counts.equals(lm.markov(dublin, skip_navigation=True).counts)
    for scene in (flow_scene(flow), markov_scene(lm.markov(dublin))):
        strokes = sorted(picture_of(scene, scene.view).strokes, key=lambda one: one.edge.count)
        assert [one.width for one in strokes] == sorted(one.width for one in strokes)
        times = {edge.readings[-1].label for edge in scene.edges}
        assert "<1 min" in times
        assert not [one for one in times if one.endswith(" s") or "." in one]


def test_times_are_no_more_exact_than_the_log():
    assert [duration_text(*one) for one in [(0, 60), (30, 60), (90, 60), (0, 1), (0.25, 0), (0, 86_400)]] == [
        "<1 min", "<1 min", "2 min", "<1 s", "0.25 s", "<1 d",
    ]  # fmt: skip


def test_a_replay_plays_real_steps_on_their_days(dublin, monkeypatch):
    played = replay.replay_of(dublin)
    assert (np.diff(played.at) >= 0).all()
    assert played.at[-1] <= replay.SECONDS + 2 * replay.MOST_BEHIND
    assert (played.source < 0).sum() == played.sessions == len(dublin)
    moves = played.source >= 0
    assert (lm.markov(dublin).counts.to_numpy()[played.source[moves], played.target[moves]] > 0).all()
    starts = pd.DatetimeIndex(np.sort(dublin.times[dublin.offsets[:-1]]))
    shown = np.array(played.moments)[played.until.searchsorted(played.at[~moves] + 1e-9)]
    assert (pd.to_datetime(shown) == starts.normalize()).all()
    monkeypatch.setattr(replay, "MOST_EVENTS", 1000)
    assert 500 < len(replay.replay_of(dublin).at) <= 1000
    with pytest.raises(lm.LearnmapError, match="no times"):
        replay.replay_of(lm.sequences(["ab"]))
