"""The class's map: a first-order Markov model of what learners do next."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Finding,
    Map,
    ResultTable,
    Words,
    flat,
    matrix,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings, Shown
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.maps.flow import Flow, Navigation, flow_of
from learnmap.pipelines.models.markov import MarkovModel


class MapSettings(Settings):
    navigation: Shown[Navigation] = "auto"  # whether the picture looks through it
    arrows: Shown[Literal["frequency", "probability"]] = "frequency"  # what shapes the map of every click


class ClassMap(Definition[MapSettings, MarkovModel]):
    name = "map"
    title = "Map"
    called = "the map"
    settings = MapSettings
    result_type = MarkovModel

    def run(self, settings: MapSettings, analysis: Analysis) -> MarkovModel:
        _ = analysis.sessions.transitions  # a log that has none says so here
        return analysis.map

    def flow(self, analysis: Analysis) -> Flow:
        """Return what the picture shows. The model and its tables always hold every click."""
        navigation = analysis.settings(self).navigation
        return analysis.cached(("flow", navigation), lambda: flow_of(analysis.sessions, navigation))

    def about_width(self, analysis: Analysis) -> str:
        if analysis.maps_by_probability and not self.flow(analysis).through:
            return "The thicker an arrow, the likelier that step is."
        return "The thicker an arrow, the more often that step is taken."

    def findings(self, model: MarkovModel, analysis: Analysis) -> Iterator[Finding]:
        yield Finding("How sessions go", self.flow(analysis).sentence, 0.05)

    def tables(self, model: MarkovModel, analysis: Analysis) -> Iterator[ResultTable]:
        actions = pd.DataFrame(
            {"events": model.frequencies, "initial": model.initial, "ends": model.end_counts}
        )
        yield flat(
            "actions",
            "Each action's events, its share of sessions' starts, and the sessions it ends",
            actions,
            "action",
        )
        caption = "Transition {}, from row to column"
        yield matrix("transition-probabilities", caption.format("probabilities"), model.probabilities, "from")
        yield matrix("transition-counts", caption.format("counts"), model.counts, "from")
        if (flow := self.flow(analysis)).through:
            counts = flow.model.counts.loc[flow.model.frequencies > 0, flow.model.frequencies > 0]
            yield matrix(
                "counts-through-navigation", caption.format("counts without navigation"), counts, "from"
            )

    def maps(self, model: MarkovModel, analysis: Analysis) -> dict[str, Scene]:
        from learnmap.pipelines.figures.maps.markov_map import flow_scene

        flow = self.flow(analysis)
        return {
            "class": analysis.arranged(flow_scene(flow) if flow.through else analysis.class_scene, "class")
        }

    def section(self, model: MarkovModel, analysis: Analysis) -> Iterator[Block]:
        about = f"{self.about_width(analysis)} {self.flow(analysis).about_look_ins}"
        yield Words(f"What learners did next. {about}".strip(), role="lead")
        yield Map(analysis.maps_of(self)["class"])
        yield from self.folded(analysis, "actions", "transition-probabilities", "counts-through-navigation")

    def methods(self, model: MarkovModel) -> Iterator[str]:
        within = "these sequences" if model.sequences.log.labelling else "sessions"
        yield (
            f"Transitions within {within} were described by a first-order Markov model "
            f"(Helske et al., 2024), estimated from their counts (log-likelihood {model.loglik:,.1f}, "
            f"df {model.df:,}, n {model.n:,})."
        )


MAP = ClassMap()
