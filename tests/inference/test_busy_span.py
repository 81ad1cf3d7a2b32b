from datetime import date

import pandas as pd

import learnmap as lm
from learnmap.pipelines.figures.charts.activity_plot import activity_plot
from learnmap.pipelines.inference.busy_span import busy_span

TERM = pd.date_range("2024-01-01 09:00", "2024-03-31 09:00")


def sessions_on(*days):
    rows = [(f"L{number % 7}", "ab"[number % 2], day) for number, day in enumerate(pd.to_datetime(days))]
    return lm.read_log(pd.DataFrame(rows, columns=["user", "action", "time"])).sessions()


def test_stray_visits_are_counted_and_left_off_the_axis():
    sessions = sessions_on(pd.Timestamp("2023-09-04"), *TERM, *pd.to_datetime(["2024-07-01", "2024-11-05"]))
    span = busy_span(sessions)
    assert (span.first, span.last) == (date(2024, 1, 1), date(2024, 3, 31))
    assert span.outside == "1 session before 1 Jan 2024 and 2 sessions after 31 Mar 2024"
    assert [week.number for week in lm.weekly(sessions)][1:-2] == list(span.weeks)
    figure = activity_plot(sessions)
    assert figure.data[0].y.sum() == len(TERM)
    assert span.outside in figure.layout.xaxis.title.text


def test_the_librarys_timelines_span_the_busy_days():
    sessions = sessions_on(*TERM, pd.Timestamp("2024-11-05"))
    busy, whole = (lm.timelines(sessions, sort="start", all_days=one).layout.xaxis for one in (False, True))
    assert busy.title.text == activity_plot(sessions).layout.xaxis.title.text
    assert "1 session after 31 Mar 2024" in busy.title.text
    assert [pd.Timestamp(axis.range[1], unit="ms").round("D").month for axis in (busy, whole)] == [4, 11]
    assert whole.title.text is None


def test_a_second_term_and_a_short_tail_stay_in_view():
    assert busy_span(sessions_on(*TERM, *TERM[:20] + pd.Timedelta(days=300))) is None
    assert busy_span(sessions_on(*TERM, pd.Timestamp("2024-04-20"))) is None
    assert busy_span(sessions_on(TERM[0])) is None
