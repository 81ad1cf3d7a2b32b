"""Charts as files without the dashboard. Plotly's kaleido lays them out in an installed browser."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from choreographer.browsers import Chromium
from kaleido import Kaleido, PageGenerator
from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError
from plotly.graph_objects import Figure

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.fonts import BOLD, FONTS, REGULAR
from learnmap.pipelines.figures.output.chart_files import HEIGHT, chart_for_paper
from learnmap.pipelines.figures.output.printing import FigureStyle

SCREEN_WIDTH = 900
NO_BROWSER = (
    "Saving a chart needs Chrome, Chromium or Edge, and none could be started. Install one, or set "
    "BROWSER_PATH to its program. The dashboard's download buttons need neither."
)


class _OfflineChromium(Chromium):
    """It finds no host, so neither a figure nor the browser's own services can reach one."""

    def get_cli(self) -> Sequence[str]:
        return [*super().get_cli(), "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]


class _Page(PageGenerator):
    # Plotly measures text at once, in whichever font has loaded by then.
    header = f"""{PageGenerator.header}<link rel="stylesheet" href="{(FONTS / "inter.css").as_uri()}">"""
    footer = f"""<script>
        const toImage = Plotly.toImage, fonts = ["{REGULAR} 1em Inter", "{BOLD} 1em Inter"];
        Plotly.toImage = (...all) =>
            Promise.all(fonts.map((font) => document.fonts.load(font))).then(() => toImage(...all));
        </script>{PageGenerator.footer}"""


def drawings(charts: Iterable[Figure], style: FigureStyle) -> list[str]:
    """Return the SVG of each chart, for `chart_file`. One browser draws them all."""
    figures = [chart_for_paper(_sized(chart), style) for chart in charts]
    # In a thread, because a notebook's own event loop is running in this one.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, _drawn(figures)).result()
        except (ChromeNotFoundError, BrowserFailedError) as error:
            raise LearnmapError(NO_BROWSER) from error
        except (BrowserClosedError, TimeoutError) as error:
            raise LearnmapError(
                "The browser gave up on this chart. Filter the log, and try again."
            ) from error


def _sized(chart: Figure) -> dict[str, Any]:
    figure = json.loads(chart.to_json())
    figure["layout"] = {"width": SCREEN_WIDTH, "height": HEIGHT} | figure["layout"]
    return figure


async def _drawn(figures: list[dict[str, Any]]) -> list[str]:
    async with Kaleido(page_generator=_Page(mathjax=False), browser_cls=_OfflineChromium) as browser:
        return [(await browser.calc_fig(figure, {"format": "svg"})).decode() for figure in figures]
