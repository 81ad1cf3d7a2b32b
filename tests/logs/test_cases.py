"""Kinds of file that once gave a wrong result or a needless refusal."""

import json
import re
from random import Random

import pandas as pd
import pytest
from odf import opendocument, table, text

import learnmap as lm
from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.reports.result_tables import wide_sequences

# Events, learners, and rows that were left out.
READ = {
    "moodle_auto_grade.csv": (16, 4, 8),
    "moodle_pl.csv": (16, 4, 4),
    "moodle_tutor.csv": (16, 4, 11),
    "moodle_group_maker.csv": (18, 4, 0),
    "moodle_guest_de.csv": (16, 4, 4),
    "moodle_old_arrays.json": (16, 4, 4),
    "moodle_legacy.csv": (16, 2, 4),
    "moodle_zoom_no_names.csv": (12, 4, 0),
    "canvas_teacher.csv": (16, 4, 12),
    "canvas_live_events.jsonl": (16, 4, 3),
    "caliper_instructor.json": (16, 4, 4),
    "xapi_same_id_twice.json": (6, 2, 3),
    "xapi_two_homepages.json": (12, 2, 0),
    "xapi_mixed_zone.json": (11, 4, 1),
    "edx_double.jsonl": (12, 4, 16),
    "wide_float_codes.csv": (30, 6, 0),
    "code_in_cells.csv": (10, 2, 0),
    "long_cell.csv": (288, 16, 0),
    "bare_cr_in_cell.tsv": (9, 3, 0),
    "progsnap2_with_code.zip": (6, 2, 0),
    "unpadded_times.csv": (10, 2, 0),
    "numeric_activity_id.csv": (12, 3, 0),
    "one_id_column.csv": (9, 3, 0),
}
REFUSED = {
    "excel_ids.csv": "^Use the file as it was exported.*“student”.*rounded",
    "excel_times.csv": "^Use the file as it was exported.*“time”.*rounded",
    "stray_quote.csv": "^Remove or close.*Row 21 ",
    "ragged.log": "^Give every row the same cells",
    "id_repeats_by_country.csv": r"country\+student_id",
    "moodle_us_10_12.csv": "12 September",
}
STEPS = ["open", "answer", "submit"]
CLASS = pd.DataFrame(
    [(who, what, f"2024-03-14 10:0{at}:00") for who in "1234" for at, what in enumerate(STEPS)],
    columns=["student", "action", "time"],
)


@pytest.mark.parametrize("name", READ)
def test_what_is_kept(shared, name):
    log = lm.read_log(shared / "cases/logs" / name)
    assert (len(log.events), len(log.learners), sum(log.report.dropped.values())) == READ[name]


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_refused_or_asked(shared, name):
    with pytest.raises(lm.LearnmapError, match=REFUSED[name]):
        lm.read_log(shared / "cases/logs" / name)


def test_ties_follow_an_event_number_or_the_store(shared):
    tied = CLASS.assign(time="2024-03-14 10:00:00", event_id=range(12)).sample(frac=1, random_state=1)
    assert lm.read_log(tied).sessions().to_lists() == [STEPS] * 4
    assert lm.read_log(shared / "cases/logs/xapi_ties_stored.json").events["action"][0] == "viewed"


@pytest.mark.parametrize("name", ["n", "#", "No.", "Event #", "line"])
def test_the_number_of_an_event_has_many_names(write, name):
    tied = CLASS.assign(time="2024-03-14 10:00:00")
    tied.insert(0, name, range(1, 13))
    shuffled = write("log.csv", tied.sample(frac=1, random_state=1).to_csv(index=False))
    assert lm.read_log(shuffled).sessions().to_lists() == [STEPS] * 4


def test_a_count_called_n_does_not_order_ties():
    counts = CLASS.assign(time="2024-03-14 10:00:00", n=[2, 1, 1] * 4)
    assert lm.read_log(counts).sessions().to_lists() == [STEPS] * 4


def test_a_student_number_in_two_courses_is_one_person():
    both = pd.concat([CLASS.assign(course=name, student="202400" + CLASS["student"]) for name in "AB"])
    assert len(lm.read_log(both).learners) == 4


@pytest.mark.parametrize("column", ["School ID", "group", "course", "Course ID"])
def test_a_learner_may_need_two_columns(column):
    both = pd.concat([CLASS.assign(**{column: place}) for place in "AB"])
    with pytest.raises(lm.AmbiguityError) as asked:
        lm.read_log(both)
    assert lm.read_log(both, learner=next(iter(asked.value.choices))).sessions().to_lists() == [STEPS] * 8


@pytest.mark.parametrize(
    ("periods", "states"),
    [(["Jan", "Feb", "Mar"], "123"), (["Fall", "Spring"], "abc"), (["enero", "febrero", "marzo"], "abc")],
)
def test_months_and_terms_are_steps(periods, states):
    random, steps = Random(1), [f"{period} {year}" for year in (21, 22) for period in periods]
    rows = [random.choices(states, k=len(steps)) for _ in range(5)]
    assert lm.read_log(pd.DataFrame(rows, columns=steps).assign(id=range(5))).sessions().to_lists() == rows


@pytest.mark.parametrize(
    "header",
    [
        "Sep,Oct,Nov,Dec,Jan,Feb",
        "Nov,Dec,Jan",
        "enero,febrero,marzo,abril",
        "Nov 21,Dec 21,Jan 22,Nov 22",
        "Dec 2021,January 2022,February 2022,Dec 2022",
        "11/2021,12/2021,01/2022,02/2022",
        "Dec 15,Dec 22,Jan 05,Jan 12,Feb 02",
    ],
)
def test_months_follow_the_calendar_wherever_they_stand(header):
    random, steps = Random(1), header.split(",")
    rows = [random.choices("abc", k=len(steps)) for _ in range(9)]
    wide = pd.DataFrame(rows, columns=steps).assign(id=range(9))
    for order in (steps, sorted(steps), steps[::-1]):
        assert lm.read_log(wide[["id", *order]]).sessions().to_lists() == rows, order


@pytest.mark.parametrize(
    "role", [{"Role": ["student", "TA"]}, {"is_teacher": [0, 1]}, {"Rolle": ["Teilnehmer/in", "Trainer/in"]}]
)
def test_a_table_states_who_is_staff(role):
    stated = CLASS.assign(**{name: [learner] * 9 + [staff] * 3 for name, (learner, staff) in role.items()})
    assert [one.person for one in lm.read_log(stated).report.staff] == ["4"]
    assert not lm.read_log(stated, staff_by="editing").report.staff


def test_the_likeliest_staff_are_named_where_the_log_cannot_tell(shared, cli):
    _, out, _ = cli("inspect", shared / "cases/logs/xapi_teacher.json")
    assert "Staff cannot be told" in out and "--staff):\n  tutor@example.org" in out


def test_items_that_share_a_title(moodle):
    export = moodle([("14/03/21, 12:00", "Ana", 11, what) for what in ("file", "forum")])
    export["Event context"] = "Recording"
    assert lm.read_log(export, coding={"level": "resource"}).actions == ("Recording (3)", "Recording (4)")
    assert lm.read_log(export, coding={"level": "resource", "merge_titles": True}).actions == ("Recording",)


@pytest.mark.parametrize("language", ["gl", "ro", "tr", "ru", "ja"])
def test_moodles_json_is_read_unless_its_columns_overwrote_each_other(write, moodle, story, language):
    export = moodle([(f"14/03/21, 12:0{at}", "Ana", 11, what) for at, what in enumerate(("file", "quiz"))])
    expected, strings = story(lm.read_log(export)), languages()[language]
    moments = pd.to_datetime(export["Time"], format="%d/%m/%y, %H:%M")
    export["Time"] = moments.dt.strftime((strings.time_formats or ["%d/%m/%y, %H:%M"])[0])

    def read(keys):
        records = [dict(zip(keys, row, strict=True)) for row in export.to_numpy().tolist()]
        return story(lm.read_log(write("log.json", json.dumps([records], ensure_ascii=False))))

    headers = [strings.headers[name][0] for name in export]
    assert read(headers) == expected
    stripped = [re.sub(r"[^a-z0-9_-]", "", header.lower()) for header in headers]
    if len(set(stripped)) == len(headers):
        assert read(stripped) == expected
    else:
        with pytest.raises(lm.LearnmapError, match=r"^Download it again as CSV.*Latin"):
            read(stripped)


def test_a_table_typed_into_a_cell_is_no_stray_quote(write):
    answers = CLASS.assign(answer="a,b,c,1\nd,e,f,2\ng,h,i,3\nj,k,l,4\nm,n,o,5")
    assert len(lm.read_log(write("log.csv", answers.to_csv(index=False))).events) == 12


def test_merged_cells_count_in_ods(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Log")
    for cells in (["student", "step", "action"], ["Ana", "1", "read"], [None, "2", "quiz"]):
        sheet.addElement(row := table.TableRow())
        for value in cells:
            spanned = 2 if value == "Ana" else 1
            cell = table.TableCell(valuetype="string", numberrowsspanned=spanned)
            cell.addElement(text.P(text=value))
            row.addElement(cell if value else table.CoveredTableCell())
    book.spreadsheet.addElement(sheet)
    book.save(path := tmp_path / "log.ods")
    assert lm.read_log(path).sessions().to_lists() == [["read", "quiz"]]


@pytest.mark.parametrize(
    "lists",
    [[["NA", "%", "*"], ["=sum", "NA"]], [["1.5", "2.5"], ["2.5"]], [["a"], ["b"]]],
)
def test_our_own_sequences_are_read_back(lists, write):
    saved = wide_sequences(lm.sequences(lists)).to_csv(index=False)
    assert lm.read_log(write("sequences.csv", saved)).sessions().to_lists() == lists


@pytest.mark.parametrize("command", ["map", "inspect"])
def test_commands_say_how_many_rows_they_could_not_read(shared, cli, command):
    code, out, err = cli(command, shared / "cases/logs/bad_times.csv", "--json")
    assert code == 0 and json.loads(out)
    assert err.count("12 of 288 rows could not be read") == 1


def test_daily_totals_as_a_spreadsheet_writes_them(write):
    rows = 'id_student,date,sum_click\n7,-1.0,"1,200"\n7,0.0,3\n8,0.0,many\n8,1.0,0\nTotal,0,"1,203"\n'
    log = lm.read_log(write("totals.csv", rows))
    assert (log.clicks.tolist(), log.clock) == ([1200, 3], "calendar")
    assert (log.report.unreadable, len(log.report.dropped)) == ({"a count that cannot be read": 1}, 3)
