import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import learnmap as lm
from learnmap.pipelines.logs.demo.course import demo_tables
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Coding, Recipe
from learnmap.pipelines.privacy.pseudonyms import pseudonymise, pseudonyms

PEOPLE = ["Ana Quill", "Bo Xerxes", "Cyd Yarrow", "王小明"]


def everything_in(log):
    frames = [log.events, log.learners.reset_index(), log.identities, log.report.table]
    cells = {str(one) for frame in frames for name in frame for one in (name, *frame[name].unique())}
    unused = {
        one
        for frame in frames
        for name in frame.select_dtypes("category")
        for one in frame[name].cat.categories
    }
    return "\n".join([*cells, *unused, repr(log.report), repr(log.recipe)])


@pytest.mark.parametrize("level", [None, "resource"])
def test_a_moodle_log_keeps_its_numbers_and_loses_its_people(level):
    log = interpret(*demo_tables(), Recipe(coding=Coding(level=level)))
    hidden = pseudonymise(log, secret="s")
    text = everything_in(hidden)
    people = [*log.learners.index, *(one.person for one in log.report.staff)]
    assert [name for name in people if name in text] == []
    assert "@" not in text
    assert "user with" not in text
    assert (np.bincount(hidden.sessions().edges) == np.bincount(log.sessions().edges)).all()
    assert hidden.report.dropped == log.report.dropped

    names = pseudonyms(log.learners.index, "s")
    assert hidden.events["learner"].cat.codes.is_monotonic_increasing
    assert (
        hidden.learners.iloc[:, 0].dropna().to_dict()
        == log.learners.iloc[:, 0].dropna().rename(names).to_dict()
    )
    one = log.learners.index[0]
    assert list(hidden.filter(learners=[names[one]]).events["time"]) == list(
        log.filter(learners=[one]).events["time"]
    )


def test_pseudonyms_follow_the_secret_and_not_the_alphabet():
    names = [f"Name {number:03}" for number in range(400)]
    given = pseudonyms(names, "one")
    assert abs(spearmanr(range(400), [int(given[name][-3:]) for name in names]).statistic) < 0.15
    assert given == pseudonyms(names[::-1], "one") != pseudonyms(names, "other")


def test_names_are_found_in_actions_and_attributes():
    actions = [
        "Read",
        "wrote to ANA",
        "wrote to Bo",
        "mail x@school.example",
        "给王小明写信",
        "saw user 17",
        "Week 3",
    ]
    events = pd.DataFrame(
        [(who, action, step, f"secret {step}") for who in PEOPLE for step, action in enumerate(actions)],
        columns=["student", "action", "step", "Remark"],
    )
    grades = pd.DataFrame(
        {
            "Name": PEOPLE,
            "Grade": [1, 2, 3, 4],
            "Arm": ["test", "test", "test", "secret"],
            "Tutor": ["Mr Zed", "Mr Zed", "Ms Oak", "Ms Oak"],
            "Sits by": ["Ana", "Ana", "Cyd", "Cyd"],
            "Card": [2020001, 2020002, 2020003, 2020004],
            "Essay": ["secret a", "secret b", "secret c", "secret d"],
        }
    )
    hidden = pseudonymise(lm.read_log(events, learners=grades))
    assert set(hidden.actions) == {"Read", "wrote to …", "wrote to … (2)", "mail …", "…", "saw …", "Week 3"}
    assert list(hidden.learners) == ["Grade", "Arm"]
    assert "secret" not in everything_in(hidden)
    assert list(hidden.events["row"]) == list(range(len(events)))


def test_free_text_as_the_action():
    events = pd.DataFrame({"user": ["a", "a"], "Description": ["my dog died", "hello"], "step": [1, 2]})
    assert pseudonymise(lm.read_log(events, action="Description")).actions == ("Action 1", "Action 2")


def test_people_who_never_act_are_known_from_the_other_columns_and_the_gradebook():
    hidden = {
        "Feedback for Ana Silva": "Feedback for …",  # in the gradebook, which is matched by id
        "Essay of Jose Munoz": "Essay of …",  # there with accents, and not in the log
        "Opened anasilva.pdf": "Opened ….pdf",
        "Sent draftSilva2": "Sent …",
        "Meeting with Okafor": "Meeting with …",  # a tutor
        "Reply to Lindqvist": "Reply to …",  # a recipient
        "User: Wen Zhao": "User: …",
        "Nutzer/in: Uwe Brandt": "Nutzer/in: …",
        "Call Brandt": "Call …",
        "user: logged in": "user: logged in",
        "Test of the full student": "Test of the full student",
    }
    events = pd.DataFrame(
        [(who, action, step, "Eva Lindqvist") for who in (11, 12) for step, action in enumerate(hidden)],
        columns=["user_id", "action", "step", "Recipient"],
    )
    grades = pd.DataFrame(
        [
            (11, "Ana", "Silva", "Dr Okafor", "Full", 7),
            (12, "Bo", "Ek", "Dr Okafor", "Full", 8),
            (13, "José", "Muñoz", "Dr Okafor", "Full", 9),
        ],
        columns=["user_id", "First name", "Last name", "Tutor", "Type of student", "Grade"],
    )
    log = lm.read_log(events, learners=grades)
    assert dict(zip(log.actions, pseudonymise(log).actions, strict=True)) == hidden


def test_a_pace_of_free_text_stays_behind():
    events = pd.DataFrame({"user": "a", "action": ["x", "y"], "step": [1, 2], "pace": ["Fast", "was ill"]})
    assert "pace" not in pseudonymise(lm.read_log(events)).events
    assert "pace" in pseudonymise(lm.read_log(events.assign(pace=["Fast", "Long"]))).events
