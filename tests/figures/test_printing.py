import re
from base64 import b64encode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import learnmap as lm
from learnmap.pipelines.figures.output.chart_files import chart_file, chart_for_paper
from learnmap.pipelines.figures.output.printing import FigureStyle
from learnmap.pipelines.figures.palette import COLOURS

RED = (255, 0, 0)


def drawing(inside):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {names} width="40" height="40">{inside}</svg>'


def colours_in(svg):
    with Image.open(BytesIO(chart_file(svg, "png", title="", style=FigureStyle()))) as image:
        return {colour for _, colour in image.convert("RGB").getcolors(100_000)}


def test_a_column_is_90_mm_in_every_format_and_grey_is_grey(tmp_path):
    model = lm.markov(lm.sequences(["abcabd"]))
    for kind in ("svg", "pdf", "png"):
        model.save(tmp_path / f"map.{kind}", width="single", greyscale=True)
    points = pytest.approx(90 / 25.4 * 72, abs=0.1)
    assert float(re.search(r'width="([\d.]+)pt"', (tmp_path / "map.svg").read_text("utf-8"))[1]) == points
    assert float(re.search(rb"MediaBox ?\[0 0 ([\d.]+)", (tmp_path / "map.pdf").read_bytes())[1]) == points
    with Image.open(tmp_path / "map.png") as image:
        assert (image.width, round(image.info["dpi"][0])) == (1063, 300)
        assert np.ptp(np.asarray(image.convert("RGB")), axis=2).max() == 0


def test_grey_bars_differ_in_shade_and_pattern():
    bars = [{"type": "bar", "name": "#0072b2", "marker": {"color": colour}} for colour in COLOURS[:5]]
    figure = {"data": bars, "layout": {"font": {"color": "#eef1f6"}}}
    assert chart_for_paper(figure, FigureStyle())["layout"]["font"]["color"] == "#1c2433"
    grey = chart_for_paper(figure, FigureStyle(greyscale=True))["data"]
    assert np.diff(sorted(int(bar["marker"]["color"][1:3], 16) for bar in grey)).min() > 40
    assert len({bar["marker"]["pattern"]["shape"] for bar in grey}) == 5
    assert grey[0]["name"] == "#0072b2"


def test_a_drawing_shows_its_own_images_and_no_file(tmp_path):
    Image.new("RGB", (4, 4), RED).save(path := tmp_path / "private.png")
    image = '<image width="40" height="40" {}="{}"/>'.format
    assert RED in colours_in(
        drawing(image("xlink:href", f"data:image/png;base64,{b64encode(path.read_bytes()).decode()}"))
    )
    nested = b64encode(drawing(image("href", path)).encode()).decode()
    for inside in (
        image("href", path),
        image("xlink:href", path.as_uri()),
        image("href", f"data:image/svg+xml;base64,{nested}"),
        image("href", f"data:image/png;base64,{nested}"),
        f'<filter id="f"><feImage href="{path}"/></filter><rect width="40" height="40" filter="url(#f)"/>',
        f'<rect style="fill:url({path})" onclick="alert(1)"/><script>alert(1)</script>',
    ):
        assert RED not in colours_in(drawing(inside))
        kept = (
            chart_file(drawing(inside), "svg", title="", style=FigureStyle())
            .decode()
            .partition("</style>")[2]
        )
        assert not re.search("href|url|alert", kept)


@pytest.mark.parametrize(
    "svg",
    [
        '<!DOCTYPE svg [<!ENTITY a "b">]>' + drawing("&a;"),
        "<svg",
        drawing("").replace("40", "1e9"),
        drawing("<g>" * 99 + "</g>" * 99),
    ],
    ids=["entity", "broken", "huge", "deep"],
)
def test_an_unusable_drawing_is_refused(svg):
    with pytest.raises(lm.LearnmapError):
        chart_file(svg, "png", title="", style=FigureStyle())
