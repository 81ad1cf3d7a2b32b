import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.logs.demo.camp import SCRIPT
from tests.activity.logs import written

LATER = "D +200 D +200 D D"  # an opening that takes the session past its early part
CASES = {
    "Forethought": (
        ["SA VS VE BA", "BA +50 SA +50 CR"],
        [f"{LATER} SA VS VE BA", "BA BU", "D BA", "BA BU BA BU SA", "SA CR BU"],
    ),
    "Engaged Concentration": (
        ["BA BU BA BU", f"{LATER} SA BA D BU +59 BR"],
        ["BA BU BA", "BA BU +60 BA BU", f"{LATER} BA BU VS BA BU"],
    ),
    "Monitoring and Testing": (
        ["CR", f"{LATER} BA CR", "CR D CR", "CR D", f"{LATER} +400 CR"],
        [f"{LATER} CR +16 D"],
    ),
    "Reflect and Repair": (
        ["CR BU", "CR D BR", "CR SR +100 BU"],
        [f"{LATER} CR BA", f"{LATER} CR BA BU", "CR +200 BU +200 BU", "CR BU BU BU BU BU"],
    ),
    "Wheel Spinning": (
        [
            "SA +70 SR SA +90 SR",
            "BA CR +80 BR BA CR BR BA CR",
            "BU +70 CR +70 BU +70 CR BU CR",
            "BU +70 BU +70 BU +70 BU BU",
        ],
        ["SA SR SA SR", "SA +70 SR +70 SA", "BA +70 BR +70 BA +70 BA", "BU CR BU +70 CR BU CR"],
    ),
    "Mind Wandering": (
        ["BA +301 SA", "BA +100 VS +100 SR", "BA +400 SA +400 CR"],
        ["BA +300 BA", "BA +100 BU +100 BR", "BA VS +100 SR", "BA +100 BU +100 CR"],
    ),
    "Acting": (["BA", f"{LATER} VS VE"], ["CR"]),
}


@pytest.mark.parametrize("state", CASES)
def test_what_matches_and_what_nearly_does(state):
    matches, near_misses = CASES[state]
    for session in matches + near_misses:
        found = lm.activity(written(session)).events["state"].iloc[-1]
        assert (found == state) == (session in matches), (session, found)


def test_the_camp_looks_like_the_papers(camp, camp_labels):
    assert (len(camp.learners), len(camp_labels.sessions)) == (14, 56)
    assert 2_700 < len(camp.events) < 3_300
    assert set(camp.events["time"].dt.hour) == {10}
    paces = camp_labels.events["pace"].value_counts(normalize=True, sort=False)
    assert paces.tolist() == pytest.approx([0.93, 0.05, 0.02], abs=0.005)


@pytest.mark.parametrize("seed", [0, 11, 12])
def test_scripted_behaviours_are_mostly_recovered(seed):
    labels = lm.activity(lm.demo_camp(seed))
    scripted = labels.sessions.log.events[SCRIPT].astype("str")
    table = pd.crosstab(scripted, labels.events["state"].astype("str"))
    assert (scripted == labels.events["state"].astype("str")).mean() > 0.75
    assert table.idxmax(axis="columns").tolist() == table.index.tolist()


def log_of(actions, **columns):
    frame = pd.DataFrame(
        {"learner": "a", "action": actions, "time": [101.5 + 40 * n for n in range(len(actions))]}
    )
    return lm.read_log(frame.assign(**columns), learner="learner", action="action", time="time")


def test_actions_are_known_by_code_or_name_and_others_end_no_pause():
    labels = lm.activity(log_of(["ba", "mouse moved", "Block_Update", "Sensor addition", "run code"]))
    assert labels.events["action"].tolist() == ["BA", "BU", "SA", "CR"]
    assert labels.events["pace"].tolist()[1:] == ["Regular", "Fast", "Fast"]
    assert labels.sessions.report.dropped == {"not one of the nine robot actions": 1}


def test_a_column_of_paces_replaces_the_times():
    labels = lm.activity(log_of(["BA", "SA", "BU"], pace=["Fast", "long", "2"]))
    assert labels.events["pace"].tolist()[1:] == ["Long", "Regular"]


def test_other_logs_need_a_mapping_or_rules_of_their_own():
    log = log_of(["A", "B", "C", "D"])
    with pytest.raises(lm.LearnmapError, match="not a robot log"):
        lm.activity(log)
    with pytest.raises(lm.LearnmapError, match="“jump”"):
        lm.activity(log, mapping={"A": "jump"})
    mapped = lm.activity(log, mapping={"A": "Code run", "B": "BU", "D": ""})
    assert mapped.events["state"].tolist() == ["Monitoring and Testing", "Reflect and Repair"]
    own = lm.parse_rules('[[rule]]\nlabel = "x"\nreason = "y"\npattern = "A B"')
    assert lm.activity(log, rules=own).codes.tolist() == [1, 0, 1, 1]


def test_justhink_teams_mostly_build_but_team_31_goes_round_in_circles(shared):
    labels = lm.activity(lm.read_log(shared / "data/robot/justhink_logs.zip"))
    events = labels.events
    assert events["learner"].nunique() == 39 and not labels.notes
    assert labels.shares.idxmax() == "Engaged Concentration"
    assert set(events["state"][events["learner"] == "31"].iloc[20:32]) == {"Wheel Spinning"}
    at_the_end = lm.class_board(labels).at(2153.1)["standing"].value_counts()
    assert at_the_end.to_dict() == {"quiet": 27, "finished": 5, "stuck": 1}


def test_itap_failures_stay_runs_and_its_minutes_are_too_coarse(shared):
    log = lm.read_log(shared / "data/other/progsnap2_itap.csv")
    labels = lm.activity(log)
    assert len(labels.codes) == len(log.events)
    assert "too coarse for pace" in labels.notes[0]
    # This learner asks for hints on one problem, and then fails it again and again.
    assert labels.events["action"].tolist()[:10] == ["CR", "CR", *["D"] * 6, "CR", "CR"]
    assert labels.shares[["Monitoring and Testing", "Reflect and Repair", "Wheel Spinning"]].min() > 0.1
    earlier = lm.activity(log, rules="robot-1", mapping={"Submit (incorrect), code changed": "BU"})
    assert earlier.events["action"].tolist()[8:10] == ["BU", "BU"]
