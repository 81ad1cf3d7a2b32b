"""Sessions drawn in sections, such as their groups or their clusters."""

import numpy as np
from plotly.graph_objects import Figure

from learnmap.pipelines.figures.timelines.sequence_plots import index_plot
from learnmap.pipelines.figures.timelines.tracks import action_track
from learnmap.pipelines.inference.timelines.rows import Positions, Rows
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.similarity.sorting import by_start


def sectioned_plot(
    sequences: Sequences, section: Positions, names: tuple[str, ...], *, dark: bool = False
) -> Figure:
    """Draw a row for each session, under the name of its section. A negative section is left out."""
    sequences, section = sequences.select(section >= 0), section[section >= 0]
    order = by_start(sequences.codes, sequences.offsets)
    sizes = np.bincount(section, minlength=len(names)).tolist()
    rows = Rows(
        offsets=sequences.offsets,
        order=order[np.argsort(section[order], kind="stable")],
        sections=tuple((name, size) for name, size in zip(names, sizes, strict=True) if size),
    )
    return index_plot([action_track(sequences)], rows, height=480, dark=dark)
