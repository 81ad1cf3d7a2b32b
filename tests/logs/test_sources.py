import json

import pandas as pd
import pytest

import learnmap as lm


def read(path, **settings):
    log = lm.read_log(path, **settings)
    return log.report.source, log.sessions().to_lists()


def test_canvas_leaves_out_masquerading(write):
    text = """user_id,real_user_id,controller,action,created_at
7,,wiki_pages,show,2021-03-14T12:01:00Z
7,2,files,show,2021-03-14T12:00:30Z
7,7,courses,show,2021-03-14T12:00:00Z
"""
    assert read(write("views.csv", text)) == ("canvas", [["courses", "wiki_pages"]])


def test_canvas_with_one_file_for_each_learner(write):
    files = [
        write(f"{name}.csv", "controller,created_at\nfiles,2021-03-14T12:00:00Z\n") for name in ("ana", "bo")
    ]
    assert list(lm.read_log(files).learners.index) == ["ana", "bo"]


def statement(number, actor, verb, target="http://example.org/a"):
    return {
        "id": f"s{number}",
        "actor": actor,
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": target, "definition": {"name": {"en": "Unit 1"}}},
        "timestamp": f"2021-03-14T12:0{number}:00+02:00",
    }


@pytest.mark.parametrize(
    "pack",
    [
        json.dumps,
        lambda items: json.dumps([{"_id": one["id"], "voided": False, "statement": one} for one in items]),
        lambda items: json.dumps({"statements": items, "more": ""}, indent=2),
        lambda items: "\n".join(map(json.dumps, items)),
    ],
)
def test_xapi_with_voided_statements(write, pack):
    ana, bo = {"mbox": "mailto:ana@example.org"}, {"account": {"name": "bo"}}
    items = [
        statement(3, ana, "passed"),
        statement(1, ana, "attempted"),
        statement(2, ana, "failed"),
        statement(4, bo, "voided", "s2"),
        statement(5, bo, "attempted"),
    ]
    path = write("statements.json", pack(items))
    assert read(path) == ("xapi", [["attempted", "passed"], ["attempted"]])
    assert lm.read_log(path, coding={"level": "resource"}).actions == ("Unit 1",)


def test_a_broken_json_line_is_reported(write):
    good = json.dumps(statement(1, {"name": "Ana"}, "attempted"))
    log = lm.read_log(write("log.jsonl", f"{good}\n{good[:40]}\n{good.replace('s1', 's2')}\n"))
    assert log.report.dropped == {"a line that is not valid JSON": 1}


def test_progsnap_trusts_order_over_the_clock(write):
    text = """EventType,EventID,Order,SubjectID,ClientTimestamp,Score
Submit,b,2,S1,2021-03-14T12:00:00,1.0
Submit,a,1,S1,2021-03-14T12:02:00,0.5
File.Edit,c,10,S1,2021-03-14T12:01:00,
"""
    assert read(write("MainTable.csv", text)) == (
        "progsnap2",
        [["Submit (incorrect)", "Submit (correct)", "File.Edit"]],
    )


def test_progsnap_with_an_order_for_each_problem(write):
    text = """EventType,Order,SubjectID,ProblemID,ServerTimestamp
File.Open,1,S1,p,2021-03-14T12:00:00
Submit,3,S1,p,2021-03-14T12:01:00
File.Edit,2,S1,p,2021-03-14T12:01:00
File.Open,1,S1,q,2021-03-14T12:02:00
Compile,2,S1,q,2021-03-14T12:03:00
"""
    assert read(write("MainTable.csv", text))[1] == [
        ["File.Open", "File.Edit", "Submit", "File.Open", "Compile"]
    ]


def test_edx_behind_the_loggers_prefix(write):
    prefix = "2022-04-26 16:49:40,618 INFO 29 [tracking] [user 3] [ip 192.0.2.1] logger.py:42 - "
    event = {"username": "ana", "event_source": "browser"}
    lines = [
        prefix + json.dumps(event | {"event_type": kind, "time": f"2022-04-26T16:49:4{at}+00:00"})
        for at, kind in enumerate(["play_video", "pause_video"])
    ]
    assert read(write("tracking.log", "\n".join(lines))) == ("edx", [["play_video", "pause_video"]])


def test_the_logstore_keeps_anonymous_events_to_itself(write):
    text = r"""id,userid,eventname,anonymous,timecreated
1,5,\core\event\course_viewed,0,1615723200
2,5,\mod_feedback\event\response_submitted,1,1615723260
"""
    assert read(write("logstore.csv", text)) == ("moodle-logstore", [["Course page"]])


def test_an_activity_with_a_start_and_an_end_is_one_event():
    stages = [("read", "start"), ("read", "COMPLETE"), ("ask", "start"), ("quiz", "complete")]
    table = pd.DataFrame(stages, columns=["concept:name", "lifecycle:transition"]).assign(
        **{
            "case:concept:name": "a",
            "time:timestamp": pd.date_range("2021-03-14 12:00", periods=4, freq="min"),
        }
    )
    assert read(table) == ("xes", [["read", "ask", "quiz"]])


def test_datashop_with_repeated_headers(write):
    header = "Row\tSample Name\tTransaction Id\tAnon Student Id\tTime\tOutcome\tAction\tKC\tKC\n"
    rows = [
        "1\tAll\tt1\tStu_1\t2021-03-14 12:00:00\tCORRECT\tUpdate\ta\tb\n",
        "2\tAll\tt2\tStu_1\t2021-03-14 12:00:05\tHINT\tNA\ta\tb\n",
        "3\tSome\tt2\tStu_1\t2021-03-14 12:00:05\tHINT\t\ta\tb\n",
    ]
    assert read(write("export.txt", header + rows[0] + header + rows[1] + rows[2])) == (
        "datashop",
        [["Update", "HINT"]],
    )


def test_flora_keeps_names_out_of_the_attributes(write):
    text = """id,userId,username,firstname,saveTime,actionLabel
2,5,ana,Ana,1615723200500,WRITE
1,5,ana,Ana,1615723200100,READ
3,6,bo,Bo,1615723200100,READ
"""
    assert read(write("trace.csv", text)) == ("flora", [["READ", "WRITE"], ["READ"]])
    assert lm.read_log(write("trace.csv", text)).learners.columns.empty


def test_xes_with_mixed_offsets_and_a_case_named_na(write):
    def event(name, time):
        return (
            f'<event><string key="concept:name" value="{name}"/><date '
            f'key="time:timestamp" value="{time}"/></event>'
        )

    trace = event("second", "2021-03-14T11:30:00+00:00") + event("first", "2021-03-14T12:00:00+02:00")
    path = write(
        "log.xes",
        f'<?xml version="1.0"?><log><trace><string key="concept:name" value="NA"/>{trace}</trace></log>',
    )
    assert read(path) == ("xes", [["first", "second"]])
    assert list(lm.read_log(path).learners.index) == ["NA"]


def test_robot_files_count_from_their_own_start(write):
    files = [
        write("ana/monday.csv", "team\tseconds\taction\nA\t0\tstart\nA\t4.5\tadd\nA\t9\trun\n"),
        write("ana/tuesday.csv", "team\tseconds\taction\nA\t0\tstart\nA\t2\tremove\nA\t7\tadd\nA\t11\trun\n"),
    ]
    assert read(files) == ("table", [["start", "add", "run"], ["start", "remove", "add", "run"]])


def test_one_file_for_each_learner(write):
    files = [
        write(f"{name}/log.csv", "time,action,block\n0,add,x\n1,run,y\n2,run,y\n") for name in ("ana", "bo")
    ]
    log = lm.read_log(files)
    assert (len(log.learners), log.clock, log.first) == (2, "elapsed", None)


@pytest.mark.parametrize(
    "text",
    [
        "student,step,action\na,1,x\na,2,y\na,1,y\na,2,z\n",
        "student,session,step,action\na,s10,2,z\na,s2,2,y\na,s2,1,x\na,s10,1,y\n",
    ],
)
def test_steps_that_begin_again(write, text):
    assert read(write("log.csv", text)) == ("table", [["x", "y"], ["y", "z"]])


def test_wide_padding_missing_and_zero(write):
    text = "id,T1,T2,T3,T4,grade\n1,0,*,1,%,7\n2,1,,0,,8\n3,,,,,9\n4,0,0,1,1,6\n"
    log = lm.read_log(write("wide.csv", text))
    assert log.sessions().to_lists() == [["0", None, "1"], ["1", None, "0"], ["0", "0", "1", "1"]]
    assert log.learners["grade"].to_dict() == {"1": 7, "2": 8, "4": 6}
    assert (log.report.rows, log.report.dropped) == (4, {"no action in the whole row": 1})


def test_wide_with_named_steps_or_no_header(write):
    rows = "a,b,a,b\nb,b,a,a\na,a,b,b\nb,a,b,a\n"
    expected = ("wide", [row.split(",") for row in rows.split()])
    assert read(write("wide.csv", "Sep,Oct,Nov,Dec\n" + rows)) == expected
    assert read(write("wide.csv", rows)) == expected


def test_marks_are_not_a_wide_table():
    with pytest.raises(lm.LearnmapError, match="not a log"):
        lm.read_log(
            pd.DataFrame({"student": ["a", "b"], "Quiz 1": [1, 2], "Quiz 2": [2, 2], "Quiz 3": [3, 1]})
        )
