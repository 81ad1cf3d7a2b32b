"""How starts and transitions depend on the learner, or on the place in a session or in the term."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Block, Map, ResultTable, matrix
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.fits import moves_table
from learnmap.pipelines.analyses.core.settings import Seed, Settings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.varying.result import CovariateFit

MOST_MAPS = 6
OPERATORS = r"[-+*:/()^`~]"
OWN_WORDS = ("step", "week")  # of a formula, which are no columns


class CovariateSettings(Settings):
    initial_by: str | None = None
    transitions_by: str | None = None  # with neither formula, the step
    states: Annotated[int, Field(ge=2, le=9)] | None = None  # hidden ones; None is the chain of actions
    seed: Seed = 0

    @property
    def used_attributes(self) -> tuple[str, ...]:
        """A formula is either one column's name, or words and `quoted names` between operators."""
        names = []
        for formula in filter(None, (self.initial_by, self.transitions_by)):
            words = re.findall(r"`[^`]+`|[\w.]+", formula) if re.search(OPERATORS, formula) else [formula]
            names += [word.strip("`") for word in words if not word.isdecimal()]
        return tuple(names)


def formula_for(column: str) -> str:
    return f"`{column}`" if re.search(OPERATORS, column) else column


class Covariates(Definition[CovariateSettings, "CovariateFit"]):
    name = "covariates"
    title = "What else the next step depends on"
    called = "the covariates on transitions"
    part_of = MAP.title
    settings = CovariateSettings
    always, on_request, is_job = False, True, True

    def run(self, settings: CovariateSettings, analysis: Analysis) -> "CovariateFit":
        from learnmap.pipelines.models.fitting import fit

        options: dict[str, Any] = settings.model_dump(exclude={"skip"})
        if not settings.initial_by:
            options["transitions_by"] = settings.transitions_by or "step"
        found: Any = fit(
            analysis.sessions,
            progress=lambda step: analysis.reporter.progress(step.fraction, step.message),
            cancel=analysis.reporter.cancelled,
            cluster=analysis.cluster,
            **options,
        )
        return found

    def save(self, found: "CovariateFit") -> Saved:
        data = {
            "formulas": [found.data.initial.design.formula, found.data.transitions.design.formula],
            "states": len(found.states) if found.hidden else None,
            "search": asdict(found.search),
            "effects": found.effects.to_dict("list"),
        }
        return Saved(data, {"vector": found.vector})

    def load(self, saved: Saved, sessions: Sequences) -> "CovariateFit":
        from learnmap.pipelines.models.varying.fitting import rebuilt

        return rebuilt(sessions, saved.arrays["vector"], **saved.data)

    def sentences(self, found: "CovariateFit", analysis: Analysis) -> list[str]:
        return [f"{found.title}.", *found.sentences]

    def tables(self, found: "CovariateFit", analysis: Analysis) -> Iterator[ResultTable]:
        yield ResultTable(
            "covariate-effects", "Differences in probability, with 95% intervals", found.effects
        )
        moves = moves_table(found.initial(), found.transitions().fillna(0))
        yield matrix("covariate-transitions", "Mean transitions, from row to column", moves, "from")
        if found.hidden:
            yield matrix("covariate-emissions", "What each hidden state holds", found.emissions(), "state")

    def maps(self, found: "CovariateFit", analysis: Analysis) -> dict[str, Scene]:
        from learnmap.pipelines.figures.maps.covariate_maps import effect_scene

        names = list(found.contrasts)[:MOST_MAPS]
        return {f"effect-{number}": effect_scene(found, name) for number, name in enumerate(names, 1)}

    def section(self, found: "CovariateFit", analysis: Analysis) -> Iterator[Block]:
        words, *tables = super().section(found, analysis)
        return iter([words, *(Map(one, one.title) for one in analysis.maps_of(self).values()), *tables])

    def methods(self, found: "CovariateFit") -> Iterator[str]:
        yield (
            f"Probabilities were related to covariates by multinomial logits ({found.title}; log-likelihood "
            f"{found.loglik:,.1f}, df {found.df:,}, n {found.n:,}), fitted by EM. Effects are differences in "
            "probability between two levels, or the quartiles, of a covariate, averaged over the others. "
            "Their intervals are by the delta method from a sandwich estimator by learner, and tests have "
            "the Benjamini–Hochberg correction."
        )


COVARIATES = Covariates()
