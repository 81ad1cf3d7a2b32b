"""Every section of Compare and Map, drawn without a browser on logs that leave little to draw."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from benchmarks.visiting import until
from learnmap.dashboard import analyses
from learnmap.dashboard.analyses import keep_settings
from learnmap.dashboard.jobs.supervisor import supervisor
from learnmap.dashboard.pages import compare, map
from learnmap.dashboard.pages.compare.current import current_comparison, current_pair
from learnmap.dashboard.pages.compare.editing import changed
from learnmap.dashboard.pages.compare.learners import learner_details
from learnmap.dashboard.pages.projects.gone_columns import gone_columns_caution
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import COMPARE, CompareSettings
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.defaults import grade_attribute


def course(learners=14, actions="abc", length=4, timed=True, graded=True):
    rng = np.random.default_rng(0)
    rows = [
        {"user": f"s{one}", "action": rng.choice(list(actions))}
        | ({"time": f"2024-03-{day:02} 10:0{step}:00"} if timed else {"step": 10 * day + step})
        | ({"Final grade": one + 0.5, "Room": "xyz"[one % 3]} if graded else {})
        for one in range(learners)
        for day in range(1, 20, 3)
        for step in range(length)
    ]
    return pd.DataFrame(rows)


@pytest.fixture
def opened(app):
    def open_log(log):
        file = (io.BytesIO(log.to_csv(index=False).encode()), "log.csv")
        address = app.server.test_client().post("/upload", data={"files": file}).json["open"]
        return Scope("?" + address.partition("?")[2])

    with app.server.test_request_context():
        yield open_log


def drawn(scope, page, slug):
    section = next(section for section in page.PAGE.sections if section.slug == slug)
    try:
        return to_json_plotly(section.render(scope))
    except LearnmapError as error:
        return str(error)


@pytest.mark.parametrize(
    ("shape", "page", "slug", "words"),
    [
        ({"learners": 3}, compare, "difference", "only described"),
        ({"actions": "a"}, compare, "difference", "no reliable difference"),
        ({"length": 1}, compare, "paths", "No session has two actions"),
        ({"timed": False}, map, "weeks", "no times"),
        ({"timed": False, "graded": False}, compare, "difference", "Nothing to compare yet"),
        ({"graded": False}, compare, "difference", "Choose what to compare"),
    ],
)
def test_scant_logs(opened, shape, page, slug, words):
    scope = opened(course(**shape))
    pages = {
        (one, section.slug): drawn(scope, one, section.slug)
        for one in (compare, map)
        for section in one.PAGE.sections
    }
    assert words in pages[page, slug]
    assert not any(" nan" in text for text in pages.values())


@pytest.mark.parametrize(
    ("steps", "names"),
    [
        ([], ["Final grade 7.5 or above", "Final grade below 7.5"]),
        ([("dragged_cut", 5)], ["Final grade 5 or above", "Final grade below 5"]),
        ([("share", 36)], ["Final grade 9.5 or above", "Final grade below 5.5"]),
        ([("by", "attribute:Room")], ["Room x", "Room y", "Room z"]),
        ([("by", "attribute:Room"), ("levels", ["z", "x"])], ["Room z", "Room x"]),
        ([("by", "day"), ("day", "2024-03-05")], ["From 2024-03-05", "Before 2024-03-05"]),
        ([("by", "ranges")], ["2024-03-10 to 2024-03-19", "2024-03-01 to 2024-03-09"]),
    ],
)
def test_controls_form_the_groups(opened, steps, names):
    scope, choices = opened(course()), CompareSettings()
    for step in steps:
        choices = changed(choices, *step)
    keep_settings(scope, COMPARE, choices)
    assert [group.name for group in current_comparison(scope).groups] == names
    assert "What was found" in drawn(scope, compare, "difference")
    assert "Own probability" in to_json_plotly(
        learner_details(scope, current_pair(scope), "a", "b", "values")
    )


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([("trend", "none"), ("adjust", ["activity"]), ("unit", "learner")], "no reliable trend"),
        ([("periods", "day"), ("within", "Room")], "in how the maps"),
        ([("phases", "Task")], "Both hold the same 24 learners"),
        ([("unit", "Room")], "split between the groups"),
    ],
)
def test_expert_settings_choose_a_design(opened, steps, words):
    log = course(learners=24)
    log = log.assign(Task=np.where(log.index % 28 < 12, "one", "two"))[log.index % 97 > 0]
    scope, choices = opened(log), CompareSettings(by="Final grade", draws=200)
    for step in steps:
        choices = changed(choices, *step)
    keep_settings(scope, COMPARE, choices)
    page = drawn(scope, compare, "difference")
    assert words in page
    assert "Expert settings" in page
    assert gone_columns_caution(scope) == []


def test_a_bad_choice_keeps_the_controls_and_a_stale_one_gives_way(opened):
    scope = opened(course())
    keep_settings(scope, COMPARE, CompareSettings(split="99"))
    page = drawn(scope, compare, "difference")
    assert "leaves one group empty" in page
    assert "Cut at" in page
    assert current_comparison(scope) is None
    keep_settings(scope, COMPARE, CompareSettings(by="Gone", split="99"))
    assert current_comparison(scope).groups[0].name == "Final grade 7.5 or above"


def test_the_default_attribute_is_the_final_grade():
    columns = ["Quiz 1 grade", "Course total (Real)", "Age", "Total logins"]
    learners = pd.DataFrame(np.arange(16).reshape(4, 4), columns=columns)
    assert grade_attribute(learners) == "Course total (Real)"
    assert grade_attribute(learners[["Age", "Total logins"]]) is None


@pytest.mark.parametrize("slug", ["paths", "robustness"])
def test_on_a_large_log_slow_tabs_are_one_job_that_gives_the_same_page(opened, monkeypatch, slug):
    log = course(learners=20)
    log.loc[(log["Final grade"] > 10) & (log.index % 4 > 0), "action"] = "a"
    scope = opened(log)
    in_the_request = drawn(scope, compare, slug)
    assert "Graph" in in_the_request
    monkeypatch.setattr(analyses, "SMALL_EVENTS", 10)
    orders, add = [], supervisor().board.add
    monkeypatch.setattr(supervisor().board, "add", lambda *order: (orders.append(order), add(*order)))
    assert "job-poll" in drawn(scope, compare, slug)
    from_the_job = until(lambda: "job-poll" not in (page := drawn(scope, compare, slug)) and page)
    assert len(orders) == 1
    assert without_ids(from_the_job) == without_ids(in_the_request)


def without_ids(page):
    return re.sub(r'"[0-9a-f]{8,}"', "", page)
