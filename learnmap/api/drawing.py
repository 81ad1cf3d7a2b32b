"""How results appear in a notebook. Drawing is imported when it is first needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.maps.scene import Scene


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """The map of a group or a cluster, or a graph of hidden states. A notebook shows it."""

    _scene: "Scene"

    def save(self, path: str | Path, **view: Any) -> None:
        """Write it as .svg, .png or .pdf, with the settings of `MarkovMap.save`."""
        from learnmap.pipelines.figures.output.map_saving import save_map

        save_map(self._scene, path, view)

    def __repr__(self) -> str:
        return f"<Map: {self._scene.title}>"

    def _repr_html_(self) -> str:
        return notebook_html([self], titles=[self._scene.title])


def notebook_html(maps: Iterable[Map], *, titles: Sequence[str] = (), sentences: Sequence[str] = ()) -> str:
    """Maps, each under its title if there are any, and then sentences about them."""
    from learnmap.pipelines.figures.maps.widget import map_markup, standalone

    parts = [map_markup(one._scene) for one in maps]
    for place, title in enumerate(titles):
        parts[place] = f"<h4>{escape(title)}</h4>{parts[place]}"
    if sentences:
        parts.append(f"<ul>{''.join(f'<li>{escape(one)}</li>' for one in sentences)}</ul>")
    # The classes ask MathJax to leave dollar signs in names alone.
    return standalone(f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>')


def on_paper(figure: "Figure") -> "Figure":
    """A chart's ink is dark, and a notebook's own background may be too."""
    from learnmap.pipelines.figures.palette import PAPER

    return figure.update_layout(paper_bgcolor=PAPER)
