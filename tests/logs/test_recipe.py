"""Columns, coding, filters and lengths."""

import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.logs import recipe_files


def test_two_plausible_learner_columns_are_asked_about(events):
    table = events.assign(user=[f"u{row % 7}" for row in range(len(events))])
    with pytest.raises(lm.AmbiguityError, match='--learner "student" or --learner "user"'):
        lm.read_log(table)
    assert len(lm.read_log(table, learner="USER").learners) == 7


def test_an_id_beside_a_name_is_no_question(events):
    table = events.assign(student_id=events.student.factorize()[0] + 1)
    assert lm.read_log(table).report.columns["learner"] == "student_id"


def test_an_unknown_learner_column_is_asked_about(events):
    with pytest.raises(lm.AmbiguityError, match="opiskelija"):
        lm.read_log(events.rename(columns={"student": "opiskelija"}))


def test_a_misspelt_column_lists_the_choices(events):
    with pytest.raises(lm.LearnmapError, match=r"no column “verb”.*“action”"):
        lm.read_log(events, action="verb")


def test_thousands_of_actions_get_advice():
    table = pd.DataFrame(
        {
            "user": "a",
            "time": range(3000),
            "action": [f"/page/{n}" for n in range(3000)],
            "kind": ["x", "y"] * 1500,
        }
    )
    with pytest.raises(lm.LearnmapError, match=r"“kind”.*3,000 different values"):
        lm.read_log(table)
    assert lm.read_log(
        table, coding=lm.Coding(rules=(lm.Rule("action", "starts with", "/PAGE", "page"),))
    ).actions == ("page",)


CODING = lm.Coding(
    rules=(lm.Rule("place", "is", "lab", "experiment"), lm.Rule("place", "contains", "l", "other")),
    rename=(lm.Rename("skim", "read"),),
    drop=("idle",),
    collapse_repeats=True,
)
TABLE = pd.DataFrame(
    {
        "user": "a",
        "time": [0, 600, 1200, 1300, 1800, 1900, 2000],
        "action": ["read", "skim", "read", "idle", "quiz", "quiz", "quiz"],
        "place": ["home"] * 5 + ["Lab", "library"],
    }
)


def test_coding_and_its_file(write, cli_json):
    sessions = lm.read_log(TABLE, coding=CODING).sessions()
    assert sessions.to_lists() == [["read", "quiz", "experiment", "other"]]
    assert sessions.report.dropped == {"an action that you dropped": 1, "a repeat of the action before": 2}
    facts = cli_json(
        "inspect",
        write("log.csv", TABLE.to_csv()),
        "--coding",
        write("coding.toml", recipe_files.to_toml(CODING)),
    )
    assert (facts["actions"], facts["events"]) == (["experiment", "other", "quiz", "read"], 4)


def test_options_win_over_the_recipe_file(write, cli_json):
    log, recipe = write("log.csv", TABLE.to_csv()), write("recipe.toml", 'gap = "5min"\nmax_length = 2\n')
    assert cli_json("inspect", log, "--recipe", recipe)["sequences"] == 4
    assert cli_json("inspect", log, "--recipe", recipe, "--gap", "none")["events"] == 2


@pytest.mark.parametrize("text", ["gapp = '5min'", "min_length = 'many'", "[coding]\nlevle = 'x'", "gap = "])
def test_a_bad_recipe_is_not_ignored(write, text):
    with pytest.raises(lm.LearnmapError, match="recipe"):
        lm.read_log(TABLE, recipe=write("recipe.toml", text))


def test_filters(events):
    log = lm.read_log(events.assign(age=events.student.str.len(), form=events.student.str[-1]))
    day = log.filter(start="2021-03-01", end="2021-03-01")
    assert len(day.events) == (events.time.dt.strftime("%F") == "2021-03-01").sum()
    assert day.actions == log.actions
    assert set(log.filter(attributes=[{"column": "age", "low": 4}]).events.learner) == {"Chloé", "Émile"}
    assert set(
        log.filter(learners=["Bo", "Ana"], attributes=[{"column": "form", "values": ["o"]}]).events.learner
    ) == {"Bo"}
    with pytest.raises(lm.LearnmapError, match="No event passes"):
        log.filter(start="2030-01-01")


def test_an_empty_column_of_learners_is_not_one_learner():
    with pytest.raises(lm.AmbiguityError, match="“student” is empty"):
        lm.read_log(pd.DataFrame({"student": None, "step": [1, 2, 3], "action": ["a", "b", "a"]}))


def test_a_curly_apostrophe_makes_no_second_learner():
    names = ["Zoë O'Neil-Ek", "Zoë O’Neil–Ek", "Zoë O'Neil-Ek"]
    log = lm.read_log(pd.DataFrame({"student": names, "step": [1, 2, 3], "action": "a"}))
    assert list(log.learners.index) == names[:1]
