import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.inference.term.course import course_of
from tests.term.classes import MONDAY, read, steady_class

HALF = [f"L{number:02}" for number in range(20)]


def test_items_agree_with_a_plain_count():
    events = steady_class(weeks=5).sample(frac=0.5, random_state=0)
    items = course_of(read(events)).items
    own = events[events["action"] != "Course page"]
    firsts = own.groupby(["resource", "user"])["time"].min()
    days = own["time"].dt.date.groupby([own["resource"], own["user"]]).nunique()
    assert items.index.tolist() == firsts.groupby("resource").median().sort_values().index.tolist()
    assert items["learners"].to_dict() == firsts.groupby("resource").size().to_dict()
    assert items["came back"].to_dict() == (days > 1).groupby("resource").sum().to_dict()


def test_planted_thinning_skipping_going_back_and_neglect_are_found():
    events = steady_class()
    late_labs = events["resource"].str.fullmatch(r"Assignment: Lab (7|8|9|10)") & events["user"].isin(HALF)
    skipped = (events["resource"] == "File: Notes 3") & events["user"].isin(HALF[:8])
    back = events[events["resource"] == "Assignment: Lab 4"].assign(action="Read", resource="File: Notes 2")
    extra = events.iloc[[1]].assign(resource="File: Further reading")
    course = course_of(read(pd.concat([events[~late_labs & ~skipped], back[:30], extra])))
    assert course.sentences == [
        "The class thins out at “Lab 7”, in week 7: from there on such work is handed in by 50%, "
        "against 100% before.",
        "While they worked on “Lab 4”, 30 learners went back to “Notes 2”.",
        "Under a tenth of the class opened 1 of the 21 items: “Further reading” (1).",
    ]
    assert course.not_opened("Notes 3") == HALF[:8]
    assert course.reopened_with("Lab 4").to_dict() == {"File: Notes 2": 30}
    skips = course.moves.query("kind == 'skipping' and to == 'Assignment: Lab 3'")
    assert skips[["from", "learners"]].to_numpy().tolist() == [["Assignment: Lab 2", 8]]


def test_work_that_bunches_is_told_from_a_test_in_class():
    events = steady_class(weeks=4)
    everyone = pd.DataFrame({"user": events["user"].unique(), "action": "Submit"})
    looked = everyone.assign(action="Read", time=MONDAY + pd.Timedelta(days=3), resource="Assignment: Essay")
    essay = looked.assign(action="Submit", time=MONDAY + pd.to_timedelta([8] * 10 + [12.5] * 30, "D"))
    test = everyone.assign(time=MONDAY + pd.Timedelta(days=15), resource="Assignment: Test")
    rush = course_of(read(pd.concat([events, looked, essay, test]))).items["in the busiest day"]
    assert rush["Assignment: Essay"] == 0.75
    assert pd.isna(rush["Assignment: Test"])


def test_a_log_without_items_says_so():
    with pytest.raises(lm.LearnmapError, match="no column that names the page, file or quiz"):
        course_of(read(steady_class(weeks=2).drop(columns="resource")))


def test_each_item_of_the_demo_is_one_item():
    assert [name for name in lm.course(lm.demo_course()).items.index if name.endswith(")")] == []
