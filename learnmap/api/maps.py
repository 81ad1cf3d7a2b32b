"""Process maps, and charts as files. Drawing is imported when it is first needed."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnmap.api.drawing import Map, notebook_html, on_paper
from learnmap.api.labelled import Labelled, as_sequences
from learnmap.pipelines.checking import checked
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.maps.edge_evidence import EdgeEvidence, edge_evidence
from learnmap.pipelines.logs.navigation import through_navigation
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.privacy.mask import Mask

if TYPE_CHECKING:
    from networkx import DiGraph
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.maps.scene import Scene

__all__ = ["Map", "MarkovMap", "as_sequences", "markov", "save_chart"]


class MarkovMap(MarkovModel):
    """This is a first-order Markov model that can draw itself."""

    def save(self, path: str | Path, *, names: bool = False, **view: Any) -> None:
        """Write the map as .svg, .png or .pdf: `save("map.pdf", layout="circle", hide_below=0.1)`.

        The settings are `layout`, `actions`, `hide_below`, `fade_below`, `loops`, `keep_strongest`,
        `measure`, `isolated` and `positions`; and for print, `width`, `greyscale`, `caption`, `legend`
        and `colours`. Actions that could point to a person are masked, unless `names`.
        """
        Map(self._scene, self.sequences.log).save(path, names=names, **view)

    def to_networkx(self) -> "DiGraph":
        """Return a graph of every action and transition that occurs, with counts and probabilities."""
        from learnmap.pipelines.reports.graphs import map_graph

        return map_graph(self)

    def save_graphml(self, path: str | Path, *, names: bool = False) -> None:
        """Write the graph of `to_networkx` as a file for Gephi, Cytoscape or igraph."""
        from learnmap.pipelines.reports.graphs import graphml

        shown = self if names else replace(self, sequences=Mask(self.sequences.log).sessions(self.sequences))
        write_file(path, graphml(shown))

    def heat_map(self) -> "Figure":
        """Draw the transition probabilities as a Plotly figure."""
        from learnmap.pipelines.figures.charts.heat_map import transition_heat_map

        return on_paper(transition_heat_map(self), self)

    def edge(self, source: str, target: str) -> EdgeEvidence:
        """Return the `learners` and the raw `events` behind one edge, as tables."""
        return edge_evidence(self.sequences, source, target)

    @cached_property
    def _scene(self) -> "Scene":
        from learnmap.pipelines.figures.maps.markov_map import markov_scene

        return markov_scene(self)

    def _repr_html_(self) -> str:
        return notebook_html([Map(self._scene, self.sequences.log)])


def markov(sessions: Labelled, *, skip_navigation: bool = False) -> MarkovMap:
    """Fit the first-order Markov model. In a notebook the result shows its map.

    In place of sessions it takes tactics, weekly states, hidden states, activity states or patterns.
    With `skip_navigation`, Quiz → Course page → Forum counts as Quiz → Forum.

    >>> import learnmap as lm
    >>> model = lm.markov(lm.sequences([["read", "quiz"], ["read", "read", "quiz", "read", "quiz"]]))
    >>> float(model.probabilities.loc["read", "quiz"])
    0.75
    >>> model.save("map.svg")
    """
    model = MarkovMap(as_sequences(sessions))
    return MarkovMap(through_navigation(model.sequences)) if skip_navigation else model


def save_chart(chart: "Figure", path: str | Path, **style: Any) -> None:
    """Write a Plotly chart as .svg, .png or .pdf, as the dashboard would. It needs Chrome, Chromium or Edge.

    `width` is "screen", or a journal's "single", "one-and-a-half" or "double" column. The other settings
    are `greyscale`, `caption`, `legend`, and `colours` by the legend's entries.
    """
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.output.chart_files import chart_file, trace_colours
    from learnmap.pipelines.figures.output.chart_saving import drawings
    from learnmap.pipelines.figures.output.printing import FigureStyle, check_colours, check_format

    if not isinstance(chart, Figure):
        raise LearnmapError("This saves a chart, such as lm.index_plot(sessions). A map has its own save().")
    chosen, meta = checked(FigureStyle, style, "figure"), chart.layout.meta
    check_colours(chosen, trace_colours(chart.to_plotly_json()))
    check_format(kind := Path(path).suffix.lower().removeprefix("."))
    [svg] = drawings([chart], chosen)
    note = str(meta.get("note", "")) if isinstance(meta, dict) else ""
    write_file(path, chart_file(svg, kind, title=Path(path).stem, style=chosen, note=note))
