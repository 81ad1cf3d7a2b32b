"""How results appear in a notebook. Drawing is imported when it is first needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnmap.pipelines.privacy.derived import group_names, lettered_groups
from learnmap.pipelines.privacy.disclosure import by_default
from learnmap.pipelines.privacy.mask import Mask

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.maps.scene import Scene
    from learnmap.pipelines.inference.comparison.groups import Grouping
    from learnmap.pipelines.logs.event_log import EventLog


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """This is the map of a group or a cluster, or a graph of hidden states. A notebook shows it."""

    _scene: "Scene"
    _log: "EventLog"
    _groups: "Grouping | tuple[str, ...]" = ()  # those that it names, or only their names

    def save(self, path: str | Path, *, names: bool = False, **view: Any) -> None:
        """Write it as .svg, .png or .pdf, with the settings of `MarkovMap.save`."""
        from learnmap.pipelines.figures.output.map_saving import save_map

        save_map(self._scene, path, view, (lambda scene: scene) if names else self._masked)

    def _masked(self, scene: "Scene") -> "Scene":
        from learnmap.pipelines.figures.maps.masked import masked_scene

        groups = self._groups
        if isinstance(groups, tuple):
            return masked_scene(
                scene, Mask(self._log), dict(zip(groups, lettered_groups(groups), strict=True))
            )
        if groups.values is None:  # periods
            return masked_scene(scene, Mask(self._log), {})
        mask = Mask(self._log, by_default(self._log, str(groups.values.name)))
        shown = group_names(mask, groups.values, groups.names, min(one.size for one in groups.groups))
        return masked_scene(
            scene, mask, dict(zip(groups.names, shown or lettered_groups(groups.names), strict=True))
        )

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
