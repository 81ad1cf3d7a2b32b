"""The scene of a first-order Markov model."""

from dataclasses import replace
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.layout import MOST_NODES, lay_out
from learnmap.pipelines.figures.maps.of_labels import in_its_terms
from learnmap.pipelines.figures.maps.scene import Edge, Layout, LegendEntry, Node, Reading, Scene
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.inference.maps.flow import Flow, ends_matter
from learnmap.pipelines.logs.pace import resolution
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.text.shares import percent

MEASURES = {
    "probability": "Probability",
    "share": "Share of visits",
    "count": "Count",
    "learners": "Learners",
    "probability-width": "Probability, also as width",
    "time": "Median time",
}
LEGEND = (
    LegendEntry("What learners do next"),
    LegendEntry("Share of sessions that start here", "ring"),
)
ENDS = LegendEntry("Share of visits that end the session", "foot")
# One transition out of a rare action has probability 1, and would look like the strongest finding.
# Such edges are dashed.
FEWEST_EXITS = 10
THIN_EVIDENCE = LegendEntry(f"From an action with under {FEWEST_EXITS} transitions", "dashed")
WIDTH_POWER = 0.75  # of the count: below 1, so that common and very common both stand out
TIME_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"))


def markov_scene(model: MarkovModel, *, layout: Layout | None = None, by_probability: bool = False) -> Scene:
    """Pass another scene's `layout` to keep its actions and their places.

    Widths and places follow how often a step is taken, or else, `by_probability`, how likely it is.
    """
    nodes = _nodes(model)
    if not nodes and layout is None:
        raise LearnmapError("There are no events to map. Widen the filters.")
    names = layout.names if layout else [node.name for node in nodes[:MOST_NODES]]
    edges = _edges(model, set(names))
    legend = [*LEGEND]
    if any(node.ends for node in nodes):
        legend.append(ENDS)
    if any(edge.dash == "dashed" for edge in edges):
        legend.append(THIN_EVIDENCE)
    timed = model.sequences.log.clock != "steps"
    if by_probability and layout is None:
        # Stored projects count on these places, so a card's further lines and other readings have no say.
        cards = [replace(node, note=node.note.partition("\n")[0]) for node in nodes]
        layout = lay_out(cards, [replace(edge, readings=()) for edge in edges])
    scene = Scene(
        nodes=nodes,
        edges=edges,
        layout=layout or lay_out(nodes, edges),
        measures={name: title for name, title in MEASURES.items() if timed or name != "time"},
        legend=tuple(legend),
        transitions=len(model.sequences.transitions),
        view=MapView(measure="probability-width") if by_probability else MapView(),
    )
    return in_its_terms(scene, model.sequences.log)


def flow_scene(flow: Flow, *, layout: Layout | None = None) -> Scene:
    """Without navigation, arrows open as shares of all visits, so that they and the leavers add up."""
    scene = markov_scene(flow.model, layout=layout)
    return replace(scene, view=MapView(measure="share")) if flow.through else scene


def by_frequency(model: MarkovModel) -> NDArray[np.intp]:
    """Return the codes of the actions that occur, the most frequent first."""
    events = model.frequencies.to_numpy()
    return np.argsort(-events, kind="stable")[: np.count_nonzero(events)]


def probability_text(probability: float) -> str:
    """Write a probability, but never 0.00 for what happened, nor 1.00 for what did not always."""
    if 0 < probability < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= probability < 1 else f"{probability:.2f}"


def duration_text(seconds: float, finest: int = 0) -> str:
    """Write a time no more exactly than a log whose times are whole numbers of `finest` seconds knows it."""
    if seconds < finest:
        return f"<{duration_text(finest)}"
    if finest:
        seconds = finest * int(seconds / finest + 0.5)
    for length, unit in TIME_UNITS:
        if seconds >= length:
            return f"{round(seconds / length, 1 if seconds < 10 * length else 0):g} {unit}"
    return f"{seconds:.2g} s"


def _short_percent(share: float) -> str:
    return percent(share).replace("under ", "<").replace("over ", ">")


def _nodes(model: MarkovModel) -> tuple[Node, ...]:
    colours = action_colours(model.actions)
    events, starts = model.frequencies.tolist(), model.initial_counts.tolist()
    exits, sessions = model.counts.to_numpy().sum(axis=1), sum(starts)
    ends = model.end_counts.tolist() if ends_matter(model.sequences) else None
    nodes = []
    for code in by_frequency(model):
        name, initial = model.actions[code], starts[code] / (sessions or 1)
        frequency = counted(events[code], "event")
        tooltip: tuple[str, ...] = (
            frequency,
            f"Starts {starts[code]:,} of {counted(sessions, 'session')} ({initial:.1%})",
        )
        leaving, notes = 0.0, [frequency if exits[code] else "next: no data"]
        if ends:
            leaving = ends[code] / events[code]
            notes = [frequency, f"{_short_percent(leaving)} end here"]
            tooltip += (f"Ends the session after {ends[code]:,} of its {frequency} ({leaving:.1%})",)
        nodes.append(
            Node(
                name=name,
                colour=colours[name],
                note="\n".join(notes),
                ring=initial,
                ends=leaving,
                tooltip=tooltip if exits[code] else ("Next: no data on what follows it", *tooltip),
            )
        )
    return tuple(nodes)


def _edges(model: MarkovModel, names: set[str]) -> tuple[Edge, ...]:
    actions, counts = model.actions, model.counts.to_numpy()
    drawn = np.array([action in names for action in actions])
    sources, targets = np.nonzero(counts * drawn * drawn[:, None])
    learners, seconds = _learners_and_times(model.sequences, sources * len(actions) + targets)
    exits, most_learners = counts.sum(axis=1).tolist(), max(learners, default=0)
    visits, finest = model.frequencies.tolist(), resolution(model.sequences) if seconds else 0
    # Repeats are often the commonest steps of all, and would leave every other arrow thin.
    most = counts[sources, targets][sources != targets].max(initial=0) or counts.max()
    edges = []
    for index, (source, target) in enumerate(zip(sources, targets, strict=True)):
        count = int(counts[source, target])
        probability, often = count / exits[source], min(count / most, 1)
        size, prominence = often**WIDTH_POWER, sqrt(often)
        readings = [
            Reading(probability_text(probability), size, prominence),
            Reading(_short_percent(count / visits[source]), size, prominence),
            Reading(f"{count:,}", size, prominence),
            Reading(f"{learners[index]:,}", 0.6 * learners[index] / most_learners, prominence),
            Reading(probability_text(probability), probability * min(exits[source] / FEWEST_EXITS, 1)),
        ]
        tooltip = [
            f"Probability {readings[0].label}",
            f"{count:,} of {counted(exits[source], 'transition')} from this action",
            f"{count / visits[source]:.1%} of its visits, counting those that end the session",
            counted(learners[index], "learner"),
        ]
        if seconds:
            readings.append(Reading(duration_text(seconds[index], finest), size, prominence))
            tooltip.append(f"Median time {readings[-1].label}")
        edges.append(
            Edge(
                source=actions[source],
                target=actions[target],
                weight=probability,
                count=count,
                dash="dashed" if exits[source] < FEWEST_EXITS else "solid",
                readings=tuple(readings),
                tooltip=tuple(tooltip),
            )
        )
    return tuple(edges)


def _learners_and_times(sequences: Sequences, edges: NDArray[np.intp]) -> tuple[list[int], list[float]]:
    """Return each edge's number of learners and, if the log has times, its median seconds."""
    # Small keys get a radix sort, and a stable one leaves each learner's transitions together.
    keys = np.full(len(sequences.actions) ** 2, len(edges), np.uint16)
    keys[edges] = np.arange(len(edges))
    keys = keys[sequences.edges]
    positions = sequences.transitions[np.argsort(keys, kind="stable")]
    ends = np.bincount(keys, minlength=len(edges))[: len(edges)].cumsum()
    owners = np.split(sequences.event_learner[positions], ends)[:-1]
    learners = [1 + int(np.count_nonzero(part[1:] != part[:-1])) for part in owners]
    if sequences.log.clock == "steps":
        return learners, []
    pauses = np.diff(sequences.times)[positions] / np.timedelta64(1, "s")
    return learners, [float(np.median(part)) for part in np.split(pauses, ends)[:-1]]
