from selenium.webdriver.common.keys import Keys

UNCLEAR = """student,user,action,time
a,u,read,03/04/2021 10:00
a,v,quiz,03/04/2021 10:05
b,u,read,04/03/2021 10:00
b,v,forum,04/03/2021 10:40
"""


def cell(row, field):
    return f".ag-row[row-index='{row}'] [col-id={field}]"


def test_the_report_and_overruling_it(user, shared):
    user.drop(shared / "data/moodle/edify_f19.csv")
    user.sees("edify_f19.csv", "#project-name")
    user.click("Data", "#menu a")
    user.sees("Kept 4,917 events of 30 learners")
    user.click("no learner is named")
    user.sees("Turnitin", "#left-out-rows")
    user.click(selector=".mantine-Pill-remove")
    user.sees("of 31 learners")
    user.click("Keep their events")
    user.sees("Kept 6,343 events of 34 learners")  # the person taken off the staff loses 22 automatic rows

    user.click("Sessions")
    user.sees("1,201 sessions")
    user.choose(".setting-gap input", "Never")
    user.sees("34 sessions")
    user.click(selector="#pauses .nsewdrag")
    user.until(lambda: "There are 34" not in user.find(".lead").text)

    user.click("Columns")
    user.choose(".setting-action input", "Description")
    user.sees("too many to be actions")
    user.sees("What they did: Category")


def test_questions_are_asked_one_at_a_time(user, tmp_path):
    (tmp_path / "log.csv").write_text(UNCLEAR)
    user.visit("/map")
    user.drop(tmp_path / "log.csv")
    user.sees("Which column says who acted?")
    assert not user.all(".lm-map")
    user.click("student: 2 different values")
    user.click("Month first: 4 March 2021")
    user.click("Data", "#menu a")
    user.sees("Events run from 4 March 2021 to 3 April 2021")


def test_coding_saves_and_loads(user):
    user.visit("/data/actions")
    user.sees("11 actions")
    user.click(selector=cell(1, "c1"))
    user.type(".ag-cell-inline-editing input", "Materials" + Keys.ENTER)
    user.sees("10 actions")
    user.click(selector=cell(2, "c2") + " .ag-checkbox-input-wrapper")
    user.sees("9 actions")
    user.type("#rule-text", "VIDEO")
    user.type("#rule-action", "Video")
    user.click("Add the rule")
    user.sees("10 actions")
    user.click("Save the coding")
    assert b'drop = [\n    "Course page"' in user.downloaded("coding.toml")

    user.click(selector=".rules button")
    user.sees("9 actions")
    user.click("Resource")
    user.sees("Week 1", ".grid")
    user.some("#load-coding input")[0].send_keys(str(user.downloads / "coding.toml"))
    user.sees("10 actions")


def test_a_dropped_gradebook_joins_the_open_log(user, tmp_path):
    (tmp_path / "marks.csv").write_text("Name;Exam\nlearner 001;7,5\nLearner 002;8\nLearner 2;9\n")
    user.visit("/data/grades")
    user.drop(tmp_path / "marks.csv")
    user.sees("For 2 learners: “Exam”", ".card")
    user.sees("Learner 2", ".grid")
    (tmp_path / "marks.csv").write_text("Name;Exam\nLearner 001;3\nLearner 002;8\n")
    user.drop(tmp_path / "marks.csv")
    user.click("No, change nothing", "#upload button")
    user.drop(tmp_path / "marks.csv")
    user.sees("for 1 learner, in “Exam”", "#upload")
    user.click("Replace them", "#upload button")
    user.sees("Grades replaced")
    for left in (1, 0):
        user.click("Remove", ".card button")
        user.until(lambda left=left: len(user.all(".card-head button[id*=remove-table]")) == left)
    user.sees("Add grades")
