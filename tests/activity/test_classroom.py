"""A live class without a server: what is posted, and that its labels are a batch run's."""

import json
import time
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.activity.growing_log import GrowingLog
from learnmap.pipelines.activity.live.board import board_at
from learnmap.pipelines.activity.live.classroom import RECIPE, Classroom, FullError, events_table
from learnmap.pipelines.activity.live.events import event_from, read_events
from learnmap.pipelines.activity.live.history import Labelling
from learnmap.pipelines.activity.live.playing import as_written, in_time, posted_events
from learnmap.pipelines.activity.rules import read_rules

NOW = 1_760_000_000.0


def classroom():
    return Classroom(Labelling(read_rules("robot"), {"Code run": "CR"}, lm.Prompts(), None))


def receive(room, fields, now=NOW):
    event = event_from(fields, now)
    room.add(new := room.unseen([event]))
    return room.answer(event, repeated=not new)


def assert_as_in_a_batch(room):
    labels = lm.activity(lm.read_log(events_table(room.histories.values()), recipe=RECIPE))
    said = lm.prompts_for(labels)
    batch = [
        (one.learner.lower(), one.state, one.reason, said.get(one.Index))
        for one in labels.events.itertuples()
    ]
    live = [
        (learner.lower(), *entry.label[:3])
        for learner, history in room.histories.items()
        for entry in history.labelled()
        if entry.label
    ]
    assert sorted(live, key=lambda one: one[0]) == sorted(batch, key=lambda one: one[0])


@pytest.mark.parametrize("lateness", [0, 8, 400])
def test_however_events_arrive_their_labels_are_those_of_a_batch_run(lateness):
    random, room, second = Random(lateness), classroom(), NOW - 200_000
    events = []
    for number in range(500):
        second += random.choice([0, 0, 3, 20, 61, 130, 400, 1_000 * (number % 50 == 0)])
        action = random.choice(
            ["Block add", "Block remove", "block add", "Code run", "Block update", "Waves"]
        )
        fields = {"learner": random.choice(["Ada", "ada", "Bo"]), "action": action, "time": second}
        outcome = (
            {"outcome": random.random() < 0.2, "exercise": number // 100} if action == "Code run" else {}
        )
        events.append(fields | outcome | {"id": number})
    sent = [*enumerate(events), *random.sample(list(enumerate(events)), 100)]
    sent.sort(key=lambda pair: pair[0] + lateness * random.random())
    answers = [receive(room, fields) for _, fields in sent]
    assert (len(room), len(room.histories), sum(one.repeated for one in answers)) == (500, 2, 100)
    assert any(one.late for one in answers) == bool(lateness)
    assert not any(one.prompt for one in answers if one.late)
    assert_as_in_a_batch(room)


def test_a_slightly_late_event_does_not_label_the_whole_lesson_again(monkeypatch):
    room = classroom()
    for second in range(2_000):
        receive(room, {"learner": "Ada", "action": "Code run", "time": NOW - 3_000 + second})
    labelled, label = [], room.tracker.label
    monkeypatch.setattr(room.tracker, "label", lambda *given: labelled.append(given) or label(*given))
    assert receive(room, {"learner": "Ada", "action": "Block add", "time": NOW - 1_100.5}).late
    assert_as_in_a_batch(room)
    assert 100 < len(labelled) <= 165


def test_what_counts_as_a_repeat():
    room, run = classroom(), {"learner": "Ada", "action": "Code run"}
    for fields, repeated in [
        (run, False),
        (run, False),
        (run | {"id": 1}, False),
        (run | {"id": "1"}, True),
        (run | {"id": 1, "learner": "Bo"}, False),
        (run | {"id": 1, "action": "Block add"}, False),
        (run | {"time": "2025-07-07T12:30:00+02:00"}, False),
        (run | {"time": "2025-07-07 10:30", "sent": NOW}, True),
        (run | {"time": 1_751_884_200_000}, True),
        (run | {"time": 1_751_884_200, "id": 2}, False),
    ]:
        assert receive(room, fields).repeated == repeated, fields


def test_a_full_class_refuses_only_what_is_new():
    room = classroom()
    events = [event_from({"learner": number, "action": "CR", "id": 1}, NOW) for number in range(201)]
    room.add(room.unseen(events[:200]))
    assert room.unseen(events[:200], most=200) == []
    with pytest.raises(FullError, match="200 learners"):
        room.unseen(events)


def test_a_statement_gives_the_event_that_the_reader_of_files_finds(tmp_path):
    actors = [{"mbox": "mailto:ada@example.org", "name": "Ada"}, {"account": {"name": "7"}}, {"name": "Cy"}]
    statements = [
        {
            "id": f"s{number}",
            "actor": actor,
            "verb": {"id": f"http://example.org/verbs/{verb}"},
            "object": {"id": "http://example.org/maze", "definition": {"name": {"en": "Maze"}} | kind},
            "result": {"success": False},
            "timestamp": f"2025-07-07T10:0{number}:00.250+01:00",
        }
        for number, (actor, verb, kind) in enumerate(
            zip(
                actors,
                ["ran", "code-run", "added"],
                [{"type": "x/program"}, {}, {"type": "x#block"}],
                strict=True,
            )
        )
    ]
    (path := tmp_path / "statements.json").write_text(json.dumps(statements))
    events, _ = read_events(path.read_bytes(), NOW)
    read = lm.read_log(path).events.sort_values("time")
    assert [(one.learner, one.action, pd.Timestamp(one.time, unit="us")) for one in events] == list(
        zip(read["learner"], read["action"], read["time"], strict=True)
    )
    assert (events[0].outcome, events[0].exercise) == ("incorrect", "Maze")


SCALARS = st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.datetimes().map(str)
KEYS = ["id", "name", "mbox", "account", "definition", "type", "success"]
ANYTHING = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
)
SOUND = [{"learner": "Ada", "action": "CR"}, {"actor": {"name": "Ada"}, "verb": {"id": "x/code-run"}}]
FIELDS = [
    "learner",
    "action",
    "time",
    "sent",
    "outcome",
    "exercise",
    "id",
    "actor",
    "verb",
    "object",
    "result",
]
BENT = st.builds(
    dict.__or__,
    st.sampled_from(SOUND),
    st.dictionaries(st.sampled_from([*FIELDS, "timestamp"]), ANYTHING, max_size=2),
)


@settings(max_examples=15)
@given(st.lists(BENT, min_size=8, max_size=8))
def test_whatever_is_accepted_becomes_a_row_of_the_project(posted):
    room = classroom()
    for fields in [SOUND[0], *posted]:
        try:
            events, _ = read_events(json.dumps(fields).encode(), NOW)
        except lm.LearnmapError:
            continue
        room.add(room.unseen(events))
    board_at(room, NOW)
    assert len(lm.read_log(events_table(room.histories.values()), recipe=RECIPE).events) == len(room)


def test_the_board_goes_by_arrival_since_clocks_of_robots_disagree():
    room = classroom()
    receive(room, {"learner": "Wrong clock", "action": "Code run", "time": "2001-01-01T00:00"})
    receive(room, {"learner": "Waited", "action": "Code run", "time": NOW - 5_400, "sent": NOW - 5_000})
    receive(room, {"learner": "Unknown", "action": "Waves"})
    board = board_at(room, NOW + 2)
    assert {tile.learner: tile.standing.quiet for tile in board.tiles} == {
        "Wrong clock": 2,
        "Waited": 402,
        "Unknown": 2,
    }
    assert board.unmapped == ["Waves"]


def test_playing_keeps_the_pace_but_shortens_breaks(monkeypatch):
    table = pd.DataFrame({"learner": "Ada", "action": "CR", "seconds": [0, 0, 10, 30, 90_000]})
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + seconds))
    sent = [
        (clock[0], len(batch)) for batch in in_time(posted_events(lm.read_log(table, time="seconds")), 10)
    ]
    assert sent == [(0, 2), (1, 1), (3, 1), (6, 1)]


def test_a_growing_file_sends_each_row_once(tmp_path):
    rows = [
        "learner,time,action\n",
        *(f"Ada,2025-07-07 10:00:0{second},Code run\n" for second in (5, 5, 7, 1)),
    ]
    (path := tmp_path / "robot.csv").write_text("".join(rows[:3]) + rows[3][:9])
    batches = as_written(GrowingLog(path, recipe=lm.Recipe(), warn=print))
    assert [(one["time"][17:19], one["id"]) for one in next(batches)] == [("05", 1), ("05", 2)]
    path.write_text("".join(rows))
    assert [one["time"][17:19] for one in next(batches)] == ["01", "07"]
