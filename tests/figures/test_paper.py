"""Figures that go into a paper as they are."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import learnmap as lm
from learnmap.pipelines.figures.output.chart_files import chart_for_paper
from learnmap.pipelines.figures.output.printing import FigureStyle
from learnmap.pipelines.figures.output.spacing import spaced_pictures
from tests.term.classes import read, steady_class


@pytest.fixture(scope="module")
def log():
    found = read(steady_class(learners=12, weeks=3))
    return replace(found, learners=found.learners.assign(Grade=range(12), Tutor=["Dr Xzq", "Dr Yzq"] * 6))


@pytest.fixture
def saved(tmp_path):
    """Saves a figure, and returns its drawing and its words."""

    def save(function, *first, **settings):
        function(*first, tmp_path / "figure.svg", **settings)
        svg = ElementTree.parse(tmp_path / "figure.svg").getroot()
        return svg, " ".join(text.text for text in svg.iterfind(".//{*}text"))

    return save


def places(svg):
    """For each panel, the place and the colour of each node."""
    return [
        {
            " ".join(text.text for text in node.iterfind(".//*[@class='lm-name']")): (
                node.get("transform"),
                node.find(".//*[@class='lm-card']").get("stroke"),
            )
            for node in panel
        }
        for panel in svg.iterfind(".//*[@class='lm-nodes']")
    ]


def millimetres(svg):
    return [round(float(svg.get(side).removesuffix("pt")) * 25.4 / 72) for side in ("width", "height")]


def test_groups_share_one_layout_and_one_legend_and_stay_masked(log, saved):
    found = lm.compare(log.sessions(), by="Tutor", draws=100)
    svg, words = saved(lm.save_panels, found, width="double")
    first, second = places(svg)
    assert first == second
    assert (words.count("start here"), millimetres(svg)[0]) == (1, 190)
    assert re.findall(r"\(.\) Tutor Group .", words) == ["(a) Tutor Group A", "(b) Tutor Group B"]
    assert "zq" not in ElementTree.tostring(svg.find("{*}title"), "unicode") + words
    assert "Dr Xzq" in saved(lm.save_panels, found, names=True)[1]


def test_maps_of_different_logs_get_one_layout_and_one_palette(saved):
    maps = {
        "Early": lm.markov(lm.sequences(["bcbc", "bcc"])),
        "Late": lm.markov(lm.sequences(["abca", "acc"])),
    }
    early, late = places(saved(lm.save_panels, maps, columns=1)[0])
    assert (early["b"], early["c"], early["a"][0]) == (late["b"], late["c"], late["a"][0])
    for wrong, cause in (
        ([], "no map"),
        ([lm.sequences(["ab"])], "Panels are maps"),
        ([maps["Late"]] * 13, "12"),
    ):
        with pytest.raises(lm.LearnmapError, match=cause):
            saved(lm.save_panels, wrong)


def test_caption_legend_and_colours_are_the_users(log, saved):
    model = lm.markov(log.sessions())
    svg, words = saved(model.save, caption=False, legend=False, colours={"Read": "#CC0000"})
    assert not re.search("Showing|start here", words)
    assert places(svg)[0]["Read"][1] == "#cc0000"
    found = lm.compare(log.sessions(), by="Tutor", draws=100)
    svg, _ = saved(found.save, colours={found.main.names[0]: "#123456"})
    assert "#123456" in ElementTree.tostring(svg, "unicode")
    for colours, cause in (({"Raed": "#cc0000"}, "Choose from"), ({"Read": '"><a'}, "hexadecimal")):
        with pytest.raises(lm.LearnmapError, match=cause):
            saved(model.save, colours=colours)
    chart = lm.distribution_plot(log.sessions()).to_plotly_json()
    styled = chart_for_paper(chart, FigureStyle(legend=False, colours={"Read": "#cc0000"}))
    assert [one["name"] for one in styled["data"] if "#cc0000" in str(one)] == ["Read"]
    assert styled["layout"]["showlegend"] is False
    cells = json.loads(lm.index_plot(log.sessions()).to_json())
    assert "rgba(204,0,0," in str(chart_for_paper(cells, FigureStyle(colours={"Read": "#cc0000"}))["data"][0])


def test_a_figure_names_its_filter_but_not_whom_it_keeps(log, saved):
    tutor = lm.AttributeFilter("Tutor", values=("Dr Xzq",))
    sessions = log.filter(start="2025-09-08", attributes=[tutor]).sessions()
    words = saved(lm.markov(sessions).save)[1]
    assert "Filtered to days from 2025-09-08, learners chosen by a hidden attribute." in words
    assert "Filtered" not in saved(lm.markov(log.sessions()).save)[1]
    assert "2025-09-08" in lm.index_plot(sessions).layout.meta["note"]


@pytest.mark.parametrize("seed", range(4))
def test_in_one_column_no_arrow_is_a_stub_under_its_label(seed):
    random, actions = np.random.default_rng(seed), [f"Action {at}" for at in range(3 + 3 * seed)]
    scene = lm.markov(lm.sequences(random.choice(actions, (20, 12)).tolist()))._scene
    [picture] = spaced_pictures([replace(scene, view=scene.view.model_copy(update={"layout": "tall"}))], 0)
    for stroke in picture.strokes:
        if stroke.label_box is not None and stroke.edge.source != stroke.edge.target:
            line = np.linspace(stroke.arrow[0], stroke.arrow[3], 200)
            in_sight = (np.abs(line - stroke.label_box[:2]) > stroke.label_box[2:]).any(axis=1).mean()
            assert in_sight * np.linalg.norm(line[-1] - line[0]) >= 14, stroke.edge


@pytest.mark.parametrize("width", ["single", "one-and-a-half", "double"])
def test_three_states_take_little_of_a_page(log, saved, compiled_engine, width):
    graph = lm.fit(log.sessions(), states=3, starts=1).plot()
    assert millimetres(saved(graph.save, width=width)[0])[1] <= 135


def test_an_action_that_is_rare_in_a_tactic_is_not_said_to_have_no_data(saved):
    sessions = lm.sequences(["ab" * 20 + "c", "cdcd"] * 20, learners=[f"s{at // 4}" for at in range(40)])
    words = saved(lm.save_panels, lm.tactics(sessions, clusters=2))[1]
    assert "rare here" in words and "no data" not in words
