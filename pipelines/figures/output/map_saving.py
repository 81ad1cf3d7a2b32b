"""Writing a map to disk."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from learnmap.pipelines.checking import checked
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.view import read_view
from learnmap.pipelines.figures.output.map_files import map_file
from learnmap.pipelines.figures.output.printing import FigureStyle


def save_map(scene: Scene, path: str | Path, settings: Mapping[str, Any]) -> None:
    """The file's ending gives its format. `settings` are its style, and changes to the scene's own view."""
    style = {name: value for name, value in settings.items() if name in FigureStyle.model_fields}
    view = scene.view.model_dump() | {name: value for name, value in settings.items() if name not in style}
    kind = Path(path).suffix.lower().removeprefix(".")
    write_file(path, map_file(scene, kind, read_view(view), checked(FigureStyle, style, "figure")))
