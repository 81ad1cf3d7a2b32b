import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.activity.following import Follower
from learnmap.pipelines.activity.robot import CODES
from tests.activity.logs import timed, written

EVENTS = st.lists(
    st.tuples(
        st.sampled_from([*CODES, "BA", "BR", "BU", "CR"]), st.sampled_from([0, 3, 59, 60, 130, 300, 301])
    ),
    min_size=1,
    max_size=40,
)
SEEN = ["state", "reason", "matched_from"]


@given(EVENTS, EVENTS)
def test_later_events_never_change_an_earlier_label(earlier, later):
    before, after = (lm.activity(timed(*zip(*events, strict=True))) for events in (earlier, earlier + later))
    assert before.events[SEEN].equals(after.events[SEEN].iloc[: len(earlier)])


def test_the_tracker_agrees_with_labelling_afterwards(camp_labels):
    tracker, said = lm.Tracker(), lm.prompts_for(camp_labels)
    for event in camp_labels.events.sort_values("time", kind="stable").itertuples():
        update = tracker.update(event.action, event.time, learner=event.learner)
        assert (update.state, update.reason, update.prompt) == (
            event.state,
            event.reason,
            said.get(event.Index),
        )
        assert update.matched == event.Index - event.matched_from + 1 == len(update.events)
    assert len(said) > 100


def test_prompts_take_turns_and_cool_down():
    tracker = lm.Tracker(prompts=lm.Prompts(say={"Monitoring and Testing": ["one", "two"]}, cool_down="1min"))
    assert [tracker.update("Code run", time).prompt for time in (0, 59, 60, 61, 120)] == [
        "one",
        None,
        "two",
        None,
        "one",
    ]
    assert tracker.update("CR", 121, learner="another").prompt == "one"


def test_the_trackers_mapping_and_refusals():
    tracker = lm.Tracker(mapping={"submits": "CR", "presses": ""})
    assert tracker.update("presses", "2026-01-05 10:00") is None
    assert tracker.update("submits", "2026-01-05 10:00").events[0].action == "CR"
    assert repr(tracker).endswith("rules, following 1 learner>")
    for action, time, message in [
        ("jumps", 1, "not a robot action"),
        ("CR", "noon-ish", "not a time"),
        ("CR", None, "every event"),
    ]:
        with pytest.raises(lm.LearnmapError, match=message):
            tracker.update(action, time)


def test_following_a_file_that_grows_by_half_lines(camp, tmp_path):
    rows = camp.events.sort_values("time", kind="stable")[["learner", "time", "action"]].iloc[:120]
    text, path, followed = rows.to_csv(index=False), tmp_path / "live.csv", []
    follower = Follower(path, recipe=lm.Recipe(), warn=lambda message: None)
    for size in [0, 10, 30, 70, 110, 160, 160, 900, 2500, len(text)]:
        path.write_text(text[:size])
        followed += follower.look()
    labels = lm.activity(lm.read_log(path))
    live = pd.DataFrame(followed).sort_values("learner", kind="stable")
    later = labels.events.assign(prompt=lm.prompts_for(labels)).astype({"learner": "str"})
    later = later.sort_values("learner", kind="stable")
    for column in ("state", "reason", "prompt"):
        assert live[column].fillna("").tolist() == later[column].astype("str").fillna("").tolist()
    path.write_text("learner,time,action\n")
    with pytest.raises(lm.LearnmapError, match="rewritten"):
        list(follower.look())


def test_the_board_shows_only_the_past():
    sessions = written("SA +70 SR SA +90 SR +30 VS")
    board, times = lm.class_board(lm.activity(sessions)), sessions.times
    assert repr(board).startswith("<Class board of 1 learner")

    def at(event, seconds):
        return board.at(pd.Timestamp(times[event] + np.timedelta64(seconds, "s")))

    assert at(0, -1).empty and at(4, 901).empty
    assert at(3, -1)["needs_teacher"].tolist() == [False]
    stuck = at(3, 29).iloc[0]
    assert (stuck["state"], stuck["needs_teacher"], stuck["quiet"]) == ("Wheel Spinning", True, 29)
    assert "tricky" in stuck["prompt"]
    assert stuck["stuck_for"] == 70 + 7 + 90 + 29
    assert [at(4, seconds)["standing"].item() for seconds in (120, 121)] == ["working", "quiet"]
    assert not at(4, 600)["needs_teacher"].item()
