"""Logs of runs that pass or fail, unknown logs, and names that change."""

from random import Random

import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.activity.robot import CODES

MONITORING, REPAIR, STUCK = "Monitoring and Testing", "Reflect and Repair", "Wheel Spinning"
PASSES = [False] * 7 + [False, True, True, True]
EXERCISES = [*"aaaaaaa", *"bbcd"]
STATES = [MONITORING, *[REPAIR] * 4, STUCK, STUCK, MONITORING, REPAIR, MONITORING, "Engaged Concentration"]


def log_of(rows=11, settings=None, **columns):
    times = pd.Timestamp("2026-01-05 10:00:01") + pd.to_timedelta([21 * at for at in range(rows)], "s")
    return lm.read_log(pd.DataFrame({"pupil": "Ada", "time": times} | columns), **settings or {})


def written(passed, failed):
    return [passed if one else failed for one in PASSES]


@pytest.mark.parametrize(
    "columns",
    [
        {"type": "runscript", "item": EXERCISES, "success": PASSES},
        {"action": "submitCode", "Problem ID": EXERCISES, "verdict": written("Accepted", "Wrong Answer")},
        {"event": written("run_passed", "run_failed"), "level": EXERCISES},
        {"action": "execute", "task": EXERCISES, "exit_code": written(0, 2)},
        {"action": "test", "task": EXERCISES, "score": written(100, 40)},
        {"exercise": EXERCISES, "correct": written(1, 0)},
    ],
)
def test_any_log_of_runs_with_outcomes_gets_states(columns):
    assert lm.activity(log_of(**columns)).events["state"].tolist() == STATES


def test_robomind_as_it_is_dropped(shared):
    labels = lm.activity(lm.read_log(shared / "data/robot/robomind.csv"))
    assert labels.shares.max() < 0.4 and not labels.notes
    # Counted without the rules: a failure is stuck if the five runs before it failed the same exercise.
    runs = labels.sessions.log.events.assign(session=labels.events["session"])
    streak = runs[["session", "item", "success"]].astype("str").agg(" ".join, axis="columns")
    place = runs.groupby((streak != streak.shift()).cumsum()).cumcount()
    assert ((runs["success"] == "False") & (place >= 5)).equals(labels.events["state"] == STUCK)


def test_the_tracker_and_the_board_agree_with_a_batch_run():
    random, rows = Random(3), 600
    table = pd.DataFrame(
        {
            "Learner": random.choices("ab", k=rows),
            "Time": pd.Series(random.choices([5, 40, 200, 950], [60, 30, 9, 1], k=rows)).cumsum() + 0.5,
            "Action": random.choices(["CR", "D", "BA"], [30, 5, 1], k=rows),
            "Outcome": random.choices(["correct", "incorrect", None], [1, 8, 1], k=rows),
            "Exercise": random.choices(["maze", "dance", None], [20, 1, 3], k=rows),
        }
    )
    labels, tracker = lm.activity(lm.read_log(table)), lm.Tracker()
    board, order = lm.class_board(labels), table.sort_values("Learner", kind="stable").fillna("")
    for at, (learner, time, action, outcome, exercise) in enumerate(order.itertuples(index=False)):
        update = tracker.update(action, time, learner=learner, outcome=outcome, exercise=exercise)
        assert (update.state, update.reason) == labels.outcomes[labels.outcome[at]]
        (later,) = board.standings(pd.Index([at]).to_numpy(), time + 200)
        assert later.kind == ("finished" if update.solved else "quiet")
        assert later.stuck_for == (0 if update.troubled_for is None else update.troubled_for + 200)
    assert labels.shares[STUCK] > 0.1


def test_the_board_leads_with_who_has_been_stuck_longest():
    stories = {
        "Ada": (100, [0] * 6),
        "Bo": (0, [0] * 11),
        "Cy": (0, [0, 1]),
        "Di": (0, [0]),
        "Ed": (190, [0]),
    }
    rows = [
        (who, "run", start + 20 * at, one)
        for who, (start, runs) in stories.items()
        for at, one in enumerate(runs)
    ]
    log = lm.read_log(pd.DataFrame(rows, columns=["pupil", "action", "time", "passed"]))
    board = lm.class_board(lm.activity(log)).at(210)
    assert board["learner"].tolist() == ["Bo", "Ada", "Ed", "Di", "Cy"]
    assert board["standing"].tolist() == ["stuck", "stuck", "working", "quiet", "finished"]


def test_an_unknown_log_gets_a_proposal_to_confirm():
    meant = {"blockCreated": "BA", "BLOCK_DELETE": "BR", "move": "BU", "greenFlag": "CR", "plug_sensor": "SA"}
    log = log_of(7, action=[*meant, "saveProject", "stopAll"])
    assert lm.proposed_mapping(log) == meant and not any(lm.robot_mapping(log).values())
    with pytest.raises(lm.LearnmapError, match=r'(?s)^Confirm.*greenFlag = "CR"'):
        lm.activity(log)
    assert not lm.proposed_mapping(log, meant)
    assert not lm.proposed_mapping(log_of(4, action=["view page", "submit", "forum post", "video"]))


def test_one_state_for_everything_is_said_to_tell_nothing():
    (note,) = lm.activity(log_of(30, action="go"), mapping={"go": "CR"}).notes
    assert "tells nothing" in note and "which runs passed" in note


@pytest.mark.parametrize("mapping", [None, {"Block add": "BU"}])
def test_renaming_or_merging_actions_changes_no_state(mapping):
    actions = Random(1).choices(["Block add", "Block remove", "Code run", "Dialogue"], k=60)
    renames = [{"old": old, "new": "Building"} for old in ("Block add", "Block remove")]
    before, after = (log_of(60, {"coding": {"rename": one}}, action=actions) for one in ([], renames))
    assert "Building" in after.actions
    assert lm.activity(after, mapping=mapping).events.equals(lm.activity(before, mapping=mapping).events)


def test_a_renamed_state_keeps_its_prompts_and_its_call():
    rules = lm.parse_rules(lm.rules_text("robot").replace(STUCK, "Stuck"))
    labels = lm.activity(log_of(6, action="run", correct=False), rules=rules)
    silent_until_then = lm.Prompts(cool_down="1s")
    (row,) = lm.class_board(labels, silent_until_then).at("2026-01-05 10:01:46.5").itertuples()
    assert (row.state, row.needs_teacher) == ("Stuck", True) and "tricky" in row.prompt


def test_a_misspelt_action_in_a_category_is_reported(camp):
    labels = lm.activity(camp, rules=lm.parse_rules(lm.rules_text("robot").replace('"BR"]', '"BRR"]')))
    assert labels.sessions.actions == CODES
    assert labels.notes == ("“Blocks” lists “BRR”, which is not an action of this log. Did you mean “BR”?",)
