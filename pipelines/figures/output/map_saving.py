"""Writing a map to disk."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnmap.pipelines.checking import checked
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.view import read_view
from learnmap.pipelines.figures.output.map_files import map_file
from learnmap.pipelines.figures.output.printing import FigureStyle


def save_map(
    scene: Scene, path: str | Path, settings: Mapping[str, Any], shown: Callable[[Scene], Scene]
) -> None:
    """The file's ending gives its format. `settings` are its style, and changes to the scene's own view.

    `shown` makes the scene that is written, from the one that the settings speak of.
    """
    style = {name: value for name, value in settings.items() if name in FigureStyle.model_fields}
    view = scene.view.model_dump() | {name: value for name, value in settings.items() if name not in style}
    kind = Path(path).suffix.lower().removeprefix(".")
    scene = shown(replace(scene, view=read_view(view)))
    write_file(path, map_file(scene, kind, scene.view, checked(FigureStyle, style, "figure")))
