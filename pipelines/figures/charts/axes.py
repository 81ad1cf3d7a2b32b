"""Plotly axes that several charts share."""

from collections.abc import Iterable
from typing import Any

from learnmap.pipelines.inference.busy_span import BusySpan


def named_axis(ticks: Iterable[str], **more: Any) -> dict[str, Any]:
    """Return an axis of positions, so that names which look like numbers or are cut alike stay apart."""
    text = list(ticks)
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
    return {"tickvals": list(range(len(text))), "ticktext": text} | plain | more


def time_title(span: BusySpan | None, title: str = "") -> dict[str, str]:
    """Return a title that says what an axis leaves out, so that a saved figure says it too."""
    note = f"<sub>Not shown: {span.outside}</sub>" if span else ""
    return {"text": "<br>".join(filter(None, (title, note)))}
