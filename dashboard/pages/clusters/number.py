"""Why a number of clusters is proposed, and how sure the model is of its clusters."""

from typing import Any

import pandas as pd
from dash import Input, Output, callback, dcc, html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import download_button
from learnmap.dashboard.components.parts import card, folded, hint, lead, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.pages.clusters.current import Found, shown_clusters
from learnmap.dashboard.pages.clusters.frame import count_switch
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.figures.charts.cluster_charts import criterion_plot
from learnmap.pipelines.inference.findings import about_number
from learnmap.pipelines.privacy.mask import Mask

CRITERIA = {  # the usual name, a plain one, and what it means
    "bic": (
        "BIC",
        "Fit for its size",
        "Misfit, plus a penalty for complexity, known as BIC. Lower is better.",
    ),
    "held_out": (
        "Held-out log-likelihood",
        "Prediction",
        "How well unseen learners are predicted. Higher is better.",
    ),
    "smallest": (
        "Smallest cluster",
        "Smallest cluster",
        "Its share of the whole. A tiny cluster is seldom of use.",
    ),
    "crispness": ("Crispness", "Sureness", "How sure the model is, on average, of where each belongs."),
}
TITLES = {name: title for name, (title, *_) in CRITERIA.items()} | {
    "clusters": "Clusters",
    "states": "Hidden states",
    "loglik": "Log-likelihood",
    "aic": "AIC",
    "converged": "Converged",
    "starts": "Starts",
    "starts_at_best": "Starts at best",
}

memberships_button = csv_download(
    "memberships", lambda scope: shown_clusters(scope).clusters.memberships, "Who is in which (CSV)"
)


def render(found: Found) -> list[Any]:
    clusters, candidates = found.clusters, found.table
    plots = [
        card(
            chart(
                criterion_plot(
                    candidates[name].rename(axis),
                    found.count,
                    share=name in ("smallest", "crispness"),
                    dark=found.scope.dark,
                ),
                f"clusters-{name}",
            ),
            title=title,
            about=about,
        )
        for name, (axis, title, about) in CRITERIA.items()
        if name in candidates
    ]
    classification = clusters.named(clusters.fit.classification)
    sizes = clusters.sizes.set_axis([f"{clusters.unit.capitalize()}s", "Share"], axis="columns")
    return [
        lead(about_number(candidates, found.proposed)),
        row(count_switch(found)),
        html.Div(plots, className="criteria"),
        card(
            table(
                pd.concat([sizes, classification], axis="columns").reset_index(
                    names="Most probable cluster", allow_duplicates=True
                ),
                "classification",
                rows_shown=12,
            ),
            row(memberships_button(), download_button("The model (JSON)", id="save-mixture")),
            dcc.Download(id="mixture-file"),
            title="Classification table",
            about=f"For the {clusters.unit}s placed in each row's cluster, their mean probability of "
            "each column's. Values near 1 on the diagonal mean that the clusters are well apart.",
        ),
        card(
            folded(
                "Every model that was tried",
                table(candidates.reset_index().rename(columns=TITLES), "candidates", rows_shown=12),
                *map(hint, clusters.fit.notes),
            )
        ),
    ]


@callback(Output("mixture-file", "data"), Input("save-mixture", "n_clicks"), SCOPE, prevent_initial_call=True)
def save_model(clicks: int | None, scope: ScopeData) -> Any:
    from learnmap.pipelines.models.masked import masked_json

    if not clicks:
        return None
    fit = shown_clusters(Scope.of(scope)).clusters.fit
    return dcc.send_string(masked_json(fit.model.to_json(), Mask(fit.sequences.log)), "clusters-model.json")
