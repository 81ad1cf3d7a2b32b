"""Nothing that can be read is clipped or covered."""

from functools import cache
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import ImageFont

from learnmap.pipelines.figures.fonts import FONTS
from learnmap.pipelines.figures.maps import curves
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.picture import picture_of
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.map_files import map_file
from learnmap.pipelines.logs.from_lists import sequences
from learnmap.pipelines.models.markov import MarkovModel
from tests.figures.logs import random_sessions


@cache
def scene_of(size, hub=False):
    return markov_scene(MarkovModel(random_sessions(size, seed=size, hub=hub)))


@cache
def font(weight):
    name = "Inter-SemiBold.ttf" if weight == "600" else "Inter-Regular.ttf"
    return ImageFont.truetype(FONTS / name, 100, layout_engine=ImageFont.Layout.BASIC)


def plates(svg):
    """The box of each card and edge label in a file, having checked by FreeType that its text is inside."""
    for group in svg.iterfind(".//{*}g[@transform][@class]"):
        x, y = map(float, group.get("transform").removeprefix("translate(").rstrip(")").split())
        left, top, width, height = (float(group[0].get(name)) for name in ("x", "y", "width", "height"))
        for text in group.iterfind(".//{*}text"):
            anchor = "ls" if text.get("x") else "ms"
            ink = np.array(font(text.get("font-weight")).getbbox(text.text, anchor=anchor))
            ink = ink * float(text.get("font-size", 11)) / 100 + [float(text.get(axis, 0)) for axis in "xyxy"]
            assert left <= ink[0] and top <= ink[1] and ink[2] <= left + width and ink[3] <= top + height
        yield x + left, y + top, x + left + width, y + top + height


@pytest.mark.parametrize("layout", ["network", "tall", "circle"])
@pytest.mark.parametrize(
    ("size", "hub"), [(1, 0), (2, 0), (3, 0), (6, 1), (12, 0), (15, 1), (22, 0), (30, 1), (45, 0)]
)
def test_no_label_is_clipped_or_covered(size, hub, layout):
    scene, view = scene_of(size, hub), MapView(layout=layout, actions=40)
    svg = ElementTree.fromstring(map_file(scene, "svg", view))
    boxes = list(plates(svg))
    assert len(boxes) > min(size, 40)
    left, top, width, height = picture_of(scene, view).bounds
    for box in boxes:
        assert left <= box[0] and top <= box[1] and box[2] <= left + width and box[3] <= top + height
    for one, two in combinations(boxes, 2):
        assert one[2] <= two[0] or two[2] <= one[0] or one[3] <= two[1] or two[3] <= one[1]
    assert [layer.get("class") for layer in svg.find("{*}g")] == ["lm-edges", "lm-labels", "lm-nodes"]
    names = [
        " ".join(text.text for text in node.iterfind(".//*[@class='lm-name']"))
        for node in svg.find("{*}g")[2]
    ]
    assert [name.replace(" ", "") for name in names] == [name.replace(" ", "") for name in scene.layout.names]


@pytest.mark.parametrize(("size", "hub"), [(6, 1), (12, 0), (15, 1)])
def test_edges_join_their_cards_and_seldom_pass_behind_others(size, hub):
    scene = scene_of(size, hub)
    picture = picture_of(scene, scene.view)
    behind = 0
    for stroke in picture.strokes:
        for point, name in [(stroke.arrow[0], stroke.edge.source), (stroke.arrow[4], stroke.edge.target)]:
            box = picture.boxes[scene.places[name]]
            assert -9 < (np.abs(point - box[:2]) - box[2:]).max() < 5
        points = curves.points_on(stroke.arrow[None], np.linspace(0, 1, 100))[0, :, None]
        behind += (np.abs(points - picture.boxes[:, :2]) < picture.boxes[:, 2:] - 7).all(axis=2).any()
    assert behind <= 0.1 * len(picture.strokes)


def test_a_shuffled_ring_is_laid_out_with_no_crossing():
    ring = [f"step {number}" for number in np.random.default_rng(0).permutation(14)]
    scene = markov_scene(MarkovModel(sequences([ring * 3])))
    points = dict(zip(scene.layout.names, scene.layout.network, strict=True))
    lines = [(points[edge.source], points[edge.target]) for edge in scene.edges]

    def parts(a, b, c, d):
        turns = [(b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]) for p in (c, d)]
        return turns[0] * turns[1] < 0

    assert not any(parts(*one, *two) and parts(*two, *one) for one, two in combinations(lines, 2))


def test_the_layout_is_the_same_every_time():
    assert scene_of.__wrapped__(12).layout == scene_of(12).layout
