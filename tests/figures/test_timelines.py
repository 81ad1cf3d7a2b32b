from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot, zoomed
from learnmap.pipelines.figures.timelines.raster import SHADES, Window, label_of
from learnmap.pipelines.figures.timelines.sequence_plots import index_plot
from learnmap.pipelines.figures.timelines.tracks import Track, action_track
from learnmap.pipelines.inference.timelines.learner_tables import event_table, learner_table, matching
from learnmap.pipelines.inference.timelines.row_order import sorted_rows
from learnmap.pipelines.inference.timelines.rows import Rows
from learnmap.pipelines.logs.from_lists import sequences_from_codes

LISTS = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=6), min_size=1, max_size=12)
NOON = np.datetime64("2025-03-03T12:00", "us")


def picture(figure, track):
    return [[label_of(track, int(value)) for value in row] for row in figure.data[0].z]


def shades(figure):
    return ((figure.data[0].z.astype(int) - 1) % SHADES).tolist()


def timed(codes, lengths, seconds, learners):
    times = NOON + np.array(seconds) * np.timedelta64(1, "s")
    return sequences_from_codes(np.array(codes), np.array(lengths), "abc", learners=learners, times=times)


@given(LISTS, st.integers(1, 12))
def test_a_band_shows_the_commonest_action_of_its_rows(lists, height):
    sequences = lm.sequences(lists)
    track = action_track(sequences)
    figure = index_plot([track], sequences.offsets, height=height)
    depth, rows = figure.data[0].dy, sorted(lists)
    assert len(figure.data[0].z) <= height
    for band, labels in enumerate(picture(figure, track)):
        for step, label in enumerate(labels):
            seen = Counter(row[step] for row in rows[band * depth :][:depth] if step < len(row))
            assert label is None if not seen else seen[label] == max(seen.values())


def test_unsure_events_are_paler_and_a_highlight_dims_the_rest():
    codes, certainty = np.array([0, 0, 1]), np.array([1, 0.5, 1])
    track = Track(title="", codes=codes, labels=("x", "y"), colours=("#000000",) * 2, certainty=certainty)
    assert shades(index_plot([track], np.array([0, 3]))) == [[7, 4, 7]]
    lit = index_plot([track], np.array([0, 3]), lit=codes == 1)
    assert shades(lit) == [[0, 0, 7]]
    assert picture(lit, track) == [["x", "x", "y"]]


def test_a_highlight_finds_a_label_that_its_band_hides():
    sequences = lm.sequences(["a", "a", "b"])
    track = action_track(sequences)
    assert picture(index_plot([track], sequences.offsets, height=1), track) == [["a"]]
    assert picture(index_plot([track], sequences.offsets, height=1, lit=track.codes == 1), track) == [["b"]]


def test_a_large_log_makes_a_small_figure_that_zooms_to_single_events():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 6, 100_000)
    offsets = np.append(0, lengths.cumsum())
    labels = tuple(f"action {number}" for number in range(300))
    codes = random.integers(-1, 300, offsets[-1])
    track = Track(title="", codes=codes, labels=labels, colours=("#000000",) * 300)
    rows = Rows(offsets=offsets, order=np.arange(100_000)[::-1])
    assert len(index_plot([track], rows).to_json()) < 200_000
    assert track.drawn.labels[-2:] == ("277 others", "Missing")

    close = index_plot([track], rows, window=Window(rows=(69_999.5, 70_000.5)))
    own = track.drawn.codes[offsets[30_000] : offsets[30_001]]
    assert picture(close, track)[0][: len(own)] == [track.drawn.labels[code] for code in own]


def test_by_the_clock_events_last_until_the_next_and_ties_share_their_time():
    sequences = timed([0, 1, 2, 0], [3, 1], [0, 0, 200, 340], ["Ana", "Ana"])
    track = action_track(sequences)
    (row,) = picture(timeline_plot(sequences, [track]), track)
    assert row == ["a"] * 100 + ["b"] * 100 + ["c"] * 60 + [None] * 80 + ["a"] * 60

    window = zoomed(["2025-03-03 12:01:50", "2025-03-03 12:03:00"], None)
    close = timeline_plot(sequences, [track], window=window)
    assert set(picture(close, track)[0]) == {"b"}
    assert close.data[0].text[0][0] == "b<br>2025-03-03 12:00:00"
    past_the_end = timeline_plot(sequences, [track], window=Window((0, 1), (50, 60)))
    assert set(picture(past_the_end, track)[0]) == {None}


def test_by_step_an_event_has_the_session_and_step_that_its_table_gives():
    sequences = timed([0, 1, 2, 0], [3, 1], [0, 0, 200, 340], ["Ana", "Ana"])
    texts = timeline_plot(sequences, [action_track(sequences)], by="step").data[0].text[0]
    rows = event_table(sequences).itertuples()
    assert list(texts) == [f"{row.Action}<br>Session {row.Session}, step {row.Step}" for row in rows]


def test_ranges_run_either_way_and_an_empty_one_shows_everything():
    assert zoomed([1, 9], [8, 2]) == Window((1, 9), (2, 8))
    assert zoomed([3, 3], [None, 2]) == Window()


def test_a_few_long_rows_do_not_squeeze_the_rest():
    figure = lm.index_plot(lm.sequences(["ab"] * 300 + ["a" * 900]))
    assert figure.layout.xaxis.range == (0.5, 2.5)
    assert "900" in figure.layout.xaxis.title.text


def test_the_distribution_is_among_those_that_reach_a_step():
    figure = lm.distribution_plot(lm.sequences(["ab", "a", "bb", "aab"]))
    np.testing.assert_allclose([bar.y for bar in figure.data], [[3 / 4, 1 / 3, 0], [1 / 4, 2 / 3, 1]])


def test_rows_sort_by_grade_group_and_time():
    table = pd.DataFrame({"grade": [5, 9, None, 7], "team": list("yxyx")}, list("ABCD"))
    sequences = lm.sequences(["a", "b", "a", "b"], learners=list("ABCD"), attributes=table)

    def rows(sort, source=sequences):
        found = sorted_rows(source, action_track(source).codes, per="learner", sort=sort)
        return "".join(found.names[row] for row in found.order), found.sections

    assert rows("grade") == ("BDAC", (("9", 1), ("7", 1), ("5", 1), ("No value", 1)))
    assert rows("team") == ("BDAC", (("x", 2), ("y", 2)))
    assert rows("start")[0] == "ACBD"
    assert rows("first active", timed([0, 0], [1, 1], [9, 3], list("AB")))[0] == "BA"
    with pytest.raises(lm.LearnmapError, match="similarity"):
        rows("first active")


def test_names_stay_text():
    sequences = lm.sequences([["<b>%{x}", "$a$"]], learners=["<a href='x'>"])
    for figure in (lm.timelines(sequences), lm.distribution_plot(sequences)):
        written = str(figure.to_dict())
        assert "&lt;b&gt;&#37;{x}" in written
        assert not any(text in written for text in ("<a href", "$a$", "<b>%{x}"))


def test_the_table_of_learners_counts_and_searches():
    sequences = timed([0, 1, 2, 0], [2, 1, 1], [0, 5, 90_000, 7], ["Ana (B)", "Ana (B)", "Bo"])
    table = learner_table(sequences)
    assert table.to_numpy().tolist() == [["Ana (B)", 2, 3, 2, "2025-03-04"], ["Bo", 1, 1, 1, "2025-03-03"]]
    assert matching(table, "(b ana")["Learner"].tolist() == ["Ana (B)"]
    assert len(matching(table, " ")) == 2
