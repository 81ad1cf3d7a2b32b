import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cosine

import learnmap as lm
from learnmap.pipelines.figures.charts import pattern_plots
from learnmap.pipelines.logs.demo.essay import PLANTED, PROCESSES
from learnmap.pipelines.patterns.sentences import about_shares
from learnmap.pipelines.patterns.storing import from_parts, to_parts
from learnmap.pipelines.patterns.trace import trace_of


def planted_names(found):
    trace = found.trace.sequences
    planted = trace.log.events[PLANTED].to_numpy()[trace.rows[found.stretches.windows.start]]
    return pd.crosstab(found.stretches.pattern, planted).idxmax(axis="columns").to_dict()


def test_neighbours_are_the_nearest_windows_that_share_no_action(found):
    start, distances = found.sample.start, [cosine(found.embeddings[0], one) for one in found.embeddings]
    neighbours = found.neighbours(0)
    assert neighbours[0] == np.where(abs(start - start[0]) >= found.model.window, distances, 9).argmin()
    assert np.diff(np.sort(start[[0, *neighbours]])).min() >= found.model.window
    assert found.distance(0, 7) == pytest.approx(distances[7], abs=1e-5)
    with pytest.raises(lm.LearnmapError, match="by their numbers"):
        found.window(-1)


def test_what_windows_share_is_counted_by_window(found):
    chosen = np.flatnonzero(found.pattern == found.model.names[0])
    texts = np.array(
        [f" → {' → '.join(a for a, _ in found.window(one))} → " for one in range(len(found.sample))]
    )
    for row in found.shared(chosen).head(10).itertuples():
        holds = np.char.find(texts, f" → {row.path} → ") >= 0
        assert row.share == pytest.approx(holds[chosen].mean())
        assert row.share_elsewhere == pytest.approx(np.delete(holds, chosen).mean())
    assert (found.shared(range(len(texts)))["share_elsewhere"] == 0).all()
    assert set(found.typical(found.model.names[0])) < set(chosen)


def test_one_name_merges_two_patterns(found):
    first, second, *_ = found.model.names
    merged = found.renamed({second: f" {first.upper()}"})
    assert len(merged.table) == len(found.table) - 1
    assert merged.table.loc[first, "stretches"] == found.table["stretches"].iloc[:2].sum()
    assert merged.silhouette < found.silhouette
    assert np.isnan(found.renamed(dict.fromkeys(found.model.names, "All")).silhouette)
    with pytest.raises(lm.LearnmapError, match="needs a name"):
        found.renamed({first: " "})


def test_the_map_of_patterns_has_one_transition_between_neighbouring_stretches(found):
    table, sessions = found.stretches.table, found.stretches.sessions()
    assert sessions.to_lists() == [list(one) for _, one in table.groupby("session")["pattern"]]
    assert lm.markov(sessions).counts.to_numpy().sum() == len(table) - 80
    assert table["actions"].sum() == len(found.trace.seconds)
    pd.testing.assert_frame_equal(sessions.log.learners, found.trace.sequences.log.learners)
    assert lm.compare(sessions, "Essay score", draws=1_000).p < 0.05


@pytest.mark.parametrize(
    "file", ["moodle/edify_f19.csv", "robot/justhink_logs.zip", "book/simulated_roles.csv"]
)
def test_the_log_of_patterns_keeps_order_clock_and_learners(shared, file):
    log = lm.read_log(shared / "data" / file)
    trace = trace_of(log.sessions(), idle=300, merge_repeats=False)
    windows = trace.stretches(3)
    cluster = np.random.default_rng(0).integers(4, size=len(windows))
    stretches = lm.Stretches(trace=trace, windows=windows, cluster=cluster, names=("NA", "=1+1", "7", "<b>"))
    sessions = stretches.sessions()
    assert sessions.to_lists() == [list(one) for _, one in stretches.table.groupby("session")["pattern"]]
    assert sessions.log.clock == log.clock
    np.testing.assert_array_equal(sessions.times, trace.sequences.times[windows.start])
    pd.testing.assert_frame_equal(sessions.log.learners, log.learners, check_column_type=False)


def test_saved_patterns_label_a_new_log_by_the_names_of_its_actions(found, essay, tmp_path):
    named = found.renamed(planted_names(found))
    named.model.save(path := tmp_path / "patterns.json")
    assert "Writer" not in path.read_text()
    model = lm.load_patterns(path)
    np.testing.assert_array_equal(model.label(essay).cluster, found.stretches.cluster)

    log = lm.demo_essay(seed=9)
    reordered = log.events["action"].cat.reorder_categories(log.actions[::-1])
    new = model.label(replace(log, events=log.events.assign(action=reordered)).sessions())
    middle = new.trace.sequences.rows[new.windows.start + new.windows.length // 2]
    assert np.mean(log.events[PLANTED].to_numpy()[middle] == np.asarray(new.pattern)) > 0.85
    with pytest.raises(lm.LearnmapError, match="new to these patterns"):
        model.label(lm.sequences([["Read", "Swim", "Run"]]))


@pytest.mark.parametrize(
    "damage",
    [
        {"weights": [0.5]},
        {"centroids": [[1.0], []]},
        {"window": 10**9},
        {"names": ["One"]},
        {"pace": []},
        {"format": 1},
    ],
)
def test_a_damaged_file_is_refused(found, essay, tmp_path, damage):
    (path := tmp_path / "patterns.json").write_text(json.dumps(json.loads(found.model.to_json()) | damage))
    with pytest.raises(lm.LearnmapError, match="damaged"):
        lm.load_patterns(path).label(essay)


def test_a_stored_result_comes_back_whole(found, essay):
    data, arrays = to_parts(found)
    again = from_parts(json.loads(json.dumps(data)), arrays, essay)
    assert (again.worth, again.curve, again.candidates) == (found.worth, found.curve, found.candidates)
    pd.testing.assert_frame_equal(again.windows, found.windows)
    pd.testing.assert_frame_equal(again.stretches.table, found.stretches.table)


def test_each_pattern_lines_up_with_the_process_that_was_planted(found):
    agreement = lm.line_up(found.stretches)
    assert agreement.table.idxmax(axis="columns").to_dict() == planted_names(found)
    assert set(agreement.table.columns) == {*PROCESSES, "No process"}
    assert agreement.table.to_numpy().sum() == len(found.trace.seconds)
    assert agreement.ami > 0.35

    shuffled = replace(found.stretches, cluster=np.random.default_rng(0).permutation(found.stretches.cluster))
    assert abs(lm.line_up(shuffled).ami) < 0.02
    rare = lm.parse_rules('[[rule]]\nlabel = "Clock"\nreason = "Looked."\npattern = "Timer"')
    assert "too few" in lm.line_up(found.stretches, rare).sentence


def test_patterns_go_with_the_score_that_they_shaped_and_not_with_the_class(found):
    stretches = found.renamed(planted_names(found)).stretches
    by_score = stretches.compare("Essay score")
    reliable = by_score.table[by_score.table["significant"]].set_index("item")["difference"]
    assert reliable["Evaluation"] > 0 > reliable["Re-reading"]
    assert "“Re-reading” is" in about_shares(by_score)[1]
    assert "no reliable difference" in about_shares(stretches.compare("Class"))[0]


def test_every_colouring_draws_each_window_once_in_webgl_and_names_stay_text(found, essay):
    found = found.renamed({found.model.names[0]: "<a href='x'>%{x}</a>"})
    figures = [
        pattern_plots.scatter_by_pattern(found),
        pattern_plots.scatter_by_group(found, lm.groups(essay, "Essay score", split="25%")),
        pattern_plots.scatter_by_time(found, in_session=True),
        pattern_plots.scatter_by_time(found, in_session=False),
    ]
    for figure in figures:
        assert {trace.type for trace in figure.data} == {"scattergl"}
        assert sorted(one for trace in figure.data for one in trace.customdata or ()) == list(range(800))
    assert "&lt;a href" in figures[0].data[0].name


def test_the_results_draw_themselves(found):
    results = found, found.worth, found.stretches, lm.line_up(found.stretches)
    assert all(result.plot().data for result in results)
