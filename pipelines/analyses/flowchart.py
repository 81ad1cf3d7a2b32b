"""The flowchart that the inductive miner finds."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated

from pydantic import Field, TypeAdapter

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Image,
    Words,
)
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.figures.maps.flowchart import flowchart_picture
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.mining.discovery import Discovery, discover
from learnmap.pipelines.mining.settings import ACTIONS, COVERAGE, MOST_ACTIONS, NOISE


class FlowchartSettings(Settings):
    actions: Annotated[int, Field(ge=1, le=MOST_ACTIONS)] = ACTIONS
    coverage: Annotated[float, Field(gt=0, le=1)] = COVERAGE
    noise: Annotated[float, Field(ge=0, lt=1)] = NOISE


@dataclass(frozen=True, kw_only=True)
class MinedFlowchart(Discovery):
    noise: float


class FlowchartSearch(Definition[FlowchartSettings, MinedFlowchart]):
    name = "flowchart"
    title = "Flowchart"
    called = "the flowchart"
    settings = FlowchartSettings
    always = False
    is_job = True
    time_limit = 120
    result_type = Discovery

    def run(self, settings: FlowchartSettings, analysis: Analysis) -> Discovery:
        analysis.reporter.progress(0.3, "Looking for the order of the actions")
        return discover(
            analysis.sessions, actions=settings.actions, coverage=settings.coverage, noise=settings.noise
        )

    def save(self, found: Discovery) -> Saved:
        return Saved(found)

    def load(self, saved: Saved, sessions: Sequences) -> Discovery:
        return TypeAdapter(Discovery).validate_python(saved.data)

    def choose(self, found: Discovery, settings: FlowchartSettings, analysis: Analysis) -> MinedFlowchart:
        return MinedFlowchart(**vars(found), noise=settings.noise)

    def section(self, found: MinedFlowchart, analysis: Analysis) -> Iterator[Block]:
        first, *others = found.sentences
        yield Words(first, role="lead")
        yield Image(flowchart_picture(found).address, f"Flowchart: {found.tree}")
        yield Words(" ".join(others), role="hint")

    def methods(self, found: MinedFlowchart) -> Iterator[str]:
        paper = "Leemans et al., 2014" if found.noise else "Leemans et al., 2013"
        yield (
            f"A flowchart of the {found.considered} most frequent actions was found by the "
            f"inductive miner ({paper}; pm4py {version('pm4py')}) with a noise threshold of {found.noise}, "
            f"from the commonest variants, which held {found.mined / found.sessions:.0%} of sessions."
        )


FLOWCHART = FlowchartSearch()
