"""Room for arrows on paper, where nobody can zoom in or drag a node aside."""

from collections.abc import Sequence

import numpy as np

from learnmap.pipelines.figures.maps.curves import LABEL_HALF_HEIGHT, Floats
from learnmap.pipelines.figures.maps.picture import Picture, Stroke, picture_of
from learnmap.pipelines.figures.maps.scene import Scene

LEAST_BARE = 16  # pixels of an arrow's line that its label must leave in sight
WIDEST_SPREAD = 1.8  # of a small map in a wide column
ROUNDS = 4


def bare_length(stroke: Stroke) -> float:
    """Return how much of an arrow's line, up to its head, a label on it leaves in sight."""
    run = np.abs(stroke.arrow[3] - stroke.arrow[0])
    length = float(np.hypot(*run))
    label = np.array([stroke.label_box[2] if stroke.label_box is not None else 16, LABEL_HALF_HEIGHT]) * 2
    return length * (1 - float((label / np.maximum(run, 0.01)).min()))


def spaced_pictures(scenes: Sequence[Scene], room: float) -> list[Picture]:
    """Draw the maps with their nodes moved apart, all alike, until no arrow is a stub under its label.

    They spread further if they are narrower than `room`.
    """
    pictures, factors = [picture_of(scene, scene.view) for scene in scenes], np.ones(2)
    span = max(np.ptp(picture.boxes[:, 0]) for picture in pictures)
    spare = room - max(picture.bounds[2] for picture in pictures)
    least = np.array([np.clip(1 + spare / max(span, 1), 1, WIDEST_SPREAD), 1])
    for _ in range(ROUNDS):
        needed = np.max([_needed(*pair) for pair in zip(scenes, pictures, strict=True)], axis=0)
        if ((wanted := np.maximum(factors * needed, least)) == factors).all():
            break
        factors = wanted
        pictures = [_spread(scene, factors) for scene in scenes]
    return pictures


def _needed(scene: Scene, picture: Picture) -> Floats:
    """Return by how much the map must grow across and down."""
    factors = np.ones(2)
    for stroke in picture.strokes:
        ends = [scene.places[name] for name in (stroke.edge.source, stroke.edge.target)]
        if ends[0] != ends[1] and stroke.label and (missing := LEAST_BARE - bare_length(stroke)) > 0:
            apart = np.ptp(picture.boxes[ends, :2], axis=0)
            axis = np.abs(stroke.arrow[4] - stroke.arrow[0]).argmax()
            factors[axis] = max(factors[axis], 1 + (missing + 1) / max(apart[axis], 100))
    return factors


def _spread(scene: Scene, factors: Floats) -> Picture:
    view, layout = scene.view, scene.layout
    points = layout.points(view.layout, min(view.actions or layout.shown, len(layout.names)))
    places = zip(layout.names, (np.array(points) * factors).round().tolist(), strict=False)
    return picture_of(scene, view.model_copy(update={"positions": {name: tuple(at) for name, at in places}}))
