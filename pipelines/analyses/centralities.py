"""Which actions hold the map together."""

from collections.abc import Iterator

import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    ResultTable,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.intervals import IntervalSettings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.inference.maps.centralities import centralities
from learnmap.pipelines.inference.maps.sentences import about_centrality


class Centralities(Definition[IntervalSettings, pd.DataFrame]):
    name = "centralities"
    title = "Key actions"
    called = "centralities"
    part_of = MAP.title
    settings = IntervalSettings
    needs = (MAP,)

    def run(self, settings: IntervalSettings, analysis: Analysis) -> pd.DataFrame:
        return centralities(analysis.require(MAP).sequences, seed=settings.seed)

    def sentences(self, found: pd.DataFrame, analysis: Analysis) -> list[str]:
        used = analysis.map.frequencies.to_numpy() > 0
        measures = {"in_strength": "in-strength", "betweenness": "betweenness"}
        return [about_centrality(found.loc[measure][used], name) for measure, name in measures.items()]

    def tables(self, found: pd.DataFrame, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat(
            "centralities", "Each action's centralities, with 95% intervals", found, "measure", "action"
        )

    def methods(self, found: pd.DataFrame) -> Iterator[str]:
        yield (
            "The centralities of actions (strength, betweenness and closeness) leave out self-loops, and "
            "take the inverse of a probability as an edge's length."
        )
        if found["low"].notna().any():
            yield "Their 95% intervals come from a bootstrap of learners."


CENTRALITIES = Centralities()
