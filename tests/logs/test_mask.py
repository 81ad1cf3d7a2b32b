from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import learnmap as lm
from learnmap.pipelines.logs.demo.course import demo_tables
from learnmap.pipelines.logs.reading import interpret
from learnmap.pipelines.logs.recipe import Coding, Recipe
from learnmap.pipelines.privacy.disclosure import Disclosure, by_default
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.privacy.pseudonyms import pseudonyms

PEOPLE = ["Ana Quill", "Bo Xerxes", "Cyd Yarrow", "王小明"]


def pseudonymise(log, *attributes, levels=()):
    return Mask(log, Disclosure(attributes=attributes, levels=levels), "s").shuffled_log


def shown_actions(actions, people=tuple(f"p{at}" for at in range(1000, 1006)), column="action", rare=()):
    rows = [(who, action) for who in people for action in actions] + [(people[0], one) for one in rare]
    events = pd.DataFrame(rows, columns=["student", column]).assign(step=range(len(rows)))
    return Mask(lm.read_log(events, action=column)).actions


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
    hidden = pseudonymise(log, log.learners.columns[0])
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
    hidden = pseudonymise(lm.read_log(events, learners=grades), "Grade", "Arm")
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
        "Opened anasilva": "Opened …",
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


@pytest.mark.parametrize(
    ("name", "label", "shown"),
    [
        ("Yu Xi", "lab_yu_xi.pdf", "lab_….pdf"),
        ("Yu Xi", "XI feedback", "… feedback"),
        ("Yu Xi", "labyuxi or yuxi", "labyuxi or …"),
        ("An Do", "How to do an essay", "How to … essay"),
        ("An Do", "An essay to do", "An essay to do"),
        ("Lê Văn Đức", "le_van_duc.docx", "….docx"),
        ("Bjørn Sæther", "bjorn saether, bjoern", "…"),
        ("Paweł Kołodziej", "kolodziej_lab", "…_lab"),
        ("Işıl Çınar", "ISIL and cinar", "… and …"),
        ("Jörg Grünwald", "gruenwald.pdf", "….pdf"),
        ("Sean D'Arcy", "darcy or D’Arcy or seandarcy", "… or … or …"),
        ("Marie-Luce Roy", "marieluce or mroy or marieluceroy2", "… or … or …"),
        ("Tom Larkin", "Larkins draft, finallarkin.pdf", "… draft, ….pdf"),
        ("Анна Белова", "Работа Анны Беловой, belova", "Работа …"),
        ("Eva von Berg", "Theorie von Bergson", "Theorie von Bergson"),
        ("Jane Page", "Page: Week 1", "Page: Week 1"),
        ("Jane Page", "Page, Jane: essay", "…: essay"),
        ("Justin Marks", "Adjusting remarks", "Adjusting remarks"),
    ],
)
def test_a_name_is_found_however_it_is_typed(name, label, shown):
    people = (name, *(f"p{at}" for at in range(1000, 1005)))
    assert shown_actions([label, "Read"], people)[label] == shown


def test_rare_free_text_is_masked_and_rare_codes_are_not():
    rare = ["sick_note.pdf", "Letter to Dr Unlisted", "https://example.org/~me", "hint", "Quiz 7"]
    shown = shown_actions(["Quiz 1", "notes.pdf"], rare=rare)
    assert {label for label in shown if shown[label] == label} == {"Quiz 1", "notes.pdf", "hint", "Quiz 7"}
    assert len(set(shown.values())) == len(shown)
    assert (
        shown_actions(["Syllabus", "Notes"], column="Document", rare=["Unlisted"])["Unlisted"]
        == "Rare action"
    )


def test_titles_that_five_share_stay_under_any_filter_and_others_go():
    log = interpret(*demo_tables(), Recipe())
    column = log.report.levels["resource"]
    events = log.events.assign(**{column: log.events[column].astype("str")})
    for count, title in ((4, "Forum: Unlisted is ill"), (5, "Forum: Questions on lab 2")):
        events.loc[events.groupby("learner").nth(count).index[:count], column] = title
    shown = Mask(replace(log, events=events)).labels(column)
    assert shown["Forum: Unlisted is ill"].startswith("Forum: …")
    assert shown["Forum: Questions on lab 2"] == "Forum: Questions on lab 2"
    one = Mask(log.filter(learners=[log.learners.index[0]]))
    assert one.labels(column) == Mask(log).labels(column)
    assert set(one.log.events[column]) <= set(one.labels(column).values())


def test_only_chosen_attributes_leave_and_their_text_only_on_request():
    events = pd.DataFrame({"student": PEOPLE * 2, "action": "Read", "step": range(8)})
    table = {
        "Name": PEOPLE,
        "Grade": [1, 2, 3, 4],
        "Exam number": [51, 52, 53, 54],
        "Led by": ["Abel", "Zed", "Zed", "Zed"],
        "Class": list("BBBA"),
        "Team": ["Team Xerxes", "Team Xerxes", "Owls", "Owls"],
    }
    log = lm.read_log(events, learners=pd.DataFrame(table))
    assert list(pseudonymise(log).learners) == []
    assert by_default(log, "Grade", "Exam number", None).attributes == ("Grade",)
    chosen = ("Led by", "Class", "Team")
    assert Mask(log, Disclosure(attributes=chosen)).log.learners.to_dict("list") == {
        "Led by": ["Group B", "Group A", "Group A", "Group A"],
        "Class": ["Group B", "Group B", "Group B", "Group A"],
        "Team": ["Group A", "Group A", "Group B", "Group B"],
    }
    shown = pseudonymise(log, "Led by", "Team", levels=("Led by", "Team")).learners
    assert set(shown.to_numpy().ravel()) == {"Abel", "Zed", "Team …", "Owls"}
