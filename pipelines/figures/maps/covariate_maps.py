"""The maps of a model with covariates: what one of them changes, and the map at chosen values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.difference_map import difference_scene
from learnmap.pipelines.figures.maps.markov_map import LEGEND
from learnmap.pipelines.figures.maps.scene import Node, Scene
from learnmap.pipelines.figures.maps.state_graph import scene_of_states
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.models.varying.result import START, CovariateFit, Values
from learnmap.pipelines.text.names import quoted


def effect_scene(fit: CovariateFit, contrast: str | None = None) -> Scene:
    """Return the differences in probability for one of the fit's `contrasts`, by default the first."""
    name = contrast or next(iter(fit.contrasts))
    if name not in fit.contrasts:
        raise LearnmapError(f"There is no contrast “{name}”. Choose from {quoted(fit.contrasts)}.")
    chosen, effects = fit.contrasts[name], fit.effects[fit.effects["contrast"] == name]
    first, second = ({chosen.covariate: value} for value in (chosen.first, chosen.second))
    starts = effects[(effects["from"] == START) & effects["significant"]]
    plain = scene_at(fit)
    scene = difference_scene(
        fit.transitions(first),
        fit.transitions(second),
        fit.initial(first),
        fit.initial(second),
        names=chosen.sides,
        layout=plain.layout,
        evidence=effects,
        supported_starts=set(starts["to"]),
    )
    if not fit.hidden:
        return scene
    shows = {node.name: node.note for node in plain.nodes}
    nodes = tuple(replace(node, note=f"{shows[node.name]}\n{node.note}".strip()) for node in scene.nodes)
    return replace(scene, nodes=nodes, noun="state")


def scene_at(fit: CovariateFit, at: Values | None = None) -> Scene:
    """Return the map at these values of the covariates. All values share the layout of the average map."""
    colours, initial = action_colours(fit.states), fit.initial(at).fillna(0)
    order = np.arange(len(fit.states))
    if not fit.hidden:
        order = np.argsort(
            -np.bincount(fit.data.codes[fit.data.codes >= 0], minlength=len(order)), kind="stable"
        )
    notes = "mostly " + fit.emissions().idxmax(axis="columns") if fit.hidden else pd.Series("", fit.states)
    nodes = [
        Node(
            name=name,
            colour=colours[name],
            ring=initial[name],
            note=notes[name],
            tooltip=(f"Starts {initial[name]:.1%}",),
        )
        for name in np.array(fit.states, object)[order]
    ]
    moves = np.nan_to_num(fit.transitions(at).to_numpy())[np.ix_(order, order)]
    title = ", ".join(f"{name} {value}" for name, value in (at or {}).items()) or "On average"
    scene = scene_of_states(nodes, moves, np.zeros(moves.shape, int), title=title, legend=LEGEND)
    scene = replace(scene, edges=tuple(replace(edge, tooltip=edge.tooltip[:1]) for edge in scene.edges))
    scene = scene if fit.hidden else replace(scene, noun="action", view=MapView())
    return replace(scene, layout=scene_at(fit).layout) if at else scene
