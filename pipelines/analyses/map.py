"""The class's map: a first-order Markov model of what learners do next."""

from collections.abc import Iterator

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
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.findings import about_sessions
from learnmap.pipelines.models.markov import MarkovModel


class ClassMap(Definition[Settings, MarkovModel]):
    name = "map"
    title = "Map"
    called = "the map"
    settings = Settings
    result_type = MarkovModel

    def run(self, settings: Settings, analysis: Analysis) -> MarkovModel:
        _ = analysis.sessions.transitions  # a log that has none says so here
        return analysis.map

    def findings(self, model: MarkovModel, analysis: Analysis) -> Iterator[Finding]:
        yield Finding("How sessions go", about_sessions(model), 0.05)

    def tables(self, model: MarkovModel, analysis: Analysis) -> Iterator[ResultTable]:
        actions = pd.DataFrame({"events": model.frequencies, "initial": model.initial})
        yield flat("actions", "Each action's events, and its share of sessions' starts", actions, "action")
        caption = "Transition {}, from row to column"
        yield matrix("transition-probabilities", caption.format("probabilities"), model.probabilities, "from")
        yield matrix("transition-counts", caption.format("counts"), model.counts, "from")

    def maps(self, model: MarkovModel, analysis: Analysis) -> dict[str, Scene]:
        return {"class": analysis.arranged(analysis.class_scene, "class")}

    def section(self, model: MarkovModel, analysis: Analysis) -> Iterator[Block]:
        yield Words("What learners did next. The thicker an arrow, the likelier that step.", role="lead")
        yield Map(analysis.maps_of(self)["class"])
        yield from self.folded(analysis, "actions", "transition-probabilities")

    def methods(self, model: MarkovModel) -> Iterator[str]:
        yield (
            "Transitions within sessions were described by a first-order Markov model (Helske et al., 2024), "
            f"estimated from their counts (log-likelihood {model.loglik:,.1f}, df {model.df:,}, "
            f"n {model.n:,})."
        )


MAP = ClassMap()
