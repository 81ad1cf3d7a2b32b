"""A map of tactics, states or patterns gets their colours, and speaks of them in place of actions."""

from collections.abc import Sequence
from dataclasses import replace

from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.logs.event_log import EventLog


def in_its_terms(scene: Scene, log: EventLog, groups: Sequence[str] = ()) -> Scene:
    """Return a scene of this log's actions unchanged, and one of labels with their words and colours."""
    if (labelling := log.labelling) is None:
        return scene
    colours = dict(zip(log.actions, labelling.colours, strict=True))

    def worded(*texts: str) -> tuple[str, ...]:
        return tuple(labelling.worded(text, groups) for text in texts)

    return replace(
        scene,
        nodes=tuple(
            replace(one, colour=colours[one.name], note=worded(one.note)[0], tooltip=worded(*one.tooltip))
            for one in scene.nodes
        ),
        edges=tuple(replace(one, tooltip=worded(*one.tooltip)) for one in scene.edges),
        legend=tuple(replace(one, text=worded(one.text)[0]) for one in scene.legend),
        noun=labelling.noun,
    )
