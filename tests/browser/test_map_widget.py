import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from dash import Dash, Input, dcc, html
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import learnmap as lm
from learnmap.pipelines.figures.fonts import ASSETS
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.view import read_view
from learnmap.pipelines.figures.maps.widget import map_markup, standalone
from learnmap.pipelines.figures.output.map_files import map_file
from learnmap.pipelines.figures.palette import LESS
from tests.figures.logs import HOSTILE_NAMES, random_sessions

HOST = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<body style="min-height: 3000px"><div id="host"></div><script>
window.heard = [];
for (const type of ["learnmap:select", "learnmap:view"])
  addEventListener(type, (e) => heard.push([type, e.detail]));
</script>"""


def scene_of(size, seed=3, **options):
    return markov_scene(lm.markov(random_sessions(size, seed=seed, **options)))


@pytest.fixture(scope="module")
def scene():
    return scene_of(8, hub=True)


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def mount(self, markup):
        self.run("document.getElementById('host').innerHTML = arguments[0]", markup)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def control(self, name):
        return self.all(f"[data-setting={name}]")[0]

    def view(self, key="one"):
        return self.run("return learnmap.mapView(arguments[0])", key)

    def heard(self, kind):
        return [detail for name, detail in self.run("return heard") if name == f"learnmap:{kind}"][-1]

    def drag(self, element, x, y):
        ActionChains(self.driver, duration=0).drag_and_drop_by_offset(element, x, y).perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def camera(self):
        return [float(part) for part in self.all(".lm-canvas")[0].get_dom_attribute("viewBox").split()]

    def assert_python_draws_the_same(self, scene):
        on_screen = self.run(
            "return new XMLSerializer().serializeToString(document.querySelector('.lm-canvas'))"
        )
        saved = map_file(scene, "svg", read_view(self.view()))
        (words, numbers), (saved_words, saved_numbers) = drawing(on_screen), drawing(saved)
        assert words == saved_words
        assert numbers == pytest.approx(saved_numbers, abs=0.11)
        assert self.all(".lm-caption")[0].text in " ".join(ElementTree.fromstring(saved).itertext())


def drawing(svg):
    """Every word, colour and coordinate of a map."""
    words, shapes = [], []
    for group in ElementTree.fromstring(svg).iterfind(".//{*}g[@class]"):
        kind = group.get("class").split()[0]
        if kind == "lm-edge":
            line, head = group[-2:]
            words += [group.get("stroke"), line.get("stroke-dasharray")]
            shapes += [
                line.get("d"),
                head.get("d"),
                line.get("stroke-width"),
                str(50 * float(group.get("fill-opacity"))),
            ]
        elif kind in ("lm-label", "lm-node") and group.get("display") != "none":
            words += [*group.itertext(), group[1].get("opacity"), "lm-faded" in group.get("class")]
            shapes += [group.get("transform"), group[0].get("width")]
    return words, [float(number) for number in re.findall(r"-?[\d.]+", " ".join(shapes))]


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "host.html"
    path.write_text(HOST + standalone(""), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def page(chromium, host):
    chromium.get(host)
    yield Page(chromium)
    assert chromium.get_log("browser") == []


@pytest.mark.parametrize("size", [1, 3, 12, 33])
def test_python_and_the_browser_agree_under_every_control(page, size):
    scene = scene_of(size, hub=size == 12)
    page.mount(map_markup(scene, key="one"))
    page.assert_python_draws_the_same(scene)
    page.control("hide_below").send_keys(Keys.END)
    Select(page.control("measure")).select_by_value("time")
    page.assert_python_draws_the_same(scene)
    page.all("summary")[0].click()
    Select(page.control("layout")).select_by_value("circle")
    page.control("fade_below").send_keys(Keys.LEFT)
    page.control("hide_below").send_keys(Keys.HOME, Keys.RIGHT)
    page.control("loops").click()
    if size > 1:
        page.control("actions").send_keys(Keys.LEFT)
    page.all(".lm-node")[0].click()
    view = page.view()
    assert page.heard("view") == {"key": "one", "view": view}
    assert (view["hide_below"], view["fade_below"], view["loops"]) == (0.5, 0.12, False)
    assert (view["actions"], view["isolated"]) == (max(1, scene.layout.shown - 1), scene.layout.names[0])
    page.assert_python_draws_the_same(scene)


def test_a_large_map_is_drafted_under_a_moving_slider_and_finished_when_it_rests(page):
    scene = scene_of(33)
    page.mount(map_markup(scene, key="one"))
    slide = """
        const [slider] = arguments;
        const arrows = () => [...document.querySelectorAll(".lm-line")].map((line) => line.getAttribute("d"));
        const before = arrows();
        slider.value = slider.max;
        slider.dispatchEvent(new Event("input"));
        return [before, arrows()];"""
    before, drafted = page.run(slide, page.control("hide_below"))
    assert set(before) < set(drafted)
    resting = "return !document.querySelector('.lm-map').learnmapWidget.drafted"
    WebDriverWait(page.driver, 10).until(lambda _: page.run(resting))
    page.assert_python_draws_the_same(scene)


def test_a_drag_redraws_only_attached_edges(page, scene):
    def paths():
        return page.run(
            "return [...document.querySelectorAll('.lm-edge')].map((edge) =>"
            " [edge.dataset.source, edge.dataset.target, edge.lastChild.getAttribute('d')])"
        )

    page.mount(map_markup(scene, key="one"))
    before, name = paths(), scene.layout.names[2]
    ActionChains(page.driver, duration=0).click_and_hold(page.all(".lm-node")[2]).move_by_offset(
        37, 21
    ).perform()
    assert [old != new for old, new in zip(before, paths(), strict=True)] == [
        name in old[:2] for old in before
    ]
    ActionChains(page.driver).release().perform()
    assert page.view()["isolated"] is None
    assert page.view()["positions"][name][0] > scene.layout.network[2][0] + 20
    page.assert_python_draws_the_same(scene)


def test_the_view_outlives_its_widget_until_it_is_reset(page, scene):
    page.mount(map_markup(scene, key="one"))
    fresh = page.view()
    page.drag(page.all(".lm-node")[1], 30, 30)
    page.control("hide_below").send_keys(Keys.LEFT)
    arranged = page.view()
    page.mount(map_markup(scene_of(8, seed=4), key="one"))
    assert page.view() == arranged != fresh
    page.mount(map_markup(scene, key="one") + map_markup(scene, key="two"))
    assert page.view("two") == fresh
    page.all("summary")[0].click()
    page.all("[data-reset]")[0].click()
    assert page.view() == fresh


def test_linked_maps_move_together(page, scene):
    difference = replace(
        scene, edges=tuple(replace(edge, colour=LESS, dash="dotted") for edge in scene.edges)
    )
    page.mount(
        map_markup(difference, key="one", link="pair", controls=False)
        + map_markup(scene, key="two", link="pair")
        + map_markup(scene, key="three")
    )
    page.drag(page.all(".lm-node")[1], 30, 30)
    assert page.view()["positions"] == page.view("two")["positions"] != page.view("three")["positions"]
    page.assert_python_draws_the_same(difference)


def test_clicks_and_hovering(page, scene):
    page.mount(map_markup(scene, key="one"))
    edge = scene.drawn_edges[0]
    page.all(".lm-label")[-1].click()
    assert page.heard("select") == {
        "key": "one",
        "kind": "edge",
        "source": edge.source,
        "target": edge.target,
    }
    ActionChains(page.driver, duration=0).move_to_element(page.all(".lm-node")[3]).perform()
    assert page.all(".lm-tooltip")[0].text.splitlines() == [scene.nodes[3].name, *scene.nodes[3].tooltip]
    page.all(".lm-node")[3].click()
    assert page.heard("select") == {"key": "one", "kind": "node", "name": scene.nodes[3].name}
    spoken = page.all(".lm-node")[3].get_attribute("aria-label")
    assert spoken.startswith(f"{scene.nodes[3].name} {scene.nodes[3].note}")
    lit = page.all(".lm-edge:not(.lm-dimmed)")
    assert lit and all(scene.nodes[3].name in one.get_attribute("aria-label") for one in lit)
    page.all(".lm-node")[3].click()
    assert page.heard("select")["kind"] is None and not page.all(".lm-dimmed")


def test_the_keyboard_reaches_nodes_and_edges(page, scene):
    page.mount(map_markup(scene, key="one", controls=False))
    name, (x, y) = scene.layout.names[0], scene.layout.network[0]
    page.press(Keys.TAB, Keys.RIGHT, Keys.ENTER)
    assert (page.view()["positions"][name], page.view()["isolated"]) == ([x + 20, y], name)
    page.press("e", "e", Keys.ENTER)
    second = [edge for edge in scene.drawn_edges if name in (edge.source, edge.target)][1]
    assert (page.heard("select")["source"], page.heard("select")["target"]) == (second.source, second.target)
    page.press(Keys.ESCAPE)
    assert page.heard("select")["kind"] is None


def test_zooming_leaves_the_wheel_to_the_page(page, scene):
    page.mount(map_markup(scene, key="one"))
    whole = page.camera()
    ActionChains(page.driver).scroll_from_origin(
        ScrollOrigin(page.all(".lm-canvas")[0], 0, 0), 0, 40
    ).perform()
    WebDriverWait(page.driver, 5, 0.05).until(lambda _: page.run("return scrollY") == 40)
    assert page.camera() == whole
    page.all("[data-zoom=in]")[0].click()
    assert page.camera()[2] == pytest.approx(whole[2] / 1.4)
    page.all("[data-zoom=fit]")[0].click()
    assert page.camera() == whole


def test_on_a_phone(page, scene):
    send = page.driver.execute_cdp_cmd

    def touch(*frames):
        for kind, points in zip(["Start", *["Move"] * (len(frames) - 1), "End"], [*frames, []], strict=True):
            touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    send(
        "Emulation.setDeviceMetricsOverride",
        {"width": 390, "height": 900, "deviceScaleFactor": 1, "mobile": True},
    )
    send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    try:
        page.mount(map_markup(scene, key="one"))
        assert page.view()["layout"] == "tall"
        assert page.run("return document.documentElement.scrollWidth") == 390
        box, name = page.all(".lm-node")[0].rect, scene.layout.names[0]
        x, y = box["x"] + 30, box["y"] + 12
        touch([(x, y)], [(x, y + 20)], [(x, y + 40)])
        assert page.view()["positions"][name][1] > scene.layout.tall[0][1] + 40
        assert page.run("return scrollY") == 0
        width = page.camera()[2]
        touch([(150, 300), (250, 300)], [(130, 300), (270, 300)], [(100, 300), (300, 300)])
        assert page.camera()[2] == pytest.approx(width / 2, rel=0.05)
    finally:
        send("Emulation.setTouchEmulationEnabled", {"enabled": False})
        send("Emulation.clearDeviceMetricsOverride", {})


def test_a_notebook_shows_names_as_text(page, tmp_path):
    output = lm.markov(lm.sequences([HOSTILE_NAMES]))._repr_html_()
    (tmp_path / "cells.html").write_text(HOST + output * 2, encoding="utf-8")
    page.driver.get((tmp_path / "cells.html").as_uri())
    assert len(page.all(".lm-live")) == 2
    for node in page.all(".lm-node")[:4]:
        node.click()
    assert page.heard("select")["name"] in HOSTILE_NAMES
    assert page.run("return window.hacked") is None and not page.all("img")


def test_dash_loads_the_scripts_and_the_font_by_itself(restart, dash_duo, scene):
    # The first app to answer takes all the callbacks of the process, so that must be the dashboard.
    assert restart().server.test_client().get("/").status_code == 200
    app = Dash(assets_folder=ASSETS, assets_ignore=r"^(?!canvas|curves|gestures|picture|widget|inter).*")
    app.layout = [html.Div(id="host"), dcc.Store(id="markup", data=map_markup(scene, key="one"))]
    app.clientside_callback(
        "(markup) => { document.getElementById('host').innerHTML = markup; }", Input("markup", "data")
    )
    dash_duo.start_server(app)
    dash_duo.wait_for_element(".lm-live")
    Page(dash_duo.driver).assert_python_draws_the_same(scene)
    assert dash_duo.driver.execute_script("return (await document.fonts.load('600 14px Inter')).length") == 1
    assert not dash_duo.get_logs()
