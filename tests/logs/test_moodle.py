import json

import pandas as pd
import pytest

import learnmap as lm

NOON = "14/03/21, 12:00"
LATER = "14/03/21, 12:01"


def visit(name, user, *clicks):
    return [(NOON if step < 3 else LATER, name, user, what) for step, what in enumerate(clicks)]


@pytest.fixture
def export(moodle):
    rows = visit("Ana", 11, "course", "file", "file", "quiz", "forum") + visit(
        "Bo", 12, "forum", "quiz", "course", "file"
    )
    return moodle(sorted(rows, key=lambda row: row[0]))


SESSIONS = [
    ["Course page", "Materials", "Materials", "Quiz", "Forum"],
    ["Forum", "Quiz", "Course page", "Materials"],
]


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.sort_values("User full name", kind="stable"),
        lambda table: table[::-1],
        lambda table: table[table.columns[::-1]],
        lambda table: table.drop(columns="User full name"),
        lambda table: table.assign(**{"User full name": "-"}),
        lambda table: table.assign(**{"User full name": "xxxx"}),
        lambda table: table[["Time", "Description"]],
        lambda table: table[["Time", "User full name", "Component", "Event name"]],
        lambda table: table.rename(columns=str.upper),
        lambda table: pd.concat([table.assign(Course="Statistics")["Course"], table], axis=1),
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_edited_exports_keep_the_order_within_a_minute(export, write, change, header):
    log = lm.read_log(write("log.csv", change(export).to_csv(index=False, header=header)))
    assert log.report.source == "moodle"
    assert log.sessions().to_lists() == SESSIONS


def test_json_export(export, write):
    records = export.rename(columns=lambda name: name.replace(" ", "").lower()).to_dict("records")
    assert lm.read_log(write("log.json", json.dumps([records]))).sessions().to_lists() == SESSIONS


def test_namesakes_stay_apart(moodle):
    log = lm.read_log(moodle(visit("Ana Li", 11, "course", "file") + visit("Ana Li", 12, "quiz", "forum")))
    assert list(log.learners.index) == ["Ana Li (11)", "Ana Li (12)"]


def test_an_affected_users_id_does_not_give_them_the_row(moodle):
    log = lm.read_log(
        moodle(
            [*visit("Ana", 11, "course", "file"), (LATER, "Bo", 12, "course"), (LATER, "Bo", 11, "badge")]
        ),
        keep_automatic=True,
    )
    assert log.events.groupby("learner").size().to_dict() == {"Ana": 2, "Bo": 2}


def test_rows_that_are_not_a_learners_own(moodle):
    rows = [
        *visit("Ana", 11, "course", "file"),
        (LATER, "-", 11, "quiz"),
        (LATER, "Root", -1, "graded"),
        (LATER, "Cy as Ana", 11, "quiz"),
    ]
    log = lm.read_log(moodle(rows))
    assert log.sessions().to_lists() == [["Course page", "Materials"]]
    assert sorted(log.report.dropped.values()) == [1, 2]
    assert "IP address" not in log.events


def test_teaching_events_that_learners_cause_prove_nothing(moodle):
    log = lm.read_log(
        moodle(visit("Ana", 11, "enrol", "badge", "graded", "review") + visit("Cy", 2, "enrol", "course"))
    )
    assert [(member.person, member.evidence) for member in log.report.staff] == [
        ("Cy", "enrolled other people (once)")
    ]


def test_one_stray_row_does_not_make_staff(moodle):
    assert not lm.read_log(moodle(visit("Ana", 11, "edit", *["file"] * 30))).report.staff


def test_staff_can_be_overruled(moodle):
    table = moodle(visit("Ana", 11, "course") + visit("Bo", 12, "file") + visit("Cy", 2, "edit"))
    assert list(lm.read_log(table).learners.index) == ["Ana", "Bo"]
    assert list(lm.read_log(table, staff=["12"], not_staff=["Cy"]).learners.index) == ["Ana", "Cy"]
    with pytest.raises(lm.LearnmapError, match="no one person called “Dee”"):
        lm.read_log(table, staff=["Dee"])


def test_a_date_that_does_not_exist_is_reported(moodle):
    log = lm.read_log(moodle([("31/02/21, 12:00", "Ana", 11, "quiz"), *visit("Ana", 11, "course", "file")]))
    assert str(log.first) == "2021-03-14 12:00:00"
    assert log.report.rows_left_out("a time that cannot be read or does not exist")["Time"].tolist() == [
        "31/02/21, 12:00"
    ]


def test_an_export_whose_dates_a_spreadsheet_rewrote_is_asked_about(moodle):
    with pytest.raises(lm.AmbiguityError, match="2 April 2021 or 4 February 2021"):
        lm.read_log(moodle([("2/3/2021 9:00", "Ana", 11, "quiz"), ("2/4/2021 9:00", "Ana", 11, "file")]))


def test_levels_and_entities(export):
    export["Event context"] = "Q&amp;A"
    assert lm.read_log(export, coding={"level": "resource"}).actions == ("Q&A",)
    assert "File: Course module viewed" in lm.read_log(export, coding={"level": "event"}).actions


def test_logstore(write):
    path = write(
        "logstore.csv",
        r"""id,eventname,component,edulevel,userid,relateduserid,timecreated,origin,realuserid
3,\mod_quiz\event\attempt_reviewed,mod_quiz,1,11,11,1615723200,web,NULL
2,\mod_page\event\course_module_viewed,mod_page,2,11,NULL,1615723200,web,NULL
1,\core\event\course_viewed,core,2,11,NULL,1615723200,web,NULL
4,\core\event\course_viewed,core,2,11,NULL,1615723300,web,2
5,\core\event\user_graded,core,1,-1,11,1615723300,web,NULL
6,\core\event\course_module_created,core,1,2,NULL,1615723400,web,NULL
""",
    )
    log = lm.read_log(path)
    assert log.sessions().to_lists() == [["Course page", "Materials", "Quiz"]]
    assert list(log.report.dropped.values()) == [1, 1, 1]
