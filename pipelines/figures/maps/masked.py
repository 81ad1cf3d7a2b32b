"""Any map with the labels that others may see."""

from collections.abc import Mapping
from dataclasses import replace

from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.privacy.derived import quoting
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.text.names import told_apart


def masked_scene(scene: Scene, mask: Mask, more: Mapping[str, str]) -> Scene:
    """Return the scene for a file, without its tooltips. `more` renames what is no action, such as groups."""
    names = mask.actions | dict(more)

    def text(real: str) -> str:
        return names.get(real) or quoting(mask, real, names)

    real = list(dict.fromkeys([*scene.layout.names, *(node.name for node in scene.nodes)]))
    nodes = dict(zip(real, told_apart(map(text, real)), strict=True))
    return replace(
        scene,
        nodes=tuple(
            replace(one, name=nodes[one.name], note=text(one.note), tooltip=()) for one in scene.nodes
        ),
        edges=tuple(
            replace(one, source=nodes[one.source], target=nodes[one.target], tooltip=())
            for one in scene.edges
        ),
        layout=replace(scene.layout, names=tuple(nodes[name] for name in scene.layout.names)),
        title=text(scene.title),
        measures={name: text(title) for name, title in scene.measures.items()},
        legend=tuple(replace(entry, text=text(entry.text)) for entry in scene.legend),
        view=masked_view(scene.view, nodes),
    )


def masked_view(view: MapView, nodes: Mapping[str, str]) -> MapView:
    """Return the view with its nodes renamed. What it says of a node that is not among them is left out."""
    positions = {nodes[name]: point for name, point in view.positions.items() if name in nodes}
    return view.model_copy(update={"positions": positions, "isolated": nodes.get(view.isolated or "")})
