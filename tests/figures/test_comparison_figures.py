import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from benchmarks.classes import first_against_rest, planted, simulated_class
from learnmap.pipelines.figures.charts.comparison_charts import learner_plot
from learnmap.pipelines.figures.charts.forest_plot import forest_plot
from learnmap.pipelines.figures.maps.comparison_maps import group_scene, pair_scene
from learnmap.pipelines.figures.maps.difference_map import difference_scene, signed_text
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.picture import shown_edges
from learnmap.pipelines.figures.palette import LESS, MORE, NEUTRAL
from learnmap.pipelines.inference.intervals import edge_interval

ACTIONS = ["a", "b", "c"]


def small_scene(**options):
    first = pd.DataFrame([[0.2, 0.8, 0], [0.502, 0.498, 0], [0, 0, 1]], ACTIONS, ACTIONS)
    second = pd.DataFrame([[0.5, 0.5, 0], [0.5, 0.5, 0], [np.nan] * 3], ACTIONS, ACTIONS)
    starts = pd.Series([0.7, 0.3, 0], ACTIONS), pd.Series([0.4, 0.6, 0], ACTIONS)
    return difference_scene(first, second, *starts, names=("High", "Low"), **options)


@pytest.fixture(scope="module")
def sessions():
    """Simulated: the first 12 learners go from a000 to a001 more often, and the very first is very active."""
    usual = np.full((4, 4), 0.25)
    return simulated_class(
        [planted(usual, 0.2)] * 12 + [usual] * 12, [200] + [20] * 23, np.random.default_rng(0)
    )


def test_differences_are_signed_and_no_data_is_not_a_difference():
    scene = small_scene()
    assert {(edge.source, edge.target): (edge.readings[0].label, edge.colour) for edge in scene.edges} == {
        ("a", "b"): ("+0.30", MORE),
        ("a", "a"): ("−0.30", LESS),
        ("b", "a"): ("+0.002", MORE),
        ("b", "b"): ("−0.002", LESS),
    }
    nodes = {node.name: (node.note, node.ring_colour) for node in scene.nodes}
    assert (nodes["a"], nodes["b"]) == (("starts +0.30", MORE), ("starts −0.30", LESS))
    assert not any("reliable" in entry.text for entry in scene.legend)
    assert signed_text(-1e-9) == "0.00"


def test_a_small_supported_edge_opens_in_view_and_the_rest_are_set_apart():
    evidence = pd.DataFrame({"from": ["b", "a"], "to": ["a", "b"], "significant": [True, False]})
    scene = small_scene(evidence=evidence, supported_starts={"a"})
    assert {(edge.source, edge.target): edge.dash for edge in shown_edges(scene, scene.view, 3)} == {
        ("b", "a"): "solid",
        ("a", "b"): "dotted",
        ("a", "a"): "dotted",
    }
    assert {node.name: node.ring_colour for node in scene.nodes} == {"a": MORE, "b": NEUTRAL, "c": NEUTRAL}


def test_a_forest_plot_keeps_rows_intervals_and_text():
    rows = {"difference": [0.2, -0.1], "low": [0.1, -0.4], "high": [0.5, 0.1], "significant": [True, False]}
    figure = forest_plot(pd.DataFrame(rows, [7, 9]), ["<b>x", "y"], title="t", sides=("up", "down"))
    found, rest = figure.data
    assert (found.name, found.customdata, rest.y, rest.marker.symbol) == ("up", (7,), (1,), "circle-open")
    assert (*found.error_x.arrayminus, *found.error_x.array) == pytest.approx((0.1, 0.3))
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;x", "y")


@pytest.mark.parametrize("weight", ["events", "learners"])
def test_the_difference_map_is_one_group_map_minus_the_other(sessions, weight):
    result = lm.compare(sessions, first_against_rest(sessions, 12), weight=weight, draws=500)
    layout = markov_scene(lm.markov(sessions)).layout
    first, second = (
        {(edge.source, edge.target): edge.weight for edge in group_scene(result, group, layout).edges}
        for group in result.groups
    )
    edges = {(edge.source, edge.target): edge for edge in pair_scene(result.main, layout=layout).edges}
    assert {key: edge.readings[0].label for key, edge in edges.items() if edge.dash == "solid"} == {
        key: signed_text(first[key] - second[key]) for key in [("a000", "a001"), ("a000", "a002")]
    }


def test_a_very_active_learner_is_the_largest_dot(sessions):
    result = lm.compare(sessions, first_against_rest(sessions, 12), draws=500)
    dots = learner_plot(result, result.main, result.edges.iloc[1]).data[0]
    *_, second, largest = np.argsort(dots.marker.size)
    assert f"<b>{result.groups[0].learners[0]}</b>" in dots.hovertext[largest]
    assert dots.marker.size[largest] > 2 * dots.marker.size[second]


def test_a_comparison_draws_itself(sessions, tmp_path):
    result = lm.compare(sessions, first_against_rest(sessions, 12).rename("<i>Room"), draws=500)
    page = result._repr_html_()
    assert 'class="lm-map"' in page
    assert "<i>Room" not in page
    result.save(tmp_path / "x.svg", layout="circle", names=True)
    assert "Likelier for &lt;i&gt;Room A" in (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert result.forest_plot().layout.yaxis.ticktext[0] == "a000 → a001"


def test_one_edges_interval_is_that_of_the_whole_table(sessions):
    row = lm.intervals(sessions).edges.iloc[6]
    assert edge_interval(sessions, row["from"], row["to"]) == pytest.approx((row["low"], row["high"]))
