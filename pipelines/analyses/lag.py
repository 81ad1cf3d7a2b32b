"""Which transitions are more common than chance: lag sequential analysis."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Block, Map, ResultTable
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Seed, Settings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.tested_maps import lag_scene
from learnmap.pipelines.inference.maps.lag import MOST_LAG, LagAnalysis, lag_analysis


class LagSettings(Settings):
    lag: Annotated[int, Field(ge=1, le=MOST_LAG)] = 1
    repeats: bool = True
    seed: Seed = 0


class Lag(Definition[LagSettings, LagAnalysis]):
    name = "lag"
    title = "Steps above chance"
    called = "the lag sequential analysis"
    part_of = MAP.title
    settings = LagSettings
    always, on_request = False, True
    result_type = LagAnalysis
    references: ClassVar = {
        "Bakeman & Quera, 2011": "Bakeman, R., & Quera, V. (2011). Sequential analysis and observational "
        "methods for the behavioral sciences. Cambridge University Press."
    }

    def run(self, settings: LagSettings, analysis: Analysis) -> LagAnalysis:
        return lag_analysis(analysis.sessions, lag=settings.lag, repeats=settings.repeats, seed=settings.seed)

    def sentences(self, found: LagAnalysis, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: LagAnalysis, analysis: Analysis) -> Iterator[ResultTable]:
        rows = found.table.sort_values("z", ascending=False)
        yield ResultTable("lag-residuals", f"Transitions against chance, at lag {found.lag}", rows)

    def maps(self, found: LagAnalysis, analysis: Analysis) -> dict[str, Scene]:
        return {"above-chance": lag_scene(found, analysis.class_scene.layout)}

    def section(self, found: LagAnalysis, analysis: Analysis) -> Iterator[Block]:
        words, *tables = super().section(found, analysis)
        return iter([words, Map(analysis.maps_of(self)["above-chance"]), *tables])

    def methods(self, found: LagAnalysis) -> Iterator[str]:
        yield (
            f"Lag sequential analysis at lag {found.lag} gave each transition's adjusted residual and Yule's "
            "Q (Bakeman & Quera, 2011)."
        )
        if not found.repeats:
            zeros = ", and repeats were structural zeros" if found.lag == 1 else ""
            yield f"A run of one action counted once{zeros}."
        yield (
            f"Each learner's counts were also set against their mean in {found.shuffles} shuffles of that "
            f"learner's own actions (seed {found.seed}), by a t-test across learners. A transition was taken "
            "to be above chance when its residual was over 1.96 and that test's q at most 0.05 (Benjamini & "
            "Hochberg, 1995)."
        )


LAG = Lag()
