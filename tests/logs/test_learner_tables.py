"""Several tables of learners, and the ways in which grades are written."""

import random

import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.inference.comparison.defaults import grade_attribute
from learnmap.pipelines.inference.comparison.splits import split_learners
from learnmap.pipelines.logs.learners.attributes import typed_attributes
from learnmap.pipelines.logs.learners.telling import kind_of
from learnmap.pipelines.logs.reading import open_input

PEOPLE = ["Ana Li", "Bo Ng", "Cy Ek", "Di Ho"]
LOG = pd.DataFrame({"user": PEOPLE * 2, "action": ["read"] * 4 + ["quiz"] * 4, "time": range(8)})


def table(people=PEOPLE, **columns):
    return pd.DataFrame({"name": people, **columns})


def read(*tables, **settings):
    """Returns the attributes as lists, with None for a gap."""
    learners = lm.read_log(LOG, learners=list(tables), **settings).learners
    return learners.astype(object).where(learners.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ([0, 16.667, 33.333, 100], [0, 16.667, 33.333, 100]),
        ([1.234, 950, 2.871, 150], [1.234, 950, 2.871, 150]),
        (["0", "16,667", "62,500", "100"], [0, 16.667, 62.5, 100]),
        (["16.667", "7,5", "100", "33.333"], [16.667, 7.5, 100, 33.333]),
        (["1,234,567", "2,500", "7", "8"], [1234567, 2500, 7, 8]),
        (["41/100", "7,5 / 100", "60", "-"], [41, 7.5, 60, None]),
        (["41/50", "8/10", "1/4", "0/5"], [82, 80, 25, 0]),
        (["41 (41 %)", "8.50 (B+)", "C (55,5 %)", "41.25 % (33)"], [41, 8.5, 55.5, 41.25]),
        (["absent", "EX", "Not submitted", "55"], [None, None, None, 55]),
        (["B+", "a-", "absent", "F"], ["B+", "A-", None, "F"]),
    ],
)
def test_grades_as_they_are_written(written, meant):
    assert read(table(Grade=written)) == {"Grade": meant}


@pytest.mark.parametrize(
    "written", [["7", "7a", "8", "8b"], ["2019/2020", "2020/2021"] * 2, ["1.2.2020", "3.4.2021"] * 2]
)
def test_classes_years_and_dates_stay_text(written):
    assert read(table(Form=written)) == {"Form": written}


def test_any_numbers_that_a_spreadsheet_holds_come_back():
    draw = random.Random(0)
    for _ in range(300):
        top, digits = draw.choice([1, 10, 100, 999, 20_000]), draw.choice([1, 2, 3, 3, 3, 4])
        numbers = [round(draw.uniform(1, top), draw.choice([0, digits])) for _ in range(draw.randint(1, 5))]
        cells = open_input(pd.DataFrame({"x": [*numbers, top]})).tables[0].cells
        assert typed_attributes(cells)[0]["x"].tolist() == [*numbers, top]


def test_letters_are_ranked():
    sessions = lm.read_log(LOG, learners=table(Grade=["B", "A-", "A+", "F"])).sessions()
    assert grade_attribute(sessions.log.learners) == "Grade"

    def names(split):
        return split_learners(sessions, "Grade", split, None).names

    assert names(None) == ("Grade A+", "Grade A-", "Grade B", "Grade F")
    assert names("median") == ("Grade A+ to A-", "Grade B to F")
    assert names("C") == ("Grade A+ to B", "Grade F")


def test_columns_join_and_learners_stack():
    first, second = table(PEOPLE[:2], Mark=["5.0", "6,5"]), table(PEOPLE[1:], mark=[6.5, 3, 4])
    assert read(first, table(Campus=list("NSNS")), second) == {"Mark": [5, 6.5, 3, 4], "Campus": list("NSNS")}


def test_other_values_for_the_same_learners_are_asked_about():
    old, new = table(Mark=[1, 2, 3, 4]), table(PEOPLE[:2], Mark=[9, None])
    with pytest.raises(
        lm.AmbiguityError, match="DataFrame 2 has other values than DataFrame 1 for 1 learner"
    ):
        read(old, new)
    assert read(old, new, learners_overlap="replace") == {"Mark": [9, None, 3, 4]}
    both = {"Mark": [1, 2, 3, 4], "Mark (DataFrame 2)": [9, None, None, None]}
    assert read(old, new, learners_overlap="keep-both") == both
    assert read(old, new, learner_tables=[{"table": "DataFrame 2", "used": False}]) == {"Mark": [1, 2, 3, 4]}


def test_letters_never_stack_on_numbers():
    found = read(table(PEOPLE[:2], Grade=[50, 60]), table(PEOPLE[2:], Grade=["A", "B"]))
    assert found == {"Grade": [50, 60, None, None], "Grade (DataFrame 2)": [None, None, "A", "B"]}


def test_a_key_applies_to_the_tables_that_have_it():
    other = pd.DataFrame({"who": PEOPLE, "Team": list("xxyy")})
    assert list(read(table(Mark=[1, 2, 3, 4]), other, learners_key="name")) == ["Mark", "Team"]
    with pytest.raises(lm.LearnmapError, match="no column “gone”"):
        read(other, learners_key="gone")


def test_a_row_for_each_graded_item_becomes_a_column_for_each():
    rows = table(PEOPLE * 2, Item=["Essay"] * 4 + ["Quiz"] * 4, Grade=range(8), Max=[10] * 4 + [20] * 4)
    assert read(rows.assign(Team=list("xxyy") * 2).iloc[:-1]) == {
        "Team": list("xxyy"),
        "Essay": [0, 1, 2, 3],
        "Quiz": [4, 5, 6, None],
    }


@pytest.mark.parametrize(
    ("frame", "kind"),
    [
        (LOG, "log"),
        (table(Campus=list("NSNS")), "learners"),
        (table(**{f"Essay {n} (Letter)": list("ABBA") for n in range(1, 6)}), "learners"),
        (table(**{f"Week {n}": ["read", "quiz"] * 2 for n in range(1, 6)}, Grade=[1, 2, 3, 4]), "either"),
    ],
)
def test_what_a_dropped_table_can_be(frame, kind):
    assert kind_of(open_input(frame).tables) == kind


@pytest.mark.parametrize(
    ("log", "tables", "column", "first", "count"),
    [
        ("long.csv", ["grades_thirds.xlsx", "groups.csv"], "Final grade", 0, 16),
        ("long.csv", ["grades_absent.csv"], "Final grade", 55.25, 12),
        ("long.csv", ["grades_real_percentage.csv"], "Final grade", 41.25, 16),
        ("long.csv", ["grades_letters.csv"], "Course total (Letter)", "A", 16),
        ("two_grade_files.zip", [], "Result", 4, 4),
        ("moodle_pt_br.csv", ["grades_pt_br.csv"], "Total do curso (Real)", 51, 4),
        ("moodle_de.json", ["grades_feedback.csv"], "Course total (Real)", 51.5, 4),
        ("moodle_username.csv", ["moodle_username_grades.csv"], "Mark", 61, 4),
        ("canvas_global_ids.csv", ["canvas_gradebook.csv"], "Final Score", 61, 4),
        ("plain_log.csv", ["grades_row_per_item.csv"], "Task 2", 13, 4),
    ],
)
def test_gradebooks_as_platforms_write_them(shared, log, tables, column, first, count):
    folder = shared / "cases/grades"
    learners = lm.read_log(folder / log, learners=[folder / name for name in tables]).learners
    assert (learners[column].dropna().iloc[0], learners[column].count()) == (first, count)
    assert not [name for name in learners if "Feedback" in name or "download" in name]


def test_the_grades_of_two_cohorts_stack(shared):
    folder = shared / "data/courses"
    files = [folder / f"two_cohorts_grades_{number}.csv" for number in (1, 2)]
    log = lm.read_log(folder / "two_cohorts_log.csv.gz", learners=files)
    expected = pd.concat(pd.read_csv(file, dtype={"ID": "str"}) for file in files).set_index("ID")["Result"]
    assert (
        log.learners["Result"].dropna().to_dict()
        == expected[expected.index.isin(log.learners.index)].to_dict()
    )
    assert grade_attribute(log.learners) == "Result"
