import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.inference.term.attention import whom_to_talk_to
from learnmap.pipelines.inference.term.weeks import weekly_states
from tests.term.classes import MONDAY, leaving, read, steady_class

EVENTS = leaving(steady_class(), ["L03", "L11"], 14).query("action != 'Course page'")
TOTALS = (
    EVENTS.groupby(["user", EVENTS["time"].dt.normalize(), "resource"]).size().rename("count").reset_index()
).assign(count=lambda table: table["count"] * 3)
IS_WORK = TOTALS["resource"].str.startswith("Assignment")
FILES = {
    "canvas": {
        "Student Id": TOTALS["user"],
        "Content Type": IS_WORK.map({True: "course.assignments.assignment", False: "course.files.file"}),
        "Content Name": TOTALS["resource"],
        "Times Viewed": TOTALS["count"],
        "Times Participated": IS_WORK.astype(int),
        "Start Date": TOTALS["time"].dt.strftime("%Y-%m-%d"),
    },
    "oulad": {
        "code_presentation": "2013J",
        "id_student": TOTALS["user"],
        "id_site": pd.factorize(TOTALS["resource"])[0] + 546_000,
        "date": (TOTALS["time"] - MONDAY).dt.days - 7,
        "sum_click": TOTALS["count"],
    },
    "plain": {
        "student": TOTALS["user"],
        "day": TOTALS["time"].dt.strftime("%d.%m.%Y"),
        "Clicks": TOTALS["count"],
    },
}


@pytest.mark.parametrize("kind", FILES)
def test_totals_give_the_weeks_and_the_list_that_the_events_give(kind, tmp_path):
    pd.DataFrame(FILES[kind]).to_csv(tmp_path / "totals.csv", index=False)
    log = lm.read_log(tmp_path / "totals.csv")
    assert log.clicks.sum() == 3 * len(EVENTS)
    assert (weekly_states(log).paths == "Away").equals(weekly_states(read(EVENTS)).paths == "Away")
    with pytest.raises(lm.LearnmapError, match="do not hold the order of clicks"):
        log.sessions()
    listed = whom_to_talk_to(log).listed
    assert sorted(listed.index) == ["L03", "L11"]
    assert any("handed in" in reason for reason in listed["reasons"].iloc[0]) == (kind == "canvas")


def test_exports_of_two_terms_give_a_cohort_and_a_file_name(tmp_path):
    steady_class().to_csv(tmp_path / "autumn.csv", index=False)
    steady_class(start=MONDAY + pd.Timedelta(weeks=22), prefix="N").to_csv(
        tmp_path / "spring.csv", index=False
    )
    log = lm.read_log([tmp_path / "autumn.csv", tmp_path / "spring.csv"])
    assert log.learners.value_counts().to_dict() == {
        ("Sep 2025", "autumn"): 40,
        ("Feb 2026", "spring"): 40,
    }
    assert len(lm.compare(log.sessions(), by="File name").groups) == 2
