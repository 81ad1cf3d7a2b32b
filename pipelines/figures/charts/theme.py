"""What all Plotly figures share."""

import html

import plotly.graph_objects as go

from learnmap.pipelines.figures.fonts import FAMILY
from learnmap.pipelines.figures.palette import COLOURS, INK, MUTED, PAPER

# From nothing to much. Each starts near its page's colour and ends where the page's ink can still be read.
LIGHT_SCALE = ("#f3f8fc", "#a0cdeb", "#6ab1de", "#4099d2")
DARK_SCALE = ("#262c35", "#1d4b6e", "#1a5f92", "#166fb0")
# The colours of text, of lines and of the page.
LIGHT_PAGE, DARK_PAGE = (INK, "#e0e4ec", PAPER), ("#eef1f6", "#3e434d", "#1d1f24")
LIGHT_FOR_DARK = dict(zip(DARK_SCALE + DARK_PAGE, LIGHT_SCALE + LIGHT_PAGE, strict=True))


def template(*, dark: bool = False) -> go.layout.Template:
    """Return a transparent Plotly template, so that a figure takes the colour of the page."""
    ink, line, paper = DARK_PAGE if dark else LIGHT_PAGE
    axis = {
        "ticks": "",
        "title": {"standoff": 10},
        "gridcolor": line,
        "linecolor": line,
        "zerolinecolor": line,
        "automargin": True,
    }
    return go.layout.Template(
        data={"heatmap": [{"textfont": {"color": ink}}]},
        layout={
            "font": {"family": FAMILY, "size": 12, "color": ink},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "colorway": COLOURS,
            "colorscale": {"sequential": DARK_SCALE if dark else LIGHT_SCALE},
            "hoverlabel": {"bgcolor": paper, "bordercolor": line, "font": {"family": FAMILY, "color": ink}},
            "modebar": {
                # This button would upload the figure, and the data in it, to Plotly's servers.
                "remove": ["sendChartToCloud"],
                "bgcolor": paper,
                "color": "#a7b0c0" if dark else MUTED,
                "activecolor": ink,
            },
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "xaxis": axis,
            "yaxis": axis,
        },
    )


def plain_text(text: str, longest: int | None = None) -> str:
    """Return a user's words escaped for a Plotly label, which would otherwise obey tags,
    templates and TeX.
    """
    if longest and len(text) > longest:
        text = text[: longest - 1].rstrip() + "…"
    return html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")
