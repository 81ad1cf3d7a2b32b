"""What the learners' attributes say about who is in which cluster."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, State, callback

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import (
    aria,
    card,
    columns,
    file_button,
    folded,
    hint,
    lead,
    notice,
    row,
)
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.clusters.current import Found
from learnmap.dashboard.pages.clusters.frame import choice_id, count_switch, covariate_select, fit_with
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.figures.charts.cluster_charts import effects_plot, mix_plot
from learnmap.pipelines.inference.tactics.level_odds import odds_by_level
from learnmap.pipelines.inference.tactics.sentences import about_effects

TITLES = {"cluster": "Cluster", "term": "Term", "estimate": "Log-odds", "se": "Standard error"}
TITLES |= {"low": "95% from", "high": "95% to", "significant": "Reliable", "conditional": "Conditional error"}


def render(found: Found) -> list[Any]:
    scope, mixture = found.scope, found.settings
    if scope.whole.learners.columns.empty:
        text = "Drop a table of learners on the page to see who tends to be in which cluster."
        return [
            notice("Nothing is known of the learners yet", text, file_button("Add a table", kind="learners"))
        ]
    chooser = [covariate_select(scope, mixture, "explaining"), dmc.Button("Fit with these", id="explain")]
    if not mixture.covariates:
        text = (
            "Choose what is known of the learners, such as their programme. The model is fitted again "
            "with it, so the clusters may change."
        )
        return [notice("Who tends to be in which cluster?", text, *chooser)]
    controls = row(*chooser, count_switch(found))
    if found.count == 1:
        return [lead("With one cluster there is nothing to explain. Choose two or more."), controls]
    clusters = found.clusters
    levels = clusters.named(clusters.fit.probabilities_by_level().T).T
    labelled = levels.set_axis([f"{name} {level}" for name, level in levels.index])
    reference = found.reference
    effects = found.cached(("effects", reference), lambda: clusters.effects(reference))
    return [
        lead(about_effects(effects, clusters.names[reference])),
        controls,
        columns(
            card(
                chart(mix_plot(labelled, dark=scope.dark), "probabilities-by-level"),
                folded(
                    "As a table", table(levels.reset_index(allow_duplicates=True), "probabilities-by-level")
                ),
                title="Probabilities by level",
                about="Each cluster's chance if everyone had this value. Numbers are at their quartiles.",
            ),
            _effects(found, effects, reference),
        ),
        _by_level(found, reference),
        *map(hint, clusters.fit.notes),
    ]


def _effects(found: Found, effects: pd.DataFrame, reference: int) -> Any:
    names = found.clusters.names
    against = {at: f"Against {name}" for at, name in enumerate(names)}
    select = dropdown(
        against, id=choice_id("reference"), value=str(reference), size="xs", **aria("Reference")
    )
    undetermined = int((effects["se"] == float("inf")).sum())
    figure = effects_plot(effects, dark=found.scope.dark)
    return card(
        chart(figure, "covariate-effects"),
        hint(f"Not drawn, because the data do not settle them: {undetermined}.") if undetermined else None,
        folded("As a table", table(effects.drop(columns="step").rename(columns=TITLES), "covariate-effects")),
        title="Effects",
        about=f"The shift in the odds of a cluster against “{names[reference]}”, with 95% intervals. "
        "A level is set against the first in the alphabet. A number rises by its standard deviation.",
        actions=select,
    )


def _by_level(found: Found, reference: int) -> Any:
    covariates = found.clusters.fit.model.design.covariates
    if len(covariates) > 1 or not covariates[0].levels:
        return None
    odds = found.cached(("odds by level", reference), lambda: odds_by_level(found.clusters, reference))
    part = folded(
        "Log-odds at each level",
        table(odds.rename(columns=TITLES), "log-odds-by-level"),
        hint("The conditional error takes all other parameters as known, as seqHMM does, and is too small."),
    )
    return card(part)


@callback(Input("explain", "n_clicks"), State("explaining", "value"), SCOPE, prevent_initial_call=True)
def explain(clicks: int | None, covariates: list[str], scope: ScopeData) -> None:
    if clicks:
        fit_with(Scope.of(scope), covariates=covariates)
