"""How results appear in a notebook. Drawing is imported when it is first needed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from html import escape
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

from learnmap.pipelines.disk import write_file
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.filter_wording import filter_note
from learnmap.pipelines.privacy.derived import group_names, lettered_groups, phase_names
from learnmap.pipelines.privacy.disclosure import by_default
from learnmap.pipelines.privacy.mask import Mask

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.maps.scene import Scene
    from learnmap.pipelines.inference.comparison.groups import Grouping

DEEPEST_LOG = 6


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """This is the map of a group or a cluster, or a graph of hidden states. A notebook shows it."""

    _scene: "Scene"
    _log: EventLog
    _groups: "Grouping | tuple[str, ...]" = ()  # those that it names, or only their names

    def save(self, path: str | Path, *, names: bool = False, **view: Any) -> None:
        """Write it as .svg, .png or .pdf, with the settings of `MarkovMap.save`."""
        save_maps([self], path, view, names=names)

    def _shown(self, scene: "Scene") -> tuple["Scene", str]:
        """Return the scene as others may see it, with the sentence about its log's filters."""
        from learnmap.pipelines.figures.maps.masked import masked_scene

        groups, mask = self._groups, Mask(self._log)
        if isinstance(groups, tuple):
            more = dict(zip(groups, lettered_groups(groups), strict=True))
        elif groups.event_column:
            more = dict(zip(groups.names, phase_names(mask, groups.event_column, groups.names), strict=True))
        elif groups.values is None:  # periods
            more = {}
        else:
            mask = Mask(self._log, by_default(self._log, str(groups.values.name)))
            shown = group_names(mask, groups.values, groups.names, min(one.size for one in groups.groups))
            more = dict(zip(groups.names, shown or lettered_groups(groups.names), strict=True))
        return masked_scene(scene, mask, more), filter_note(map(mask.filters, self._log.filters))

    def __repr__(self) -> str:
        return f"<Map: {self._scene.title}>"

    def _repr_html_(self) -> str:
        return notebook_html([self], titles=[self._scene.title])


def save_maps(
    maps: Sequence[Map],
    path: str | Path,
    settings: Mapping[str, Any],
    *,
    names: bool,
    columns: int | None = None,
) -> None:
    """Write one map, or several as panels. The file's ending gives its format."""
    from learnmap.pipelines.figures.output.map_files import map_drawing
    from learnmap.pipelines.figures.output.map_saving import arranged
    from learnmap.pipelines.figures.output.printing import check_format, figure_file

    check_format(kind := Path(path).suffix.lower().removeprefix("."))
    real, style = arranged([one._scene for one in maps], settings)
    shown = [
        (scene, filter_note(one._log.filters)) if names else one._shown(scene)
        for one, scene in zip(maps, real, strict=True)
    ]
    scenes, notes = [scene for scene, _ in shown], [note for _, note in shown]
    if len(set(notes)) > 1:
        notes = [f"({letter}) {note}" for letter, note in zip(ascii_lowercase, notes, strict=False) if note]
    body, size = map_drawing(scenes, style, " ".join(dict.fromkeys(notes)), columns)
    title = "; ".join(scene.title for scene in scenes)
    write_file(path, figure_file(body, size, kind, title=title, style=style))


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


def on_paper(figure: "Figure", source: object = None) -> "Figure":
    """Return a chart on white, since a notebook may be dark. Its file will name the filters of `source`."""
    from learnmap.pipelines.figures.palette import PAPER

    log = _log_behind(source)
    return figure.update_layout(paper_bgcolor=PAPER, meta={"note": filter_note(log.filters if log else ())})


def _log_behind(result: object) -> EventLog | None:
    """Return the nearest log among a result's fields, their own fields, and so on."""
    level = [result]
    for _ in range(DEEPEST_LOG):
        if log := next((one for one in level if isinstance(one, EventLog)), None):
            return log
        level = [one[0] if isinstance(one, tuple) and one else one for one in level]
        level = [getattr(one, field.name) for one in level if is_dataclass(one) for field in fields(one)]
    return None
