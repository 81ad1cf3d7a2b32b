"""Which measures of studying go with the grade, or with any other outcome."""

from collections.abc import Iterator
from typing import Any

from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Chart, Finding, ResultTable, flat
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Seed, Settings
from learnmap.pipelines.analyses.weeks import WEEKS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.outcomes.measures import Measure, tactic_measures, week_measures
from learnmap.pipelines.inference.outcomes.order_gain import FOLDS
from learnmap.pipelines.inference.outcomes.outcome import default_outcome, outcome_in
from learnmap.pipelines.inference.outcomes.outcomes import Outcomes, outcomes_of
from learnmap.pipelines.logs.cohorts import COHORT

POOLED = "none"  # as `within`, it ranks all cohorts together
ABOUT_MEASURES = "A line is a 95% interval: the range that the data leave open."


class OutcomeSettings(Settings):
    by: str | None = None  # None is the column that looks most like a final grade
    unit: str | None = None
    within: str | None = None  # None is the cohort, if there are several
    adjust: tuple[str, ...] = ()
    seed: Seed = 0

    @property
    def used_attributes(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.by, self.unit, self.within, *self.adjust)))


class WhatGoesWith(Definition[OutcomeSettings, Outcomes]):
    name = "outcomes"
    title = "What goes with grades"
    settings = OutcomeSettings
    result_type = Outcomes
    needs = (WEEKS, CLUSTERS)  # their measures join when there are any
    needs_order = False
    references = {  # noqa: RUF012
        "Bonett & Wright, 2000": "Bonett, D. G., & Wright, T. A. (2000). Sample size requirements for "
        "estimating Pearson, Kendall and Spearman correlations. Psychometrika, 65(1), 23–28."
    }

    def why_not(self, settings: OutcomeSettings, analysis: Analysis) -> str | None:
        try:
            outcome_in(analysis.sessions.log.learners, settings.by)
        except LearnmapError as error:
            return str(error)
        return None

    def question(self, settings: OutcomeSettings, analysis: Analysis) -> OutcomeSettings:
        return self.for_recipe(settings, analysis).without_shown()

    def for_recipe(self, settings: OutcomeSettings, analysis: Analysis) -> OutcomeSettings:
        by = settings.by or default_outcome(analysis.sessions.log.learners)
        has_cohorts = (
            by and COHORT in analysis.attributes and COHORT not in (by, settings.unit, *settings.adjust)
        )
        return settings.changed(by=by, within=settings.within or (COHORT if has_cohorts else None))

    def run(self, settings: OutcomeSettings, analysis: Analysis) -> Outcomes:
        return outcomes_of(
            analysis.sessions,
            settings.by,
            more=_from_models(analysis),
            unit=settings.unit,
            within=None if settings.within == POOLED else settings.within,
            adjust=settings.adjust,
            seed=settings.seed,
        )

    def findings(self, found: Outcomes, analysis: Analysis) -> Iterator[Finding]:
        yield Finding(self.title, found.headline, found.strength)

    def sentences(self, found: Outcomes, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: Outcomes, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("measures", f"Each measure's rank correlation with {found.by}", found.measures, "name")

    def learner_tables(self, found: Outcomes, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("learner-measures", "Each learner's measures", found.table, "learner")

    def charts(self, found: Outcomes, analysis: Analysis) -> Iterator[Chart]:
        from learnmap.pipelines.figures.charts.outcome_charts import measures_chart

        yield Chart(measures_chart(found), "Every measure, the strongest first", ABOUT_MEASURES)

    def methods(self, found: Outcomes) -> Iterator[str]:
        yield " ".join(
            [
                f"Spearman's correlation with {found.by} was computed for {len(found.measures)} measures of "
                "each learner, with t tests, the Benjamini–Hochberg correction and Fisher intervals "
                "(Bonett & Wright, 2000).",
                *found.about_design,
            ]
        )
        if found.order:
            yield (
                "The outcome's ranks were predicted by ridge regression from amount and regularity, and what "
                "that left from each learner's commonest transition probabilities. The gain in explained "
                f"variance was estimated by {FOLDS}-fold cross-validation, with a t interval over learners."
            )

    def as_json(self, found: Outcomes, analysis: Analysis) -> dict[str, Any]:
        return {
            "by": found.by,
            "sentences": found.sentences,
            "measures": found.measures.reset_index().to_dict("records"),
            "order": found.order and vars(found.order),
            "learners": found.table.reset_index().to_dict("records"),
        }


def _from_models(analysis: Analysis) -> Iterator[Measure]:
    if weeks := analysis.result(WEEKS):
        yield from week_measures(weeks)
    chosen = analysis.result(CLUSTERS)
    # Covariates help to form clusters, so the outcome might only meet itself.
    if chosen and chosen.count > 1 and chosen.clusters.are_tactics and not chosen.settings.covariates:
        yield from tactic_measures(chosen.clusters)


OUTCOMES = WhatGoesWith()
