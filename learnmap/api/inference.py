"""Comparing groups, and the evidence behind a map."""

from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

from learnmap.api.drawing import Map, notebook_html, on_paper
from learnmap.api.labelled import taking_labels
from learnmap.api.maps import MarkovMap
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference import intervals as bootstrap
from learnmap.pipelines.inference.comparison import compared_maps as comparison
from learnmap.pipelines.inference.comparison import paths
from learnmap.pipelines.inference.comparison.compared_maps import MapPair
from learnmap.pipelines.inference.comparison.differences import ShareComparison, compare_counts
from learnmap.pipelines.inference.comparison.groups import Group, Grouping
from learnmap.pipelines.inference.comparison.paths import compare_paths
from learnmap.pipelines.inference.comparison.periods import Week, weekly
from learnmap.pipelines.inference.comparison.robustness import Robustness, robustness
from learnmap.pipelines.inference.intervals import MapIntervals
from learnmap.pipelines.inference.maps import centralities as central
from learnmap.pipelines.inference.maps import (
    centrality_tests,
    lag,
    order,
    structure,
)
from learnmap.pipelines.inference.maps import reliability as halves
from learnmap.pipelines.inference.maps import times as timing
from learnmap.pipelines.inference.maps.centrality_tests import (
    CentralityComparison,
    CentralityStability,
    compare_centralities,
)
from learnmap.pipelines.inference.maps.lag import LagAnalysis
from learnmap.pipelines.inference.maps.order import OrderTest
from learnmap.pipelines.inference.maps.reliability import Reliability
from learnmap.pipelines.inference.maps.structure import Communities, LongRun
from learnmap.pipelines.inference.maps.times import TimeComparison, Times, compare_times
from learnmap.pipelines.text.names import quoted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.maps.scene import Layout

__all__ = [
    "CentralityComparison",
    "CentralityStability",
    "Communities",
    "Comparison",
    "Group",
    "Grouping",
    "LagAnalysis",
    "LongRun",
    "MapIntervals",
    "MapPair",
    "OrderTest",
    "Reliability",
    "Robustness",
    "ShareComparison",
    "TimeComparison",
    "Times",
    "Week",
    "centralities",
    "centrality_stability",
    "communities",
    "compare",
    "compare_centralities",
    "compare_counts",
    "compare_paths",
    "compare_times",
    "frequent_paths",
    "groups",
    "intervals",
    "lag_analysis",
    "long_run",
    "order_test",
    "reliability",
    "robustness",
    "times",
    "weekly",
]

Arguments = ParamSpec("Arguments")


class Comparison(comparison.Comparison):
    """A comparison says whether and where the maps of groups differ, and draws itself.

    `pair` is one of `pairs`; without it, `main` is drawn.
    """

    def save(
        self, path: str | Path, *, pair: MapPair | None = None, names: bool = False, **view: Any
    ) -> None:
        """Write the difference map as .svg, .png or .pdf, with the settings of any map."""
        self._difference(pair or self.main).save(path, names=names, **view)

    def group_map(self, group: int | str) -> Map:
        """Return one group's own map, by its position or its name. All groups share a layout."""
        from learnmap.pipelines.figures.maps.comparison_maps import group_scene

        names = self.grouping.names
        if group not in (*names, *range(len(names))):
            raise LearnmapError(f"There is no group “{group}”. Give a position from 0, or {quoted(names)}.")
        position = names.index(group) if isinstance(group, str) else group
        return Map(
            group_scene(self, self.groups[position], self._layout), self.grouping.sequences.log, self.grouping
        )

    def forest_plot(self, *, pair: MapPair | None = None) -> "Figure":
        """Draw the largest differences between transitions, with their intervals, as a Plotly figure."""
        from learnmap.pipelines.figures.charts.comparison_charts import difference_plot

        pair = pair or self.main
        return on_paper(difference_plot(pair, pair.edges), self)

    @cached_property
    def _layout(self) -> "Layout":
        return MarkovMap(self.grouping.sequences)._scene.layout

    def _difference(self, pair: MapPair) -> Map:
        from learnmap.pipelines.figures.maps.comparison_maps import pair_scene

        return Map(pair_scene(pair, layout=self._layout), self.grouping.sequences.log, self.grouping)

    def _repr_html_(self) -> str:
        return notebook_html([self._difference(self.main)], sentences=self.sentences)


def _drawable(compute: Callable[Arguments, comparison.Comparison]) -> Callable[Arguments, Comparison]:
    @wraps(compute, assigned=("__name__", "__qualname__", "__doc__"))
    def drawable(*arguments: Arguments.args, **settings: Arguments.kwargs) -> Comparison:
        return Comparison(**vars(compute(*arguments, **settings)))

    return drawable


compare = taking_labels(_drawable(comparison.compare))
groups = taking_labels(comparison.groups)
frequent_paths = taking_labels(paths.frequent_paths)
intervals = taking_labels(bootstrap.intervals)
centralities = taking_labels(central.centralities)
centrality_stability = taking_labels(centrality_tests.centrality_stability)
communities = taking_labels(structure.communities)
long_run = taking_labels(structure.long_run)
order_test = taking_labels(order.order_test)
lag_analysis = taking_labels(lag.lag_analysis)
reliability = taking_labels(halves.reliability)
times = taking_labels(timing.times)
