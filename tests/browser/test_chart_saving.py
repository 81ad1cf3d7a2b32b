"""Charts saved by the library, which starts a browser of its own."""

import asyncio
import re
from html import escape
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import plotly.graph_objects as go
import pytest

import learnmap as lm
from learnmap.pipelines.figures.charts.theme import template
from learnmap.pipelines.figures.fonts import text_width


@pytest.fixture
def server():
    """It notes what it is asked for."""

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Noting) as running:
        running.asked = []
        Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def test_a_notebook_saves_a_chart_in_our_font_and_fetches_nothing(server, tmp_path):
    label = "mill hill minimum " * 3
    chart = go.Figure(go.Bar(x=[1], y=[1], marker_color="#d55e00"), layout={"template": template()})
    chart.add_annotation(text=label.strip(), showarrow=False, bgcolor="#ffffff", borderpad=0, borderwidth=0)
    chart.add_layout_image(source=f"http://127.0.0.1:{server.server_port}/logo.png", sizex=1, sizey=1)

    async def cell():
        lm.save_chart(chart, tmp_path / "chart.svg", width="single", greyscale=True)

    asyncio.run(cell())
    svg = (tmp_path / "chart.svg").read_text("utf-8")
    assert server.asked == []
    assert 'width="255.118pt"' in svg
    assert "@font-face" in svg
    assert "213, 94, 0" not in svg
    box = re.search(r'<rect [^>]*width="([\d.]+)"[^>]*/><text[^>]*>mill', svg)
    assert float(box[1]) == pytest.approx(text_width(label.strip(), 12), rel=0.02)
    assert chart.layout.width is None


def test_the_command_saves_the_charts_of_a_report_without_names(cli, tmp_path, monkeypatch):
    def spelt_out(charts, _):
        """In the browser's place: all that it would be given, as text."""
        return [f'<svg width="9" height="9"><text>{escape(one.to_json())}</text></svg>' for one in charts]

    monkeypatch.setattr("learnmap.pipelines.figures.output.chart_saving.drawings", spelt_out)
    rows = [f"{name},{action}" for name in ("Ana Silva", "Ben Okafor") for action in ("read", "quiz", "read")]
    (log := tmp_path / "log.csv").write_text("\n".join(["learner,action", *rows]))
    (recipe := tmp_path / "recipe.toml").write_text("[clusters]\nskip = true\n[states]\nskip = true")
    folder = tmp_path / "charts"
    status, _, errors = cli(
        "report",
        log,
        "--recipe",
        recipe,
        "-o",
        tmp_path / "r.html",
        "--charts",
        folder,
        "--row-order",
        "oldest-first",
    )
    assert status == 0, errors
    assert len(list(folder.iterdir())) == 6
    timelines = folder / "timelines-one-row-for-each-learner"
    assert timelines.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert timelines.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    svg = timelines.with_suffix(".svg").read_text("utf-8")
    assert "Learner P" in svg
    assert "Silva" not in svg


def test_mistakes_name_their_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-browser"))
    model = lm.markov(lm.sequences(["abab"]))
    for chart, name, settings, remedy in [
        (model.heat_map(), "a.svg", {}, "Install one, or set BROWSER_PATH"),
        (model.heat_map(), "a.jpg", {}, r"\.svg, \.png or \.pdf"),
        (model.heat_map(), "a.svg", {"width": "wide"}, "single"),
        (model, "a.svg", {}, "its own save"),
    ]:
        with pytest.raises(lm.LearnmapError, match=remedy):
            lm.save_chart(chart, tmp_path / name, **settings)
    assert list(tmp_path.iterdir()) == []
