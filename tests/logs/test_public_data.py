import numpy as np
import pandas as pd
import pytest

import learnmap as lm

COUNTS = {
    "other/canvas_new_analytics.csv": {"format": "totals", "events": 9500, "learners": 15},
    "book/Events.xlsx": {"events": 95626, "learners": 130, "sequences": 9560},
    "book/LMS_data_wide.xlsx": {"rows": 9478, "learners": 130, "sequences": 9478},
    "book/simulated_roles.csv": {"events": 4000, "sequences": 200, "attributes": ["GPA"]},
    "moodle/edify_sp18.csv": {"rows": 4997, "events": 4919, "learners": 35, "staff": []},
    "courses/edify_1_sp20.csv.gz": {"rows": 12201, "learners": 40},
    "courses/edify_2_f17.csv.gz": {"rows": 4005, "learners": 23, "staff": []},
    "courses/edify_2_sp18.csv.gz": {"rows": 4398, "learners": 27, "staff": []},
    "courses/two_cohorts_log.csv.gz": {"rows": 28089, "learners": 136},
    "moodle/edify_f19.csv": {"rows": 7033, "learners": 30},
    "robot/justhink_logs.zip": {"events": 8757, "learners": 39},
    "robot/robomind.csv": {"events": 15784, "learners": 311},
    "other/progsnap2_itap.csv": {"events": 3108, "learners": 89},
    "other/xapi_statements.json.gz": {"events": 22000, "learners": 1452},
    "other/edx_tracking.log": {"rows": 226},
    "other/caliper_envelope.json": {
        "rows": 7,
        "dropped": {"not an event": 4, "done by the system, not by a person": 1},
    },
    "other/running-example.xes": {"events": 42, "sequences": 6},
    "other/receipt.xes.gz": {"events": 8577, "sequences": 1434},
    "other/group_regulation.csv": {"events": 27533, "sequences": 2000},
    "other/group_regulation_long.csv": {"events": 27533, "sequences": 2000},
    "other/engagement.csv": {"sequences": 1000, "actions": ["Active", "Average", "Disengaged"]},
}
EXPLANATIONS = {
    "courses/dublin_log.csv.gz": "have no year",
    "courses/dublin_grades.csv": "not a log",
    "courses/two_cohorts_grades_1.csv": "not a log",
    "courses/two_cohorts_grades_2.csv": "not a log",
    "book/Results.xlsx": "not a log",
    "book/Demographics.xlsx": "not a log",
    "book/LongitudinalEngagement.csv": "not a log",
    "book/SequenceEngagementAchievement.xlsx": '--action "Engagement" or --action "Achievement"',
    "moodle/edify_f19_results.csv": "not a log",
    "moodle/quiz_report.csv": "quiz report",
}


def test_every_public_file_is_covered(shared):
    data = shared / "data"
    assert {path.relative_to(data).as_posix() for path in data.glob("*/*")} == {*COUNTS, *EXPLANATIONS}


@pytest.mark.parametrize("name", COUNTS)
def test_counts_with_no_options(shared, cli_json, name):
    facts = cli_json("inspect", shared / "data" / name)
    assert {key: facts[key] for key in COUNTS[name]} == COUNTS[name]
    if facts["format"] != "wide":
        assert facts["rows"] == facts["events"] + sum(facts["dropped"].values())


@pytest.mark.parametrize("name", EXPLANATIONS)
def test_files_that_cannot_be_mapped_as_they_are(shared, cli, name):
    code, out, err = cli("inspect", shared / "data" / name, "--json")
    assert (code, out) == (2, "")
    assert EXPLANATIONS[name] in err


@pytest.mark.parametrize("name", ["edify_f19.csv", "edify_sp18.csv"])
def test_moodle_transitions_equal_the_reference(shared, reference, name):
    expected = reference("moodle_transitions")[name]
    log = lm.read_log(
        shared / "data/moodle" / name, action="Event name", keep_staff=True, keep_automatic=True
    )
    counts = lm.markov(log.sessions()).counts.stack()
    assert counts[counts > 0].to_dict() == {(a, b): count for a, b, count in expected["transitions"]}
    assert (len(log.events), len(log.learners), len(log.sessions())) == (
        expected["events"],
        expected["people"],
        expected["sessions"],
    )
    assert (str(log.first), str(log.last)) == (expected["first"], expected["last"])


@pytest.mark.parametrize("name", ["edify_f19.csv", "edify_sp18.csv"])
def test_an_export_that_was_sorted_or_turned_over(shared, name):
    export = pd.read_csv(shared / "data/moodle" / name, encoding="cp1252")
    by_time = export.sort_values(
        "Time", key=lambda time: pd.to_datetime(time, format="%d/%m/%y, %H:%M"), kind="stable"
    )
    expected = lm.read_log(export).sessions().to_lists()
    assert lm.read_log(by_time).sessions().to_lists() == expected
    assert lm.read_log(export[::-1]).sessions().to_lists() == expected


def test_staff_of_a_real_course(shared):
    log = lm.read_log(shared / "data/moodle/edify_f19.csv")
    assert {member.person for member in log.report.staff} == {"3", "4", "76", "183"}
    assert "Other" not in log.actions


def test_wide_course_equals_traminer(shared, reference):
    expected = reference("traminer_lms_seqtrate")
    model = lm.markov(lm.read_log(shared / "data/book/LMS_data_wide.xlsx", max_length=48).sessions())
    assert list(model.actions) == expected["alphabet"]
    np.testing.assert_allclose(model.probabilities, expected["seqtrate"], rtol=0, atol=1e-12)


def test_roles_give_the_chapters_model(shared, reference):
    chapter = reference("chapter")
    model = lm.markov(lm.read_log(shared / "data/book/simulated_roles.csv").sessions())
    order = chapter["roles_alphabet"]
    np.testing.assert_allclose(model.probabilities.loc[order, order], chapter["mm"]["transition"], atol=1e-12)
    assert model.bic == pytest.approx(chapter["mm"]["BIC"], abs=1e-8)


def test_wide_and_long_forms_agree(shared):
    wide, long = (
        lm.markov(lm.read_log(shared / f"data/other/{name}.csv").sessions()).counts
        for name in ("group_regulation", "group_regulation_long")
    )
    assert wide.equals(long)


def test_two_channels_ordered_by_step(shared):
    log = lm.read_log(shared / "data/book/SequenceEngagementAchievement.xlsx", action="Engagement")
    assert set(log.sessions().lengths) == {8}
    assert {"Gender", "Prev_grade"} <= set(log.learners)
    assert "Achievement" in log.events


def test_grades_of_the_book(shared):
    book = shared / "data/book"
    log = lm.read_log(book / "Events.xlsx", learners=book / "Results.xlsx")
    assert log.learners["Final_grade"].count() == 130


def test_grades_that_match_nobody(shared):
    with pytest.raises(lm.LearnmapError, match="match nobody"):
        lm.read_log(
            shared / "data/moodle/edify_f19.csv", learners=shared / "data/moodle/edify_f19_results.csv"
        )
